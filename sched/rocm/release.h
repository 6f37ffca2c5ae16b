// The releases differ in their scheduler, and also in what becomes of each kind of node's command.
#pragma once

#include <cstdint>

namespace fenceline::rocm {

enum class Release : uint8_t { k6_1, k6_3, k6_4, k7_2, kDevelop };

// A release with the settings that all its schedulers read.
struct Setup {
  Release release;
  uint32_t queues = 4;
  // A kernel with one predecessor, of which it is not the first successor, is any-order.
  bool any_order_siblings = false;
};

}  // namespace fenceline::rocm
