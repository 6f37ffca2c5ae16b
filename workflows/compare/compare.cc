#include "workflows/compare/compare.h"

#include <algorithm>
#include <ranges>

#include "base/threads.h"
#include "hip_backend/gpu/gpu.h"
#include "model/timing/bounds.h"
#include "proptests/judge.h"
#include "proptests/symptom.h"

namespace fenceline {
namespace {

class TimedPolicy final : public Policy {
 public:
  explicit TimedPolicy(std::unique_ptr<Policy> policy) : policy_(std::move(policy)) {}

  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    elapsed_ = {};
    const auto start = std::chrono::steady_clock::now();
    Plan plan = policy_->plan(graph, options);
    elapsed_ = std::chrono::steady_clock::now() - start;
    return plan;
  }
  double elapsed_us() const { return elapsed_.count(); }

 private:
  std::unique_ptr<Policy> policy_;
  std::chrono::duration<double, std::micro> elapsed_{};
};

}  // namespace

std::vector<ComparisonRow> compare(std::span<const NamedGraph> graphs, std::span<const std::string> policies,
                                   const Setup& setup, uint32_t jobs) {
  std::vector<ComparisonRow> rows(graphs.size() * policies.size());
  std::optional<Gpu> gpu;
  if (setup.on == BackendKind::kGpu) gpu.emplace(hip_options(setup));
  // Runs that shared a GPU would disturb one another's times.
  for_each_index(policies.size(), gpu ? 1 : jobs, [&](uint32_t /*thread*/, uint64_t column) {
    const std::string& name = policies[column];
    TimedPolicy policy(make_policy(name, setup));
    const Backends backends(setup, name);
    // Starting a process is no part of scheduling.
    judge(policy, {family_graph(Family::kChain, 1), setup.options.streams}, setup.options, CheckOptions::verdict_only(),
          {});
    for (size_t index = 0; index < graphs.size(); ++index) {
      const Case tried{.graph = graphs[index].graph, .streams = setup.options.streams, .doubts = graphs[index].doubts};
      const Report report = judge(policy, tried, setup.options, {.explain = false}, backends.all());
      ComparisonRow& row = rows[index * policies.size() + column];
      row = {graphs[index].name,
             name,
             report.verdict,
             symptoms_of(report) | std::views::transform(&Symptom::text) | std::ranges::to<std::vector>(),
             report.remarks(),
             report.stats,
             policy.elapsed_us()};
      row.is_native = gpu && traits_of(name).schedules_natively;
      if (gpu && report.verdict == Verdict::kOk) {
        row.measured_us =
            row.is_native ? gpu->native_makespan_us(graphs[index].graph) : gpu->makespan_us(report.schedule);
      }
      if (row.stats.streams < setup.options.streams) {
        row.stats.lower_bound_us = lower_bound_us(graphs[index].graph, setup.options.streams, setup.options.timing);
      }
    }
    return true;
  });
  return rows;
}

Verdict verdict_of(std::span<const ComparisonRow> rows) {
  for (const Verdict verdict : {Verdict::kFault, Verdict::kInconclusive}) {
    if (std::ranges::contains(rows, verdict, &ComparisonRow::verdict)) return verdict;
  }
  return Verdict::kOk;
}

}  // namespace fenceline
