// A baseline records what a scheduler did on a fixed set of graphs: for each, its costs and its faults. It is JSON with
// one line for each graph and nothing that varies from run to run, so that a change to it can be reviewed as a diff.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/policy.h"
#include "proptests/generators.h"
#include "workflows/gate/outcome.h"

namespace fenceline {

inline constexpr uint32_t kMaxBaselineCases = 1'000'000;

// Changes with anything that a scheduler could see of the cases.
std::string fingerprint(std::span<const Case> cases);

struct Baseline {
  struct OwnGraph {
    // Relative to the baseline's folder.
    std::string path;
    std::string fingerprint;
    Outcome outcome;
  };

  // Read from fenceline-baseline/1. Its cases are drawn as they were then, and it is silent on records, host syncs,
  // acquires and masked faults.
  bool is_format_1 = false;

  // What wrote it. A gate may run anything else against it.
  std::string policy;
  std::string runtime;
  PolicyOptions options;
  // By how many percent each metric may get worse on any one graph.
  Costs tolerance = {{5, 5, 5, 5, 5}};

  // These draw the cases, as the same options of `fuzz` do.
  uint64_t seed = 1;
  uint32_t cases = kDefaultCases;
  std::optional<uint32_t> max_nodes;
  FeatureSet features;
  // Otherwise they are the writer's defaults, and another policy is held to the cases that it takes unasked.
  bool are_features_chosen = false;
  // Otherwise every case has `options.streams`, as the user's own graphs always do.
  bool sweeps_streams = true;

  std::string seeded_fingerprint;
  std::vector<Outcome> seeded;
  std::vector<OwnGraph> own;

  std::span<const Metric> metrics() const { return std::span(kMetrics).first(is_format_1 ? 3 : kMetrics.size()); }
  // Where streams are not swept, each has the usual count, for the caller to replace.
  std::vector<Case> seeded_cases() const;

  // The settings to write it again with: what its user chose stays, and what was a default becomes today's.
  Baseline widened() const;

  std::string text() const;
  // Throws InputError unless the file is a whole baseline.
  static Baseline read(const std::string& path);
};

}  // namespace fenceline
