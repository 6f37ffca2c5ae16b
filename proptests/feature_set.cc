#include "proptests/feature_set.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "model/lifetimes.h"
#include "model/owed.h"

namespace fenceline {

std::string_view to_string(Feature feature) {
  constexpr std::array kOthers = {"disabled", "buffers", "devices", "conflicts"};
  const int index = static_cast<int>(feature);
  return index < kNodeKindCount ? to_string(static_cast<NodeKind>(index)) : kOthers[index - kNodeKindCount];
}

FeatureSet FeatureSet::parse(std::string_view names) {
  FeatureSet features;
  for (const auto word : std::views::split(names, ',')) {
    std::string name;
    for (const unsigned char letter : word) {
      if (letter != ' ') name += static_cast<char>(std::tolower(letter));
    }
    uint32_t bits = name == "all" ? all().bits_ : 0;
    for (int index = 0; index < kFeatureCount; ++index) {
      if (name == to_string(static_cast<Feature>(index))) bits = 1U << index;
    }
    if (bits == 0) {
      throw InputError(fmt::format("unknown kind \"{}\": choose from {},conflicts or all", name, all().text()));
    }
    features.bits_ |= bits;
  }
  if (features == FeatureSet()) throw InputError("the list of kinds is empty");
  return features;
}

FeatureSet FeatureSet::of(const Graph& graph) {
  const Graph& flat = graph.flat();
  FeatureSet features;
  std::vector<bool> is_marker(flat.size());
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (graph.written_as(node) != node) is_marker[node] = is_marker[graph.written_as(node)] = true;
  }
  for (NodeId node = 0; node < flat.size(); ++node) {
    const NodeKind kind = is_marker[node] ? NodeKind::kChild : flat.kind(node);
    features.bits_ |= bit(feature_of(kind));
    if (!flat.enabled(node)) features.bits_ |= bit(Feature::kDisabled);
    if (flat.device(node) != 0) features.bits_ |= bit(Feature::kDevices);
    if (!flat.accesses(node).empty() && kind != NodeKind::kAlloc && kind != NodeKind::kFree) {
      features.bits_ |= bit(Feature::kBuffers);
    }
  }
  return conflicts_without_edges(flat).empty() ? features : features.with(Feature::kConflicts);
}

std::vector<Feature> FeatureSet::members() const {
  std::vector<Feature> features;
  for (uint32_t left = bits_; left != 0; left &= left - 1)
    features.push_back(static_cast<Feature>(std::countr_zero(left)));
  return features;
}

std::string FeatureSet::text() const {
  std::string names;
  for (const Feature feature : members()) {
    if (!names.empty()) names += ',';
    names += to_string(feature);
  }
  return names;
}

bool keeps_lifetimes(const Graph& graph) { return lifetime_faults(graph.flat()).empty(); }

}  // namespace fenceline
