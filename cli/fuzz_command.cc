#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

#include "base/file.h"
#include "base/process.h"
#include "cli/commands.h"
#include "cli/progress.h"
#include "workflows/fuzz/output.h"
#include "workflows/shard_files.h"

namespace fenceline {
namespace {

using Clock = std::chrono::steady_clock;

std::atomic<bool> interrupted = false;

// The first signal ends the run with what it has found. A second ends the program.
void catch_one_interrupt() {
  struct sigaction action = {};
  action.sa_handler = [](int) {
    interrupted = true;
    set_cutoff(Clock::now());
  };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

CasePlan case_plan(const Arguments& arguments, std::span<const std::string> policies) {
  CasePlan plan{.only = arguments.only_case};
  plan.seed = arguments.seed.value_or(plan.seed);
  plan.count = arguments.cases.value_or(arguments.time ? kEndless : plan.count);
  if (plan.count == 0) throw InputError("--cases must be at least 1");

  GeneratorOptions& generator = plan.generator;
  generator.features = arguments.features().value_or(default_features(policies.front(), policies.back()));
  generator.min_nodes = arguments.min_nodes.value_or(generator.min_nodes);
  generator.max_nodes = arguments.max_nodes;
  if (generator.max_nodes && generator.min_nodes > generator.max_nodes)
    throw InputError("--min-nodes is more than --max-nodes");
  generator.streams = arguments.streams;
  if (!generator.streams && !std::ranges::all_of(policies, &PolicyTraits::sweeps_streams, traits_of))
    generator.streams = PolicyOptions().streams;

  if (arguments.exhaustive) {
    if (arguments.features().value_or(FeatureSet::kernels()) != FeatureSet::kernels()) {
      throw InputError("--exhaustive runs graphs of plain kernels, so it takes no other --kinds");
    }
    plan.exhaustive = arguments.parents_first ? Numbering::kParentsFirst : Numbering::kEvery;
    plan.count = exhaustive_count(*arguments.exhaustive, *plan.exhaustive);
    if (plan.only >= plan.count) throw InputError(fmt::format("--case must be below this run's {} cases", plan.count));
  }
  return plan;
}

FuzzRun describe(const Arguments& arguments, const Setup& setup, const CasePlan& plan) {
  FuzzRun run{
      .policy = arguments.chosen_policy(), .against = arguments.reference_policy(), .setup = setup, .seed = plan.seed};
  if (arguments.shard) run.shard = Shard::parse(*arguments.shard);
  const auto add = [](std::string& command, std::string_view option, const auto& value) {
    if (value) command += fmt::format(" {} {}", option, shell_word(fmt::to_string(*value)));
  };
  run.judging_options = policy_options_text(run.policy, setup);
  add(run.judging_options, "--timing", arguments.timing);
  add(run.judging_options, "--timeout", arguments.timeout);
  run.command = "fenceline fuzz " + run.judging_options;
  add(run.command, "--against", arguments.against);
  add(run.command, "--against-runtime", arguments.against_runtime);
  add(run.command, "--on", arguments.on);
  add(run.command, "--streams", arguments.streams);
  add(run.command, "--kinds", arguments.kinds);
  add(run.command, "--min-nodes", arguments.min_nodes);
  add(run.command, "--max-nodes", arguments.max_nodes);
  add(run.command, "--exhaustive", arguments.exhaustive);
  if (arguments.parents_first) run.command += " --parents-first";
  if (!plan.exhaustive) run.command += fmt::format(" --seed {}", plan.seed);
  run.identity = run.command;
  if (plan.count != kEndless && !plan.exhaustive) run.identity += fmt::format(" --cases {}", plan.count);
  run.is_exhaustive = plan.exhaustive.has_value();
  run.planned_cases = plan.only ? 1 : plan.count == kEndless ? kEndless : run.shard.value_or(Shard()).size(plan.count);
  return run;
}

}  // namespace

Exit run_fuzz(const Arguments& arguments) {
  std::vector<std::string> policies = {arguments.chosen_policy()};
  const std::optional<std::string> against = arguments.reference_policy();
  if (against) policies.push_back(*against);
  Setup setup = arguments.setup(policies, against ? BackendKind::kSim : BackendKind::kVirtual);
  setup.hurries_after_a_hang = true;
  FuzzOptions options{.cases = case_plan(arguments, policies), .interrupted = &interrupted};
  const FuzzRun run = describe(arguments, setup, options.cases);
  options.shard = run.shard.value_or(Shard());
  if (arguments.time) options.deadline = Clock::now() + parse_duration("--time", *arguments.time);
  if (arguments.out_directory) std::filesystem::create_directories(*arguments.out_directory);

  TrialPool trials(run.against ? differential_trials_of(run.policy, *run.against, setup) : trials_of(run.policy, setup),
                   arguments.threads());
  catch_one_interrupt();
  FuzzResult result;
  if (arguments.merge.empty()) {
    tell("testing " + run.subject(/*is_whole=*/!arguments.time));
    Progress progress;
    const auto total = run.planned_cases == kEndless ? std::nullopt : std::optional(run.planned_cases);
    options.on_progress = [&](uint64_t done, uint64_t faulty) {
      progress.show(done, total, fmt::format("cases, {} faulty", faulty));
    };
    result.tally = run_cases(options, trials);
  } else {
    read_shards(arguments.merge, run.identity, [&](JsonValue state) { result.tally.merge(Tally::read(state)); });
  }
  if (result.tally.faulty_cases > 0) tell("shrinking");
  result.failures = diagnose(result.tally, options, trials);

  write_file(arguments.output, arguments.json ? fuzz_json(run, result) : fuzz_text(run, result));
  if (arguments.out_directory) {
    for (const Failure& failure : result.failures) tell("kept " + keep_failure(run, failure, *arguments.out_directory));
  }
  return exit_for(result.verdict());
}

}  // namespace fenceline
