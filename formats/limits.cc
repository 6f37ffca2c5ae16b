#include "formats/limits.h"

#include <fmt/format.h>

#include <cmath>

namespace fenceline {

std::optional<std::string> refuse_microseconds(double value) {
  if (!std::isfinite(value)) return fmt::format("{} is not a finite number", value);
  if (value < 0) return fmt::format("must not be negative, found {}", value);
  if (value > kMaxMicroseconds)
    return fmt::format("{} is above the limit of {:g} microseconds", value, kMaxMicroseconds);
  return std::nullopt;
}

}  // namespace fenceline
