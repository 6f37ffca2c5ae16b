#include "base/threads.h"

#include <sched.h>

#include <atomic>
#include <mutex>
#include <thread>
#include <vector>

namespace fenceline {

uint32_t available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : std::thread::hardware_concurrency();
}

void for_each_index(uint64_t count, uint32_t threads, const std::function<bool(uint32_t, uint64_t)>& work) {
  std::atomic<uint64_t> next = 0;
  std::atomic<bool> stopped = false;
  std::mutex error_mutex;
  std::exception_ptr error;
  uint64_t error_index = count;
  const auto serve = [&](uint32_t thread) {
    while (!stopped) {
      const uint64_t index = next++;
      if (index >= count) return;
      try {
        if (!work(thread, index)) stopped = true;
      } catch (...) {
        stopped = true;
        const std::scoped_lock lock(error_mutex);
        if (index < error_index) error = std::current_exception();
        error_index = std::min(index, error_index);
      }
    }
  };
  {
    std::vector<std::jthread> helpers;
    for (uint32_t thread = 1; thread < std::min<uint64_t>(threads, count); ++thread)
      helpers.emplace_back(serve, thread);
    serve(0);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace fenceline
