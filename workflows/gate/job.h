// `fenceline gate` from end to end: which graphs it covers, what it takes from the baseline, and what it refuses.
#pragma once

#include <functional>

#include "formats/read.h"
#include "workflows/gate/gate.h"
#include "workflows/policies/policies.h"

namespace fenceline {

// What is absent comes from the baseline, or for a new one from Baseline's defaults.
struct GateRequest {
  std::string baseline_path;
  std::string policy;
  // Otherwise `policy` is just the default one.
  bool is_policy_named = true;
  // Its stream count and timing are ignored in favour of those below.
  Setup setup;
  uint32_t jobs = 1;
  std::vector<std::string> graph_paths;

  std::optional<uint32_t> streams;
  std::optional<Timing> timing;
  std::optional<uint64_t> seed;
  std::optional<uint32_t> cases;
  std::optional<uint32_t> max_nodes;
  std::optional<FeatureSet> features;
  // Each is "PERCENT" for all metrics, or "METRIC=PERCENT".
  std::vector<std::string> tolerances;

  // The policy as it was, to shrink regressions against.
  std::optional<std::string> against;
  std::optional<Shard> shard;
  std::vector<std::string> merged_paths;

  // For the user's graphs, so that the caller can pass their warnings on.
  std::function<Document(const std::string&)> read = [](const std::string& path) { return read_document(path); };
  // Called by one thread at a time, with the graphs done so far and their total.
  std::function<void(uint64_t done, uint64_t total)> on_progress;
};

struct GateRun {
  GateResult result;
  // What its shards have in common.
  std::string identity;
};

struct GateUpdate {
  Baseline baseline;
  // What the gate would have refused under the baseline as it was. Under none, that is every fault.
  std::vector<Regression> accepted;
};

// Throws InputError if the baseline is damaged or is of other graphs.
GateRun run_gate(const GateRequest& request);

// Writes the baseline and returns it. Leaves the file as it was if that is damaged (InputError) or some graph cannot be
// judged (Undecided).
GateUpdate update_baseline(const GateRequest& request);

// The value that a shard hands to a merge.
void write_gate_state(JsonWriter& json, const GateResult& result);

}  // namespace fenceline
