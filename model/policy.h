// Graph -> policy -> schedule. Every scheduler is a policy: a built-in model, a user's program or a real runtime.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "model/finding.h"
#include "model/timing.h"

namespace fenceline {

struct PolicyOptions {
  uint32_t streams = 4;
  Timing timing;
  // A modelled runtime's environment variables, by their real names. Real runtimes get them too.
  std::map<std::string, std::string, std::less<>> settings;
};

// The scheduler under test gave no schedule. That is a finding about it, not an error of the run.
class PolicyFailure : public std::runtime_error {
 public:
  // `kind` is kCrash, kTimeout or kRejected.
  PolicyFailure(FindingKind kind, const std::string& detail) : std::runtime_error(detail), kind_(kind) {}
  Finding finding() const { return {.kind = kind_, .detail = what()}; }

 private:
  FindingKind kind_;
};

struct Plan {
  Schedule schedule;
  // The schedule was read off a real runtime. Its graph shows as disabled any node that left no trace.
  bool is_traced = false;
  // Two launches in a row, from a policy that submits other ops the second time.
  std::optional<Schedule> both_launches;
  uint64_t packets = 0;
  // Limits of this answer, for the report.
  std::vector<std::string> notes;
};

// Not shared between threads: each makes its own.
class Policy {
 public:
  virtual ~Policy() = default;
  // Throws PolicyFailure or Undecided, and stays usable afterwards.
  virtual Plan plan(const Graph& graph, const PolicyOptions& options) = 0;
};

// Most policies are just a function.
using Scheduler = std::function<Schedule(const Graph&, const PolicyOptions&)>;

class SchedulerPolicy final : public Policy {
 public:
  explicit SchedulerPolicy(Scheduler scheduler) : scheduler_(std::move(scheduler)) {}
  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    return {.schedule = scheduler_(graph, options)};
  }

 private:
  Scheduler scheduler_;
};

}  // namespace fenceline
