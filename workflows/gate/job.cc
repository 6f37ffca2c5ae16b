#include "workflows/gate/job.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <ranges>
#include <utility>

#include "base/text.h"
#include "formats/read.h"
#include "workflows/shard_files.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

void apply_tolerance(std::string_view text, Costs& tolerance) {
  const size_t equals = text.find('=');
  const std::string_view name = equals == std::string_view::npos ? "" : text.substr(0, equals);
  std::string_view number = text.substr(equals + 1);
  if (number.ends_with('%')) number.remove_suffix(1);
  double percent = -1;
  const bool is_number = std::from_chars(number.data(), number.data() + number.size(), percent).ptr == number.end();
  const auto is_meant = [&](Metric metric) { return name.empty() || name == to_string(metric); };
  if (!is_number || percent < 0 || !std::isfinite(percent) || std::ranges::none_of(kMetrics, is_meant)) {
    throw InputError("--tolerance takes PERCENT, or makespan=, waits=, streams=, records= or syncs=PERCENT, not " +
                     in_quotes(text));
  }
  for (const Metric metric : kMetrics) {
    if (is_meant(metric)) tolerance[metric] = percent;
  }
}

// Links are not followed: in a build's sandbox, the baseline and the graphs are links that lie as their sources do.
fs::path folder_of(const std::string& baseline_path) {
  return fs::absolute(baseline_path).lexically_normal().parent_path();
}

std::string stored_path(const std::string& path, const std::string& baseline_path) {
  if (path == "-") throw InputError("a baseline names its graphs by path, so it cannot take standard input");
  return fs::absolute(path).lexically_normal().lexically_relative(folder_of(baseline_path));
}

Case read_case(const std::string& path, const GateRequest& request) {
  Document document = request.read(path);
  return {.graph = document.graph(), .doubts = std::move(document.doubts)};
}

Case read_stored_case(const std::string& stored, const GateRequest& request) {
  const fs::path path = (folder_of(request.baseline_path) / stored).lexically_normal();
  if (!fs::exists(path)) {
    throw InputError(
        fmt::format("{} covers {}, which is missing: name the graphs on the command line, with --update if "
                    "one is gone for good",
                    request.baseline_path, path.string()));
  }
  return read_case(path.string(), request);
}

std::string fingerprint_of(const Graph& graph) { return fingerprint({{Case{graph}}}); }

// The baseline's graphs, wherever they now are, and then those that only the request has.
std::vector<GatedGraph> own_graphs(const Baseline& baseline, const GateRequest& request) {
  std::vector<GatedGraph> given;
  std::vector<std::string> prints;
  for (const std::string& path : request.graph_paths) {
    given.push_back({stored_path(path, request.baseline_path), read_case(path, request)});
    prints.push_back(fingerprint_of(given.back().tried.graph));
  }
  std::vector<GatedGraph> graphs;
  for (const Baseline::OwnGraph& own : baseline.own) {
    const auto same = std::ranges::find(prints, own.fingerprint);
    Case tried = same != prints.end() ? given[same - prints.begin()].tried : read_stored_case(own.path, request);
    if (fingerprint_of(tried.graph) != own.fingerprint) {
      throw InputError(fmt::format("{} is not the graph that {} recorded: write the baseline again with --update",
                                   own.path, request.baseline_path));
    }
    graphs.push_back({own.path, std::move(tried), own.outcome});
  }
  for (size_t index = 0; index < given.size(); ++index) {
    // A second file of a known graph adds nothing, unless it has doubts.
    const bool is_known = std::ranges::contains(baseline.own, prints[index], &Baseline::OwnGraph::fingerprint);
    const bool is_first = std::ranges::find(prints, prints[index]) == prints.begin() + index;
    if (!is_known || (!is_first && !given[index].tried.doubts.empty())) graphs.push_back(given[index]);
  }
  return graphs;
}

void add_seeded(std::vector<GatedGraph>& graphs, std::vector<Case> seeded, std::span<const Outcome> before) {
  for (size_t index = 0; index < seeded.size(); ++index) {
    graphs.push_back({.name = fmt::format("case {}", index), .tried = std::move(seeded[index]), .is_own = false});
    if (index < before.size()) graphs.back().before = before[index];
  }
}

