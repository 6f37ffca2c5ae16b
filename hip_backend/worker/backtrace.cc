#include "hip_backend/worker/backtrace.h"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>
#include <unwind.h>

#include <array>
#include <csignal>
#include <format>

#include "hip_backend/debugging/conventions.h"

namespace fenceline::hip {
namespace {

// A stack that overflowed has thousands, all alike.
constexpr int kMaxFrames = 64;

struct Walk {
  // The frames before that are the handler's.
  bool has_reached_the_signal = false;
  int frames = 0;
};

bool is_ours(const Dl_info& place) {
  Dl_info ours{};
  dladdr(reinterpret_cast<void*>(is_ours), &ours);
  return place.dli_fbase == ours.dli_fbase;
}

// It allocates nothing, since the heap may be what broke.
_Unwind_Reason_Code print_frame(_Unwind_Context* context, void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  int was_interrupted = 0;
  uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
  walk.has_reached_the_signal |= was_interrupted != 0;
  if (!walk.has_reached_the_signal) return _URC_NO_REASON;
  // A return address can belong to the line after the call.
  if (was_interrupted == 0) --address;
  Dl_info place{};
  link_map* library = nullptr;
  // From the call into the runtime outwards, the stack is the same for every failure.
  if (dladdr1(reinterpret_cast<void*>(address), &place, reinterpret_cast<void**>(&library), RTLD_DL_LINKMAP) == 0 ||
      is_ours(place)) {
    return _URC_END_OF_STACK;
  }
  std::array<char, 8192> line;
  char* end = std::format_to_n(line.data(), line.size() - 1, "{}{:x} {} {}", kFrameMarker, address - library->l_addr,
                               place.dli_sname == nullptr ? "-" : place.dli_sname, place.dli_fname)
                  .out;
  *end++ = '\n';
  const bool is_written = write(STDERR_FILENO, line.data(), end - line.data()) > 0;
  return is_written && ++walk.frames < kMaxFrames ? _URC_NO_REASON : _URC_END_OF_STACK;
}

void print_stack_and_die(int signal) {
  Walk walk;
  _Unwind_Backtrace(print_frame, &walk);
  // It is blocked until this returns, and has its default action again.
  raise(signal);
}

}  // namespace

void print_stack_on_fatal_signals() {
  // For when the stack is what ran out.
  static std::array<char, 256 << 10> spare_stack;
  stack_t stack{};
  sigaltstack(nullptr, &stack);
  if ((stack.ss_flags & SS_DISABLE) != 0) {
    stack = {.ss_sp = spare_stack.data(), .ss_size = spare_stack.size()};
    sigaltstack(&stack, nullptr);
  }
  struct sigaction action = {};
  action.sa_handler = print_stack_and_die;
  action.sa_flags = SA_RESETHAND | SA_ONSTACK;
  for (const int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGALRM}) {
    struct sigaction present = {};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == SIG_DFL) sigaction(signal, &action, nullptr);
  }
}

}  // namespace fenceline::hip
