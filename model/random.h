// The one source of chance. Unlike <random>'s distributions, it gives the same numbers with every standard library,
// so a seed replays anywhere. Draw once in an expression: the order of operands and arguments varies with the build.
#pragma once

#include <cstdint>
#include <iterator>
#include <utility>

namespace fenceline {

// SplitMix64 (Steele, Lea and Flood, 2014).
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  // A generator of its own for each `index`, so that a case does not depend on the cases before it.
  static Random for_case(uint64_t seed, uint64_t index) { return Random(Random(Random(seed).next() + index).next()); }

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  // In [0, bound).
  uint32_t below(uint64_t bound) { return ((next() >> 32) * bound) >> 32; }
  // In [low, high].
  uint32_t between(uint32_t low, uint32_t high) { return low + below(uint64_t{high} - low + 1); }
  bool one_in(uint32_t cases) { return below(cases) == 0; }

  template <class Range>
  const auto& pick(const Range& choices) {
    return std::begin(choices)[below(std::size(choices))];
  }

  template <class Range>
  void shuffle(Range& items) {
    for (size_t left = std::size(items); left > 1; --left) std::swap(items[left - 1], items[below(left)]);
  }

 private:
  uint64_t state_;
};

}  // namespace fenceline