// Puts `streams` in place of the usual count, and marks the graphs whose costs cannot be relied on: a gate must not
// fail by chance.
void fit_to(std::span<GatedGraph> graphs, uint32_t streams, bool has_steady_allocation_costs) {
  for (GatedGraph& graph : graphs) {
    if (graph.tried.streams == Case().streams) graph.tried.streams = streams;
    graph.has_steady_costs = has_steady_allocation_costs || !FeatureSet::of(graph.tried.graph).has(NodeKind::kAlloc);
  }
}

// Running the default policy in place of the user's own would say ok of a scheduler that was never asked.
void require_named_policy(const Baseline& baseline, const GateRequest& request) {
  if (request.is_policy_named || baseline.policy == request.policy) return;
  throw InputError(fmt::format("{} was written by the policy {}, so name the policy with --policy",
                               request.baseline_path, in_quotes(baseline.policy)));
}

void refuse_other_graphs_or_times(const Baseline& baseline, const GateRequest& request) {
  const auto require = [&](std::string_view option, bool is_same) {
    if (is_same) return;
    throw InputError(fmt::format("{} was written with another {}: leave the option out, or add --update",
                                 request.baseline_path, option));
  };
  require("--seed", !request.seed || request.seed == baseline.seed);
  require("--cases", !request.cases || request.cases == baseline.cases);
  require("--max-nodes", !request.max_nodes || request.max_nodes == baseline.max_nodes);
  if (request.features && baseline.are_features_chosen) require("--kinds", request.features == baseline.features);
  if (request.features && !baseline.is_format_1) require("--kinds", baseline.features.contains(*request.features));
  require("--timing", !request.timing || request.timing == baseline.options.timing ||
                          request.timing == baseline.widened().options.timing);
}

// Which of a baseline's seeded cases a request is held to.
struct Selection {
  FeatureSet features;
  // With one stream count for all, cases that were drawn with others are left out.
  bool takes_swept_cases;

  Selection(const Baseline& baseline, const GateRequest& request)
      : features(baseline.are_features_chosen ? baseline.features
                                              : request.features.value_or(traits_of(request.policy).features)),
        takes_swept_cases(!request.streams && traits_of(request.policy).sweeps_streams),
        takes_all_kinds_(baseline.are_features_chosen || features.contains(baseline.features)) {}

  // Takes a case as it was drawn.
  bool takes(const GatedGraph& graph) const {
    return graph.is_own || ((takes_swept_cases || graph.tried.streams == Case().streams) &&
                            (takes_all_kinds_ || features.contains(FeatureSet::of(graph.tried.graph))));
  }

  std::string why_left_out(const Baseline& baseline) const {
    std::vector<std::string> reasons;
    if (!takes_all_kinds_) reasons.push_back(fmt::format("more than {} (--kinds all takes those in)", features.text()));
    if (!takes_swept_cases && baseline.sweeps_streams) reasons.emplace_back("another stream count");
    return fmt::to_string(fmt::join(reasons, ", or "));
  }

 private:
  bool takes_all_kinds_;
};

// In the first format, a copy on any release is an upload, whether or not that takes a DMA engine.
Setup on_the_cases_of(const Baseline& baseline, Setup setup) {
  if (baseline.is_format_1) setup.runtime_settings.emplace("FENCELINE_PINNED_COPIES", "1");
  return setup;
}

std::optional<Reference> reference_for(const Baseline& baseline, const GateRequest& request, Setup setup) {
  setup.on = BackendKind::kSim;
  setup.hurries_after_a_hang = true;
  if (request.against) {
    setup = setup.of_reference();
    return Reference{describe_policy(*request.against, setup), trials_of(*request.against, setup)};
  }
  if (!is_safe_to_run(baseline.policy, baseline.runtime)) return std::nullopt;
  const uint32_t streams_now = std::exchange(setup.options, baseline.options).streams;
  setup.runtime = baseline.runtime;
  // With the stream count that the baseline had, where the request has put another in its place.
  const TrialMaker as_recorded = [=, make = trials_of(baseline.policy, setup)]() -> Trial {
    return [=, trial = make()](Case tried, const CheckOptions& options) {
      if (tried.streams == streams_now) tried.streams = setup.options.streams;
      return trial(tried, options);
    };
  };
  return Reference{describe_policy(baseline.policy, setup), as_recorded};
}

