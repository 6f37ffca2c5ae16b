// A trial is "judge this case", with the policy and the backends already chosen. The jobs know no more of a scheduler
// than that, so each is written once for built-in models, users' programs and real runtimes.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "model/checker.h"
#include "proptests/generators.h"
#include "proptests/shrink.h"
#include "proptests/symptom.h"

namespace fenceline {

// For one thread. It may own processes, which live as long as it does.
using Trial = std::function<Report(const Case&, const CheckOptions&)>;
using TrialMaker = std::function<Trial()>;

// Tries an inconclusive case once more: on a loaded machine, one run of a real runtime can be unfit to judge.
inline Report patiently(const Trial& trial, const Case& tried, const CheckOptions& options) {
  Report report = trial(tried, options);
  if (report.verdict == Verdict::kInconclusive) return trial(tried, options);
  return report;
}

// Bounds one shrinking by work, not by time, so that its result does not depend on the machine. A crash costs a new
// process, and a hang a time-out as well.
class ShrinkBudget {
 public:
  void charge(const Report& report) {
    nodes_ += report.schedule.graph.flat().size();
    restarts_ += std::ranges::contains(report.findings, FindingKind::kCrash, &Finding::kind) ? 1 : 0;
    restarts_ += std::ranges::contains(report.findings, FindingKind::kTimeout, &Finding::kind) ? 4 : 0;
  }
  bool is_spent() const { return restarts_ >= 400 || nodes_ >= 5'000'000; }
  // Most detours end where they began, which is not worth a restart each.
  static uint32_t detours_for(Symptom symptom) {
    return symptom.kind == FindingKind::kCrash || symptom.kind == FindingKind::kTimeout ? 0 : kDefaultDetours;
  }

 private:
  uint64_t nodes_ = 0;
  uint32_t restarts_ = 0;
};

// A trial for each thread, made on first use.
class TrialPool {
 public:
  TrialPool(TrialMaker make, uint32_t threads) : make_(std::move(make)), trials_(threads) {}

  uint32_t threads() const { return trials_.size(); }
  const Trial& of(uint32_t thread) {
    if (!trials_[thread]) trials_[thread] = make_();
    return trials_[thread];
  }
  // One that no earlier case can have affected.
  Trial fresh() const { return make_(); }

 private:
  TrialMaker make_;
  std::vector<Trial> trials_;
};

}  // namespace fenceline
