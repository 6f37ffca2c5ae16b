// The pinned runtime with one flaw, which the variable FLAW names, to show that each is caught.
#include <dlfcn.h>
#include <unistd.h>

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

}  // namespace

extern "C" {

int hsa_amd_queue_cu_set_mask();
#ifdef NEEDS_NEWER_HSA
int hsa_amd_call_of_the_future();
int (*const future_call)() = hsa_amd_call_of_the_future;
int call_the_future() { return future_call(); }
#endif

int hipGraphAddEmptyNode(void* node, void* graph, void* after, size_t count) {
  ++nodes_added;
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
  }
  return forward(__func__, graph, stream);
}

int hipStreamWaitEvent(void* stream, void* event, unsigned flags) {
  return has_flaw("no_waits") ? 0 : forward(__func__, stream, event, flags);
}

}  // extern "C"