void read_gate_state(JsonValue state, std::vector<GatedGraph>& graphs) {
  for (const JsonValue entry : state.items()) {
    if (graphs.empty()) entry.fail("this gate has no graphs");
    Outcome& now = graphs[entry.at("graph").uint32(graphs.size() - 1)].now.emplace(Outcome::read(entry));
    now.plain_costs = read_costs(entry.at("plain"));
  }
}

// Each hang takes a whole time-out, and after these few the answer is known.
constexpr uint32_t kMaxHangs = 3;

// Returns whether it got through all the graphs.
bool measure_until_hangs(std::span<GatedGraph> graphs, const BaselineJudge& judge, TrialPool& trials, Measuring how,
                         const GateRequest& request, const std::function<bool(const GatedGraph&)>& is_telling_hang) {
  const uint64_t total = how.shard.size(graphs.size());
  uint64_t done = 0;
  uint32_t hangs = 0;
  how.on_measured = [&](const GatedGraph& graph) {
    ++done;
    if (request.on_progress) request.on_progress(done, total);
    hangs += is_telling_hang(graph);
    return hangs < kMaxHangs;
  };
  measure(graphs, judge, trials, how);
  return done == total;
}

// A fix on any graph allows costs on all, so a shard that has such costs and no fix of its own looks at the others'.
bool is_fixed_elsewhere(const GateResult& result, const BaselineJudge& judge, TrialPool& trials) {
  CostRules if_fixed = result.rules;
  if_fixed.is_a_fix = true;
  const auto needs_a_fix = [&](const GatedGraph& graph) {
    return result.rules.is_worse(graph) && !if_fixed.is_worse(graph);
  };
  if (std::ranges::none_of(result.graphs, needs_a_fix)) return false;

  std::vector<GatedGraph> faulty;
  std::ranges::copy_if(result.graphs, std::back_inserter(faulty), [&](const GatedGraph& graph) {
    return !graph.now && graph.before && !graph.before->faults.empty();
  });
  bool is_fixed = false;
  const auto note_a_fix = [&](const GatedGraph& graph) { return !(is_fixed |= !graph.fixed_faults().empty()); };
  measure(faulty, judge, trials, {.on_measured = note_a_fix});
  return is_fixed;
}

// The settings of the baseline that an update writes, with no outcomes yet.
Baseline settings_for_update(const std::optional<Baseline>& old, const GateRequest& request) {
  Baseline baseline = old ? old->widened() : Baseline();
  // Neither of these was the user's choice.
  if (!traits_of(baseline.policy).sweeps_streams) baseline.sweeps_streams = baseline.options.streams == Case().streams;
  if (old && old->is_format_1 && traits_of(old->policy).runs_a_command && old->features == FeatureSet::kernels()) {
    baseline.are_features_chosen = false;
  }
  baseline.policy = request.policy;
  baseline.runtime = request.setup.runtime;
  baseline.options = {request.streams.value_or(baseline.options.streams),
                      request.timing.value_or(baseline.options.timing), request.setup.options.settings,
                      baseline.options.limits_streams && request.setup.options.limits_streams};
  baseline.sweeps_streams &= !request.streams && traits_of(request.policy).sweeps_streams;
  baseline.seed = request.seed.value_or(baseline.seed);
  baseline.cases = request.cases.value_or(baseline.cases);
  if (request.max_nodes) baseline.max_nodes = request.max_nodes;
  if (!baseline.are_features_chosen) baseline.features = traits_of(request.policy).features;
  baseline.features = request.features.value_or(baseline.features);
  baseline.are_features_chosen |= request.features.has_value();
  for (const std::string& text : request.tolerances) apply_tolerance(text, baseline.tolerance);
  baseline.seeded.clear();
  baseline.own.clear();
  return baseline;
}

