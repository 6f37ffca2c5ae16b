// The result of a property run, for people, for programs and for a bug report. None of it depends on timing, threads or
// how the run was sharded.
#pragma once

#include <filesystem>

#include "workflows/fuzz/fuzz.h"
#include "workflows/policies/policies.h"

namespace fenceline {

// What was asked for.
struct FuzzRun {
  std::string policy;
  std::optional<std::string> against;
  Setup setup;
  uint64_t seed = 0;
  std::optional<Shard> shard;
  bool is_exhaustive = false;
  uint64_t planned_cases = 0;
  // The options that `check` needs to judge a graph as this run did.
  std::string judging_options;
  // Draws the same cases. With `--case I`, it replays one.
  std::string command;
  // What its shards have in common.
  std::string identity;

  // As in "segmented on the simulator and ROCm 6.3.3 (virtual GPU), seed 1".
  // Unless `is_whole`, it does not claim every DAG.
  std::string subject(bool is_whole) const;
};

std::string fuzz_text(const FuzzRun& run, const FuzzResult& result);
std::string fuzz_json(const FuzzRun& run, const FuzzResult& result);

// Writes the graph, the schedule, a HIP program and the report into a folder of their own, and returns that folder.
std::string keep_failure(const FuzzRun& run, const Failure& failure, const std::filesystem::path& directory);

}  // namespace fenceline
