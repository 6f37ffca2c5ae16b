#include "workflows/parallel.h"

#include <fmt/format.h>
#include <sched.h>

#include <atomic>
#include <charconv>
#include <mutex>
#include <thread>
#include <vector>

#include "model/error.h"

namespace fenceline {

Shard Shard::parse(std::string_view text) {
  Shard shard;
  const char* end = text.end();
  const auto slash = std::from_chars(text.begin(), end, shard.index);
  const bool has_slash = slash.ec == std::errc() && slash.ptr != end && *slash.ptr == '/';
  if (!has_slash || std::from_chars(slash.ptr + 1, end, shard.count) != std::from_chars_result{end, {}} ||
      shard.count == 0 || shard.index > shard.count) {
    throw InputError(fmt::format("--shard takes I/N, with I from 0 to N-1 or from 1 to N, not \"{}\"", text));
  }
  shard.index %= shard.count;
  return shard;
}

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
