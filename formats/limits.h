// How large an input may be. Each limit is far above real use, and a reader refuses what is past it at once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace fenceline {

inline constexpr size_t kMaxJsonNesting = 256;
// Counted with each wait list and each run of a child node written out.
inline constexpr size_t kMaxOps = 30'000'000;
// It is part of the path of every node inside.
inline constexpr size_t kMaxChildIdBytes = 256;
inline constexpr uint32_t kMaxDevice = 65'535;
// Keeps every sum of costs finite.
inline constexpr double kMaxMicroseconds = 1e15;

inline constexpr size_t kMaxDotBytes = size_t{256} << 20;
inline constexpr size_t kMaxDotNesting = 64;
// libcgraph gives every node a slot for each attribute name in the file.
inline constexpr size_t kMaxDotAttributeNames = 256;
// `{a b c} -> {d e f}` makes nine edges out of six words.
inline constexpr size_t kMaxDotEdges = 8'000'000;
// A subgraph costs libcgraph some 9 kB, and more for each attribute name.
inline constexpr size_t kMaxDotSubgraphs = 100'000;
inline constexpr size_t kMaxDotSubgraphAttributes = 2'000'000;
// libcgraph's time for a word, a string or a line of a comment is quadratic in its length.
inline constexpr size_t kMaxDotTokenBytes = size_t{256} << 10;
// A default, or the attributes of `a, b, c [...]`, are copied to each node or edge.
inline constexpr size_t kMaxDotCopiedBytes = size_t{512} << 20;
// A module that is used twice counts twice.
inline constexpr size_t kMaxDotNodes = 2'000'000;
// libcgraph's parser keeps all of `a -> b -> c` on a stack of fixed size.
inline constexpr size_t kMaxDotChain = 2'000;

inline constexpr size_t kMaxTraceStreams = 1'024;

// Spin runs at most 255 processes, and could search nothing near these sizes.
inline constexpr size_t kMaxPromelaStreams = 250;
inline constexpr size_t kMaxPromelaOps = 10'000;
inline constexpr size_t kMaxPromelaPairs = 1'000'000;

// Why `value` cannot be a time or a cost, if it cannot.
std::optional<std::string> refuse_microseconds(double value);

}  // namespace fenceline
