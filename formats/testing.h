// What the tests of the readers share.
#pragma once

#include <string>

#include "formats/read.h"

namespace fenceline {

// The message with which a text is refused, as a file named "f"; or "accepted".
inline std::string refusal_of(std::string text) {
  try {
    parse_document(std::move(text), "f");
    return "accepted";
  } catch (const InputError& error) {
    return error.what();
  }
}

inline std::string repeat(std::string_view text, size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

inline std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
  return text;
}

}  // namespace fenceline
