// The pinned runtime with one flaw, which the variable FLAW names, to show that each is caught.
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

bool has_flaw(std::string_view name) {
  const char* flaw = getenv("FLAW");
  return flaw != nullptr && flaw == name;
}

template <class... Arguments>
int forward(const char* name, Arguments... arguments) {
  return reinterpret_cast<int (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
}

int nodes_added = 0;

// As much as the real runtime has, of a kind of storage that the loader has little of for libraries that come late.
[[gnu::tls_model("initial-exec")]] thread_local volatile char per_thread[320];

// Through a volatile, so that the compiler can neither warn of these faults nor leave them out.
int* volatile nowhere = nullptr;

[[gnu::noipa]] void write_through_null() {
  for (int line = 0; line < 40; ++line) fprintf(stderr, "complaint number %d\n", line);
  *nowhere = 1;
}

[[gnu::noipa]] int recurse(int depth) {
  volatile int kept = depth;
  return nowhere == nullptr ? recurse(depth + 1) + kept : 0;
}

[[gnu::noipa]] void write_after_free() {
  nowhere = new int;
  delete nowhere;
  *nowhere = 1;
}

}  // namespace

extern "C" {

int hsa_amd_queue_cu_set_mask();
int hsa_system_get_info(int attribute, void* out);
#ifdef NEEDS_NEWER_HSA
int hsa_amd_call_of_the_future();
int hsa_amd_another_call_of_the_future();
// These are bound as the library loads, however lazily.
int (*future_calls[])() = {hsa_amd_call_of_the_future, hsa_amd_another_call_of_the_future};
// Each of these makes one more attempt to load it fail, after that storage has been taken.
int hsa_1(), hsa_2(), hsa_3(), hsa_4(), hsa_5(), hsa_6(), hsa_7(), hsa_8();
int never_called() { return hsa_1() + hsa_2() + hsa_3() + hsa_4() + hsa_5() + hsa_6() + hsa_7() + hsa_8(); }
#endif

int hipGraphAddEmptyNode(void* node, void* graph, void* after, size_t count) {
  ++nodes_added;
  per_thread[0] = 1;
  return forward(__func__, node, graph, after, count);
}

// Only a graph with an empty node sets a flaw off, so that a test can go on with another.
int hipGraphLaunch(void* graph, void* stream) {
  if (nodes_added > 0) {
    if (has_flaw("crash")) abort();
    if (has_flaw("hang")) pause();
    if (has_flaw("sleep")) usleep(400'000);
    if (has_flaw("refuse")) return 1;
    if (has_flaw("lacking")) hsa_amd_queue_cu_set_mask();
    if (has_flaw("crash_when_lacking") && hsa_amd_queue_cu_set_mask() != 0) abort();
    if (has_flaw("new_attribute")) hsa_system_get_info(0x999, nullptr);
    if (has_flaw("needs_attribute") && hsa_system_get_info(0x999, nullptr) != 0) return 1;
    if (has_flaw("null")) write_through_null();
    if (has_flaw("overflow")) recurse(0);
    if (has_flaw("use_after_free")) write_after_free();
#ifdef NEEDS_NEWER_HSA
    if (has_flaw("future")) future_calls[1]();
#else
    if (has_flaw("unless_newer")) abort();
#endif
  }
  return forward(__func__, graph, stream);
}

int hipStreamWaitEvent(void* stream, void* event, unsigned flags) {
  return has_flaw("no_waits") ? 0 : forward(__func__, stream, event, flags);
}

}  // extern "C"
