// Policies side by side: each is judged on each graph, and timed.
#pragma once

#include "workflows/policies/policies.h"

namespace fenceline {

struct NamedGraph {
  std::string name;
  Graph graph;
  // As in Document.
  std::vector<std::string> doubts;
};

struct ComparisonRow {
  std::string graph;
  std::string policy;
  Verdict verdict = Verdict::kOk;
  std::vector<std::string> symptoms;
  std::vector<std::string> remarks;
  // Its lower bound is for the streams on offer, or for those used if they are more, so that idle streams count against
  // a policy.
  Stats stats;
  // Wall time for the policy's answer. For a program or a runtime, that includes the exchange with its process.
  double scheduling_us = 0;
  // Under BackendKind::kGpu, the makespan of a right schedule there.
  std::optional<double> measured_us;
  // The vendor's own graph on a real GPU. Its schedule is unknown, so it has a measured time and no other cost.
  bool is_native = false;
};

// By graph, and then by policy.
std::vector<ComparisonRow> compare(std::span<const NamedGraph> graphs, std::span<const std::string> policies,
                                   const Setup& setup, uint32_t jobs);

// The worst of the rows.
Verdict verdict_of(std::span<const ComparisonRow> rows);

}  // namespace fenceline
