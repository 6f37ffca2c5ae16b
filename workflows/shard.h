// How a job is spread over machines. Work is a range of indices, and no result depends on who took which.
#pragma once

#include <cstdint>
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

}  // namespace fenceline