// Those of the request, or else those of the old baseline. Each has its old outcome if it is still the same graph.
std::vector<GatedGraph> own_graphs_for_update(const std::optional<Baseline>& old, const GateRequest& request) {
  const std::span<const Baseline::OwnGraph> known = old ? old->own : std::span<const Baseline::OwnGraph>();
  std::vector<GatedGraph> graphs;
  for (const std::string& path : request.graph_paths) {
    const std::string stored = stored_path(path, request.baseline_path);
    if (!std::ranges::contains(graphs, stored, &GatedGraph::name)) graphs.push_back({stored, read_case(path, request)});
  }
  for (const Baseline::OwnGraph& own : known) {
    if (request.graph_paths.empty()) graphs.push_back({own.path, read_stored_case(own.path, request)});
  }
  std::ranges::sort(graphs, {}, &GatedGraph::name);
  for (GatedGraph& graph : graphs) {
    const auto same = std::ranges::find(known, fingerprint_of(graph.tried.graph), &Baseline::OwnGraph::fingerprint);
    if (same != known.end() && !old->is_format_1) graph.before = same->outcome;
  }
  return graphs;
}

}  // namespace

GateRun run_gate(const GateRequest& request) {
  if (!fs::exists(request.baseline_path)) {
    throw InputError(request.baseline_path + ": there is no such baseline; write one with --update");
  }
  const Baseline baseline = Baseline::read(request.baseline_path);
  require_named_policy(baseline, request);
  refuse_other_graphs_or_times(baseline, request);
  Setup setup = on_the_cases_of(baseline, request.setup);
  setup.options.timing = baseline.options.timing;
  setup.options.streams = request.streams.value_or(baseline.options.streams);
  setup.options.limits_streams &= baseline.options.limits_streams;

  std::vector<Case> seeded = baseline.seeded_cases();
  if (fingerprint(seeded) != baseline.seeded_fingerprint) {
    throw InputError(request.baseline_path +
                     ": its seeded graphs are not those that this version of fenceline draws; write it again with "
                     "--update, from the scheduler as it was");
  }
  GateResult result{
      .graphs = own_graphs(baseline, request),
      .rules = {.metrics = baseline.metrics(), .tolerance = baseline.tolerance},
      .judging_options = policy_options_text(request.policy, setup) + timing_option_text(setup.options.timing)};
  for (const std::string& text : request.tolerances) apply_tolerance(text, result.rules.tolerance);
  std::vector<GatedGraph>& graphs = result.graphs;
  for (const GatedGraph& graph : std::span(graphs).subspan(baseline.own.size())) {
    result.notes.push_back(graph.name + " is not in the baseline, so only its faults count; add it with --update");
  }
  const Selection selection(baseline, request);
  const std::string identity =
      fmt::format("gate {} --streams {} --kinds {}, graphs {} and {}", result.judging_options, setup.options.streams,
                  selection.features.text(),
                  fingerprint(graphs | std::views::transform(&GatedGraph::tried) | std::ranges::to<std::vector>()),
                  baseline.seeded_fingerprint);

  add_seeded(graphs, std::move(seeded), baseline.seeded);
  const size_t left_out = std::erase_if(graphs, [&](const GatedGraph& graph) { return !selection.takes(graph); });
  if (graphs.empty()) throw InputError("this gate would cover no graph");
  fit_to(
      graphs, setup.options.streams,
      traits_of(request.policy).has_steady_allocation_costs && traits_of(baseline.policy).has_steady_allocation_costs);
  if (left_out > 0) {
    result.notes.push_back(
        fmt::format("{} seeded graphs are left out, since they have {}", left_out, selection.why_left_out(baseline)));
  }
  if (baseline.is_format_1) {
    result.notes.emplace_back(
        "this baseline is of the first format, and is judged on its own cases and constants; --update would widen it "
        "to "
        "all that fuzz draws, and to records, host syncs, acquires and what known faults mask");
  }

  // Waiting out each known hang could take hours.
  setup.hurries_after_a_hang = std::ranges::any_of(
      graphs, [](const GatedGraph& graph) { return graph.before && graph.before->has(FindingKind::kTimeout); });
  const BaselineJudge judge(baseline);
  std::optional<TrialPool> trials(std::in_place, trials_of(request.policy, setup), request.jobs);
  const Measuring how{.shard = request.shard.value_or(Shard()), .confirms_hangs = setup.hurries_after_a_hang};
  const auto is_new_hang = [](const GatedGraph& graph) {
    return graph.now->has(FindingKind::kTimeout) && !graph.new_faults().empty();
  };
  if (!request.merged_paths.empty()) {
    read_shards(request.merged_paths, identity, [&](JsonValue state) { read_gate_state(state, graphs); });
  } else if (!measure_until_hangs(graphs, judge, *trials, how, request, is_new_hang)) {
    result.notes.push_back(fmt::format("the gate stopped after {} new hangs", kMaxHangs));
  }
  result.rules.take_in(graphs);
  if (request.shard && !result.rules.is_a_fix) result.rules.is_a_fix = is_fixed_elsewhere(result, judge, *trials);

  result.regressions = find_regressions(graphs, result.rules);
  if (std::ranges::any_of(graphs, [&](const GatedGraph& graph) { return graph.now && is_new_hang(graph); })) {
    setup.hurries_after_a_hang = true;
    trials.emplace(trials_of(request.policy, setup), request.jobs);
  }
  shrink_regressions(result, judge, *trials, reference_for(baseline, request, setup));
  return {std::move(result), identity};
}

