#include "workflows/shard.h"

#include <fmt/format.h>

#include <charconv>

#include "base/error.h"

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

}  // namespace fenceline
