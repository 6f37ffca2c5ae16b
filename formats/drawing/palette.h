// The colours that tell streams apart, the same in every picture.
#pragma once

#include <array>
#include <string_view>

namespace fenceline {

// Light, so that black text reads on them. None is red, which marks faults.
inline std::string_view stream_colour(size_t lane) {
  constexpr std::array<std::string_view, 8> kColours = {"#a8cdf0", "#b4e0a8", "#f7dd92", "#d3bdf0",
                                                        "#9fe0dc", "#e3c7a8", "#d9e69a", "#c4cbe0"};
  return kColours[lane % kColours.size()];
}

}  // namespace fenceline
