// The regression gate holds a scheduler to a baseline, graph by graph, and shrinks an example of each regression.
// gate_rules.h says what one is.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "workflows/gate/baseline.h"
#include "workflows/gate/rules.h"
#include "workflows/policies/trial.h"
#include "workflows/shard.h"

namespace fenceline {

// Judges a case so that the result can stand beside a baseline's: with its timing, and by what its format records.
class BaselineJudge {
 public:
  explicit BaselineJudge(const Baseline& baseline)
      : timing_(baseline.options.timing), is_format_1_(baseline.is_format_1) {}

  Report report(const Trial& trial, const Case& tried, bool explains = false) const;
  // `before` is the baseline's outcome for the same graph, if it has one.
  Outcome outcome(const Report& report, const std::optional<Outcome>& before) const;

 private:
  Timing timing_;
  bool is_format_1_;
};

struct Measuring {
  Shard shard;
  // The trials hurry after a hang, so a hang that the baseline lacks is tried again with the whole time-out.
  bool confirms_hangs = false;
  // Called by one thread at a time, after each graph. Returns whether to go on.
  std::function<bool(const GatedGraph&)> on_measured;
};

// Fills in `now` for the shard's share of the graphs.
void measure(std::span<GatedGraph> graphs, const BaselineJudge& judge, TrialPool& trials, const Measuring& how);

// A baseline has nothing on the graphs that shrinking tries, so they need a policy to be compared with. It is used only
// if it gives what the baseline recorded.
struct Reference {
  std::string name;
  TrialMaker make;
};

// All the graphs that got worse in one way.
struct Regression {
  // A metric, or else the symptom of new faults.
  std::optional<Metric> metric;
  Symptom symptom;
  // Indices of the graphs, smallest graph first. That one is shrunk.
  std::vector<size_t> graphs;

  // With both outcomes if it was shrunk against a reference.
  GatedGraph smallest;
  bool is_shrunk = false;
  // Of `smallest`, with the new findings first.
  Report report;
  // The name of the reference, if there was one, and whether it did as the baseline says.
  std::string reference;
  bool reference_fits = false;
};

struct GateResult {
  std::vector<GatedGraph> graphs;
  CostRules rules;
  std::vector<Regression> regressions;
  // The options with which `check` judges a graph as this gate did.
  std::string judging_options;
  std::vector<std::string> notes;

  Verdict verdict() const;
};

// Without their examples.
std::vector<Regression> find_regressions(std::span<const GatedGraph> graphs, const CostRules& rules);

// Gives each of the result's regressions its example.
void shrink_regressions(GateResult& result, const BaselineJudge& judge, TrialPool& trials,
                        const std::optional<Reference>& reference);

}  // namespace fenceline
