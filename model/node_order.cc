#include "model/node_order.h"

#include <bit>

namespace fenceline {

std::optional<Edge> NodeOrder::first_pair_not_in(const NodeOrder& other) const {
  for (size_t at = 0; at < bits_.size(); ++at) {
    if (const uint64_t extra = bits_[at] & ~other.bits_[at]; extra != 0) {
      return Edge{node_at(at / row_words_), node_at(at % row_words_ * 64 + std::countr_zero(extra))};
    }
  }
  return std::nullopt;
}

}  // namespace fenceline
