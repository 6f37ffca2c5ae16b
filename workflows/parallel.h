// How a job is spread over threads and machines. Work is a range of indices, and no result depends on who took which.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace fenceline {

// Every `count`-th index, from `index` on.
struct Shard {
  uint64_t index = 0;
  uint64_t count = 1;

  // "I/N". Schedulers count from 0 or from 1, so N/N is the same as 0/N. Throws InputError.
  static Shard parse(std::string_view text);
  // Its share of the indices below `total`, and the `position`-th of them.
  uint64_t size(uint64_t total) const { return total / count + (index < total % count ? 1 : 0); }
  uint64_t at(uint64_t position) const { return index + position * count; }
  bool operator==(const Shard&) const = default;
};

// The cores that this process may use.
uint32_t available_cores();

// Calls `work(thread, index)` for each index below `count`, in rising order, on `threads` threads that count from 0.
// Once a call returns false or throws, no more are begun. Throws the exception of the lowest index.
void for_each_index(uint64_t count, uint32_t threads, const std::function<bool(uint32_t, uint64_t)>& work);

}  // namespace fenceline
