// What a property run costs per case, and how many cases it takes to catch each broken scheduler.
#include <benchmark/benchmark.h>

#include <algorithm>

#include "proptests/judge.h"
#include "proptests/suites/jobs/broken_schedulers.h"
#include "sched/segmented.h"
#include "workflows/fuzz/fuzz.h"
#include "workflows/policies/policies.h"

namespace fenceline {
namespace {

constexpr GeneratorOptions kThirtyKernels = {.min_nodes = 30, .max_nodes = 30, .streams = 4};

void generate(benchmark::State& state) {
  uint64_t index = 0;
  for ([[maybe_unused]] const auto step : state) benchmark::DoNotOptimize(case_at(1, index++, kThirtyKernels));
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(generate);

// Both launches are judged, as in any run.
void generate_schedule_check(benchmark::State& state) {
  SchedulerPolicy policy(schedule_segmented);
  uint64_t index = 0;
  for ([[maybe_unused]] const auto step : state) {
    const Report report =
        judge(policy, {case_at(1, index++, kThirtyKernels).graph}, {}, CheckOptions::verdict_only(), {});
    if (report.verdict != Verdict::kOk) state.SkipWithError("segmented has a fault");
  }
  state.SetItemsProcessed(state.iterations());
}
BENCHMARK(generate_schedule_check);

// The search of `fenceline fuzz`, on warm workers. Its argument is the number of threads.
void fuzz_search(benchmark::State& state, const std::string& policy, BackendKind on) {
  TrialPool trials(trials_of(policy, {.on = on}), state.range());
  FuzzOptions options{.cases = {.generator = kThirtyKernels}};
  run_cases(options, trials);
  for ([[maybe_unused]] const auto step : state) {
    ++options.cases.seed;
    benchmark::DoNotOptimize(run_cases(options, trials));
  }
  state.SetItemsProcessed(state.iterations() * options.cases.count);
}
BENCHMARK_CAPTURE(fuzz_search, segmented_on_sim, "segmented", BackendKind::kSim)->Arg(1)->Arg(2)->UseRealTime();
BENCHMARK_CAPTURE(fuzz_search, segmented_on_virtual, "segmented", BackendKind::kVirtual)->Arg(2)->UseRealTime();
BENCHMARK_CAPTURE(fuzz_search, hip, "hip", BackendKind::kVirtual)->Arg(1)->Arg(2)->UseRealTime();

void cases_needed(benchmark::State& state) {
  constexpr uint64_t kSeeds = 20;
  const BrokenScheduler& broken = broken_schedulers()[state.range()];
  std::vector<uint64_t> cases;
  for ([[maybe_unused]] const auto step : state) {
    for (uint64_t seed = 1; seed <= kSeeds; ++seed) cases.push_back(cases_to_catch(broken, seed));
  }
  std::ranges::sort(cases);
  if (cases.front() == 0) state.SkipWithError("a default run missed it");
  state.SetLabel(std::string(broken.name));
  state.counters = {{"median", cases[kSeeds / 2]}, {"worst", cases.back()}};
}
BENCHMARK(cases_needed)->DenseRange(0, broken_schedulers().size() - 1)->Iterations(1)->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace fenceline
