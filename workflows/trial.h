// A trial is "judge this case", with the policy and the backends already chosen. The jobs know no more of a scheduler
// than that, so each is written once for built-in models, users' programs and real runtimes.
#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "model/checker.h"
#include "proptests/generators.h"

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

// A crash or a hang costs a new process, which for a real runtime is the price of a thousand other tries. So one
// shrinking may cause only so many.
class RestartBudget {
 public:
  void charge(const Report& report) {
    spent_ += std::ranges::any_of(report.findings, [](const Finding& finding) {
      return finding.kind == FindingKind::kCrash || finding.kind == FindingKind::kTimeout;
    });
  }
  bool is_untouched() const { return spent_ == 0; }
  bool is_spent() const { return spent_ >= 100; }

 private:
  uint32_t spent_ = 0;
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
