// Graph -> policy -> schedule. Every scheduler is a policy: a built-in model, a user's program or a real runtime.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>

#include "model/finding.h"
#include "model/timing/timing.h"

namespace fenceline {

struct PolicyOptions {
  uint32_t streams = 4;
  Timing timing;
  // A modelled runtime's environment variables, by their real names. Real runtimes get them too.
  std::map<std::string, std::string, std::less<>> settings;
  // Using more than `streams` on one device is misplaced, unless the plan says that the count is its own.
  bool limits_streams = true;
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
  // The policy is or models a runtime, which decides for itself how many streams it takes.
  bool has_own_stream_count = false;
  // The same ops on the graph as the policy restated it, perhaps with buffers of its own. They are judged on both.
  std::optional<Schedule> restated;
  // Why this answer may hide a fault, and its other limits: as in Report.
  std::vector<std::string> doubts;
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
  explicit SchedulerPolicy(Scheduler scheduler, bool has_own_stream_count = false)
      : scheduler_(std::move(scheduler)), has_own_stream_count_(has_own_stream_count) {}
  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    return {.schedule = scheduler_(graph, options), .has_own_stream_count = has_own_stream_count_};
  }

 private:
  Scheduler scheduler_;
  bool has_own_stream_count_;
};

}  // namespace fenceline
