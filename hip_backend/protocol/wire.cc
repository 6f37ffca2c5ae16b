#include "hip_backend/protocol/wire.h"

#include "base/error.h"

namespace fenceline::hip {

void WireReader::refuse() { throw Undecided("the runtime's worker sent a damaged message"); }

uint64_t WireReader::next_long_number() {
  using namespace wire_digits;
  constexpr int kMostShift = 63;
  uint64_t number = 0;
  for (int shift = 0; position_ < line_.size(); shift += kBitsPerByte) {
    const uint8_t byte = line_[position_++];
    const bool is_last = byte < kMore;
    const uint8_t bits = is_last ? byte - kZero : byte - kMore;
    if (shift > kMostShift || (is_last && bits >= kLastDigits)) break;
    number |= uint64_t{bits} << shift;
    if (is_last) return number;
  }
  refuse();
}

}  // namespace fenceline::hip
