// The process that holds a HIP runtime:  worker virtual|gpu|stand-in LIBRARY [FOLDER]
// Requests come on standard input and answers go to standard output, a line each. A request follows its time-out in
// milliseconds. Descriptor 4 is the virtual GPU. FOLDER is for a debugger: see debugging/conventions.h.
//
// Starting a runtime takes most of a second, and a faulty one can crash on every other graph. So on the virtual GPU the
// started process only forks: a child serves, and when it dies the parent says so and forks another.
#include <dlfcn.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>

#include "base/error.h"
#include "hip_backend/debugging/conventions.h"
#include "hip_backend/worker/backtrace.h"
#include "hip_backend/worker/service.h"

namespace fenceline::hip {
namespace {

// Runtimes leak, so even a healthy child is replaced now and then.
constexpr int kRequestsPerChild = 5000;

// Shared with the parent, to tell it what the child was doing when it ended.
enum class Activity : uint8_t { kIdle, kServing, kInputEnded };

class Worker {
 public:
  Worker() : answers_(fdopen(dup(STDOUT_FILENO), "w")) {
    // Whatever the runtime prints must not pass for an answer.
    dup2(STDERR_FILENO, STDOUT_FILENO);
    activity_ = static_cast<Activity*>(mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  }

  void send(const WireWriter& answer) {
    fwrite(answer.line().data(), 1, answer.line().size(), answers_);
    fputc('\n', answers_);
    fflush(answers_);
  }

  // Skips the runtime's exit handlers, which can hang after a failure.
  [[noreturn]] void serve(Service& service, bool is_child) {
    std::string line;
    for (int served = 0; !service.is_spoiled() && (!is_child || served < kRequestsPerChild); ++served) {
      if (!std::getline(std::cin, line)) {
        *activity_ = Activity::kInputEnded;
        break;
      }
      *activity_ = Activity::kServing;
      WireReader request(std::move(line));
      set_alarm(request.read<long>());
      WireWriter body;
      const Status status = service.answer(request, body);
      set_alarm(0);
      *activity_ = Activity::kIdle;
      send((WireWriter() << status << (service.is_spoiled() && !is_child)).append(body));
    }
    _exit(0);
  }

  [[noreturn]] void serve_from_children(Service& service, virtual_gpu::Control& gpu) {
    while (*activity_ != Activity::kInputEnded) {
      *activity_ = Activity::kIdle;
      const pid_t child = fork();
      if (child <= 0) {
        gpu.start_thread();
        serve(service, /*is_child=*/child == 0);
      }
      int status = 0;
      waitpid(child, &status, 0);
      if (*activity_ != Activity::kServing) continue;
      const bool timed_out = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
      send(WireWriter() << (timed_out ? Status::kTimedOut : Status::kCrashed) << status);
    }
    _exit(0);
  }

 private:
  static void set_alarm(long ms) {
    const itimerval timer{.it_value = {.tv_sec = ms / 1000, .tv_usec = ms % 1000 * 1000}};
    setitimer(ITIMER_REAL, &timer, nullptr);
  }

  FILE* answers_;
  volatile Activity* activity_;
};

virtual_gpu::Control* load_virtual_gpu(const char* path) {
  // Its threads wake each other with its lock held. A batch thread does not pre-empt its waker, only to block again.
  const sched_param no_priority{};
  sched_setscheduler(0, SCHED_BATCH, &no_priority);
  void* library = dlopen(path, RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) throw Undecided(std::string("cannot load the virtual GPU: ") + dlerror());
  return reinterpret_cast<decltype(&fenceline_virtual_gpu)>(dlsym(library, "fenceline_virtual_gpu"))();
}

// A fork keeps only the thread that calls it.
bool has_one_thread() {
  // A joined thread can stay listed for a moment.
  for (int attempt = 0; attempt < 50; ++attempt, usleep(1000)) {
    if (std::distance(std::filesystem::directory_iterator("/proc/self/task"), {}) == 1) return true;
  }
  return false;
}

[[noreturn]] void run(std::string_view mode, const std::string& library) {
  prctl(PR_SET_NAME, "fenceline-hip");
  const rlimit no_core_files{};
  setrlimit(RLIMIT_CORE, &no_core_files);
  std::ios::sync_with_stdio(false);
  print_stack_on_fatal_signals();
  Worker worker;
  try {
    virtual_gpu::Control* gpu = mode == "gpu" ? nullptr : load_virtual_gpu(kVirtualGpuDescriptor);
    Service service(library, gpu, /*stamps=*/mode != "virtual");
    if (gpu != nullptr) {
      gpu->stop_thread();
      if (has_one_thread()) worker.serve_from_children(service, *gpu);
      gpu->start_thread();
    }
    worker.serve(service, /*is_child=*/false);
  } catch (const Undecided& error) {
    worker.send(WireWriter() << Status::kUndecided << /*leaving=*/true << std::string(error.what()));
  }
  _exit(0);
}

// One request, in one process, with no time-out and no signal caught.
[[noreturn]] void run_under_debugger(const std::string& library, const std::filesystem::path& folder) {
  Service service(library, load_virtual_gpu((folder / kVirtualGpuFile).c_str()), /*stamps=*/false);
  std::string line;
  std::getline(std::ifstream(folder / kRequestFile), line);
  WireReader request(std::move(line));
  WireWriter answer;
  service.answer(request, answer);
  _exit(0);
}

}  // namespace
}  // namespace fenceline::hip

// ROCm 7.2.4 takes its own locks in differing orders, which under ThreadSanitizer would pass for its crash.
extern "C" const char* __tsan_default_suppressions() { return "deadlock:libamdhip64.so"; }

int main(int count, char** arguments) {
  if (count == 4) fenceline::hip::run_under_debugger(arguments[2], arguments[3]);
  if (count != 3) return 2;
  fenceline::hip::run(arguments[1], arguments[2]);
}
