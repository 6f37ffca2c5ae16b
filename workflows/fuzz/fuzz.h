// A property run, in two steps. run_cases() judges many cases and keeps a tally; diagnose() shrinks the tally's
// failing cases and reports one failure for each cause. Shards each run their cases, and their merged tally is
// diagnosed as one.
//
// A *cause* is a symptom together with the features that its smallest graph cannot do without. An edge lost among plain
// kernels and an edge lost only at a child graph are two causes; two symptoms of one smallest graph are one.
#pragma once

#include <atomic>
#include <chrono>

#include "workflows/fuzz/tally.h"
#include "workflows/policies/trial.h"
#include "workflows/shard.h"

namespace fenceline {

inline constexpr uint64_t kEndless = std::numeric_limits<uint64_t>::max();

// Which cases a run consists of.
struct CasePlan {
  uint64_t seed = 1;
  uint64_t count = kDefaultCases;
  GeneratorOptions generator;
  // Enumerates DAGs instead of drawing them.
  std::optional<Numbering> exhaustive;
  // Just this case of the run.
  std::optional<uint64_t> only;

  Case at(uint64_t index) const;
};

struct FuzzOptions {
  CasePlan cases;
  Shard shard;
  // For both steps together.
  std::optional<std::chrono::steady_clock::time_point> deadline;
  const std::atomic<bool>* interrupted = nullptr;
  // Called by one thread at a time, with the cases done so far and how many of them were faulty.
  std::function<void(uint64_t done, uint64_t faulty)> on_progress;
};

struct Failure {
  // Shrunk, unless the failure did not recur.
  Case smallest;
  // Of `smallest`. Findings of the first symptom come first.
  Report report;
  std::vector<Symptom> symptoms;
  // What the graph has besides plain kernels.
  FeatureSet needs;
  // The case that it was shrunk from, and how many cases it accounts for. A case may show several failures.
  uint64_t origin = 0;
  uint64_t cases = 0;
  bool recurs = true;
  // The run ended before it could be tried again. It then counts as not recurring.
  bool is_cut_off = false;
  // False if shrinking ran out of time or budget, or its result failed only after other cases.
  bool is_minimal = false;

  // As in "unordered edge, unordered entry (needs child)".
  std::string title() const;
};

struct FuzzResult {
  Tally tally;
  // Plainest first.
  std::vector<Failure> failures;

  Verdict verdict() const;
};

Tally run_cases(const FuzzOptions& options, TrialPool& trials);
std::vector<Failure> diagnose(const Tally& tally, const FuzzOptions& options, TrialPool& trials);

inline FuzzResult fuzz(const FuzzOptions& options, TrialPool& trials) {
  FuzzResult result{run_cases(options, trials)};
  result.failures = diagnose(result.tally, options, trials);
  return result;
}

}  // namespace fenceline