GateUpdate update_baseline(const GateRequest& request) {
  // An empty file has nothing to lose, and a build rule needs its file to exist.
  std::optional<Baseline> old;
  if (fs::exists(request.baseline_path) && !fs::is_empty(request.baseline_path))
    old = Baseline::read(request.baseline_path);
  if (old) require_named_policy(*old, request);
  Baseline baseline = settings_for_update(old, request);

  std::vector<GatedGraph> graphs = own_graphs_for_update(old, request);
  std::vector<Case> seeded = baseline.seeded_cases();
  baseline.seeded_fingerprint = fingerprint(seeded);
  const bool has_same_cases = old && old->seeded_fingerprint == baseline.seeded_fingerprint;
  add_seeded(graphs, std::move(seeded), has_same_cases ? old->seeded : std::span<const Outcome>());
  fit_to(graphs, baseline.options.streams, traits_of(request.policy).has_steady_allocation_costs);

  Setup setup = request.setup;
  setup.options = baseline.options;
  TrialPool trials(trials_of(request.policy, setup), request.jobs);
  bool has_scheduled = false;
  const auto hangs_from_the_start = [&](const GatedGraph& graph) {
    has_scheduled |= graph.now->has_schedule() && graph.now->costs[Metric::kStreams] > 0;
    return !has_scheduled && graph.now->has(FindingKind::kTimeout);
  };
  if (!measure_until_hangs(graphs, BaselineJudge(baseline), trials, {}, request, hangs_from_the_start)) {
    throw Undecided(
        "no baseline is written, since the policy hangs from its first graphs on; `fenceline fuzz` shows why");
  }
  for (const GatedGraph& graph : graphs) {
    if (graph.now->undecided) {
      throw Undecided(printable(
          fmt::format("no baseline is written, since {} cannot be judged: {}", graph.name, *graph.now->undecided)));
    }
    if (graph.is_own) {
      baseline.own.push_back({graph.name, fingerprint_of(graph.tried.graph), *graph.now});
    } else {
      baseline.seeded.push_back(*graph.now);
    }
  }
  if (!has_scheduled) {
    throw Undecided("no baseline is written, since the policy scheduled no graph at all; `fenceline fuzz` shows why");
  }
  CostRules rules{.tolerance = baseline.tolerance};
  rules.take_in(graphs);
  write_file(request.baseline_path, baseline.text());
  return {std::move(baseline), find_regressions(graphs, rules)};
}

void write_gate_state(JsonWriter& json, const GateResult& result) {
  json.begin_array();
  for (size_t index = 0; index < result.graphs.size(); ++index) {
    const std::optional<Outcome>& now = result.graphs[index].now;
    if (!now) continue;
    now->write_fields(json.begin_object(JsonLayout::kOneLine).field("graph", index));
    write_costs(json, "plain", now->plain_costs);
    json.end();
  }
  json.end();
}

}  // namespace fenceline
