// compare, calibrate and gate.
#include <fmt/format.h>

#include <algorithm>

#include "base/file.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "formats/json/json.h"
#include "hip_backend/gpu/calibration.h"
#include "sched/policies.h"
#include "workflows/compare/output.h"
#include "workflows/gate/output.h"

namespace fenceline {
namespace {

GateRequest gate_request(const Arguments& arguments) {
  std::vector<std::string> policies = {arguments.chosen_policy()};
  const std::optional<std::string> against = arguments.reference_policy();
  if (against) policies.push_back(*against);
  if (arguments.cases > kMaxBaselineCases)
    throw InputError(fmt::format("a gate takes at most {} cases", kMaxBaselineCases));
  const Setup setup = arguments.setup(policies);
  return {.baseline_path = arguments.baseline,
          .policy = policies.front(),
          .is_policy_named = arguments.policy.has_value(),
          .setup = setup,
          .jobs = arguments.threads(),
          .graph_paths = arguments.files,
          .streams = arguments.streams,
          .timing = arguments.timing ? std::optional(setup.options.timing) : std::nullopt,
          .seed = arguments.seed,
          .cases = arguments.cases,
          .max_nodes = arguments.max_nodes,
          .features = arguments.features(),
          .tolerances = arguments.tolerances,
          .against = against,
          .shard = arguments.shard.transform(Shard::parse),
          .merged_paths = arguments.merge};
}

}  // namespace

Exit run_calibrate(const Arguments& arguments) {
  const Setup setup = arguments.setup({}, BackendKind::kGpu);
  if (setup.on != BackendKind::kGpu) throw InputError("calibrate measures a real GPU: leave out --on");
  Gpu gpu(hip_options(setup));
  write_file(arguments.output, to_json(calibrate(gpu)));
  return Exit::kHolds;
}

Exit run_compare(const Arguments& arguments) {
  if (arguments.json && arguments.csv) throw InputError("choose one of --json and --csv");
  std::vector<std::string> policies = arguments.policies;
  if (policies.empty()) {
    for (const BuiltinPolicy& builtin : builtin_policies()) policies.emplace_back(builtin.name);
  }
  const Setup setup = arguments.setup(policies);
  if (setup.on == BackendKind::kGpu && std::ranges::none_of(policies, &PolicyTraits::schedules_natively, traits_of))
    policies.emplace_back(kRuntimePolicy);
  std::vector<NamedGraph> graphs;
  graphs.reserve(arguments.files.size());
  for (const std::string& path : arguments.files) {
    const Document document = read_input(path);
    graphs.push_back({path, document.graph(), document.doubts});
  }

  // Policies that run side by side would slow one another's timings.
  const std::vector<ComparisonRow> rows = compare(graphs, policies, setup, arguments.jobs.value_or(1));
  write_file(arguments.output, arguments.json  ? comparison_json(rows)
                               : arguments.csv ? comparison_csv(rows)
                                               : comparison_text(rows));
  if (arguments.html) write_file(*arguments.html, comparison_html(rows));
  return exit_for(verdict_of(rows));
}

Exit run_gate(const Arguments& arguments) {
  GateRequest request = gate_request(arguments);
  std::optional<Progress> progress(std::in_place, /*quiet_time=*/std::chrono::seconds(5));
  request.on_progress = [&](uint64_t done, uint64_t total) { progress->show(done, total, "graphs"); };
  request.read = [&](const std::string& path) {
    // The baseline names graphs that the command line does not.
    arguments.refuse_to_overwrite(path);
    return read_input(path);
  };
  if (arguments.update) {
    const GateUpdate update = update_baseline(request);
    progress.reset();
    write_file(arguments.output, arguments.json ? update_json(request, update) : update_text(request, update));
    return Exit::kHolds;
  }
  const GateRun run = run_gate(request);
  progress.reset();
  write_file(arguments.output, arguments.json ? gate_json(request, run) : gate_text(request, run.result));
  if (arguments.junit) write_file(*arguments.junit, gate_junit(request, run.result));
  if (arguments.markdown) write_file(*arguments.markdown, gate_markdown(request, run.result));
  if (arguments.html) write_file(*arguments.html, gate_html(request, run.result));
  return exit_for(run.result.verdict());
}

}  // namespace fenceline
