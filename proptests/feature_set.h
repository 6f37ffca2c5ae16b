// What a generated graph may hold besides nodes and edges. `--kinds` spells it as a list of names.
#pragma once

#include <bit>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "model/graph.h"

namespace fenceline {

// The node kinds, under their own values, and then what is not a kind.
enum class Feature : uint8_t {
  kDisabled = kNodeKindCount,
  kBuffers,    // Reads and writes that the edges already order.
  kDevices,    // Nodes on a second device.
  kConflicts,  // Reads and writes that no edge orders: only for policies that look at buffers.
};
inline constexpr int kFeatureCount = kNodeKindCount + 4;

constexpr Feature feature_of(NodeKind kind) { return static_cast<Feature>(kind); }
// A kind's name, or "disabled", "buffers", "devices" or "conflicts".
std::string_view to_string(Feature feature);

class FeatureSet {
 public:
  constexpr FeatureSet() = default;
  constexpr FeatureSet(std::initializer_list<NodeKind> kinds, std::initializer_list<Feature> others = {}) {
    for (const NodeKind kind : kinds) bits_ |= bit(feature_of(kind));
    for (const Feature feature : others) bits_ |= bit(feature);
  }

  static constexpr FeatureSet kernels() { return {NodeKind::kKernel}; }
  // All that any scheduler of graphs must handle, which leaves out kConflicts.
  static constexpr FeatureSet all() { return FeatureSet(bit(Feature::kConflicts) - 1); }
  // As in "kernel,child,disabled" or "all,conflicts". Throws InputError.
  static FeatureSet parse(std::string_view names);
  // What `graph` and its child graphs use.
  static FeatureSet of(const Graph& graph);

  constexpr bool has(Feature feature) const { return (bits_ & bit(feature)) != 0; }
  constexpr bool has(NodeKind kind) const { return has(feature_of(kind)); }
  constexpr FeatureSet with(Feature feature) const { return FeatureSet(bits_ | bit(feature)); }
  constexpr FeatureSet without(Feature feature) const { return FeatureSet(bits_ & ~bit(feature)); }
  constexpr FeatureSet without(NodeKind kind) const { return without(feature_of(kind)); }
  constexpr bool contains(FeatureSet other) const { return (other.bits_ & ~bits_) == 0; }
  constexpr FeatureSet shared_with(FeatureSet other) const { return masked(other.bits_); }
  // Those that `mask` has a bit for.
  constexpr FeatureSet masked(uint64_t mask) const { return FeatureSet(bits_ & mask); }

  uint32_t size() const { return std::popcount(bits_); }
  std::vector<Feature> members() const;
  // What parse() takes.
  std::string text() const;
  constexpr auto operator<=>(const FeatureSet&) const = default;

 private:
  constexpr explicit FeatureSet(uint32_t bits) : bits_(bits) {}
  static constexpr uint32_t bit(Feature feature) { return 1U << static_cast<int>(feature); }

  uint32_t bits_ = 0;
};

// Whether no node uses a buffer before its alloc node or after its free node.
bool keeps_lifetimes(const Graph& graph);

}  // namespace fenceline
