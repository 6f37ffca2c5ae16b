// A baseline records what a scheduler did on a fixed set of graphs: for each, its costs and its faults. It is JSON with
// one line for each graph and nothing that varies from run to run, so that a change to it can be reviewed as a diff.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/json_reader.h"
#include "formats/json_writer.h"
#include "model/policy.h"
#include "proptests/generators.h"

namespace fenceline {

enum class Metric : uint8_t { kMakespan, kWaits, kStreams };
inline constexpr std::array kMetrics = {Metric::kMakespan, Metric::kWaits, Metric::kStreams};
// "makespan", "waits" or "streams".
std::string_view to_string(Metric metric);

// What every built-in policy and every runtime takes. Allocations are left out, because the packets that a real runtime
// emits for them depend on the state of its memory pool, and a gate must not fail by chance.
inline constexpr FeatureSet kDefaultGateFeatures =
    FeatureSet::all().without(Feature::kDevices).without(NodeKind::kAlloc).without(NodeKind::kFree);
inline constexpr uint32_t kMaxBaselineCases = 1'000'000;

// A number for each metric.
struct Costs {
  std::array<double, kMetrics.size()> values = {};

  double& operator[](Metric metric) { return values[static_cast<size_t>(metric)]; }
  double operator[](Metric metric) const { return values[static_cast<size_t>(metric)]; }
  bool operator==(const Costs&) const = default;
};

// What a scheduler did on one graph.
struct Outcome {
  Costs costs;
  // Sorted. Each is a symptom and, after ": ", its nodes, as in "unordered edge: n0>n6".
  std::vector<std::string> faults;
  // Why it could not be judged. A baseline holds no such outcome.
  std::optional<std::string> undecided;

  static Outcome of(const Report& report);
  // Into and out of an object that may have other keys.
  void write_fields(JsonWriter& json) const;
  static Outcome read(JsonValue object);
  bool operator==(const Outcome&) const = default;
};

std::string fault_text(const Schedule& schedule, const Finding& finding);
std::string_view symptom_in(std::string_view fault);

// Changes with anything that a scheduler could see of the graphs.
std::string fingerprint(std::span<const Graph> graphs);

struct Baseline {
  struct OwnGraph {
    // Relative to the baseline's folder.
    std::string path;
    std::string fingerprint;
    Outcome outcome;
  };

  // What wrote it. A gate may run anything else against it.
  std::string policy;
  std::string runtime;
  PolicyOptions options;
  // By how many percent each metric may get worse on any one graph.
  Costs tolerance = {{5, 5, 5}};

  uint64_t seed = 1;
  uint32_t cases = 500;
  uint32_t max_nodes = 100;
  // Absent: kDefaultGateFeatures, for the policies that take them unasked.
  std::optional<FeatureSet> features;
  std::string seeded_fingerprint;
  std::vector<Outcome> seeded;
  std::vector<OwnGraph> own;

  // About half are plain kernels whatever the features, so that any policy can be held to a good part of any baseline.
  std::vector<Graph> seeded_graphs() const;

  std::string text() const;
  // Throws InputError unless the file is a whole baseline.
  static Baseline read(const std::string& path);
};

}  // namespace fenceline
