#include "workflows/gate_job.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <filesystem>

#include "formats/read.h"
#include "formats/text.h"
#include "workflows/shards.h"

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
    throw InputError("--tolerance takes PERCENT, or makespan=, waits= or streams=PERCENT, not " + in_quotes(text));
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

Graph read_stored_graph(const std::string& stored, const std::string& baseline_path) {
  const fs::path path = (folder_of(baseline_path) / stored).lexically_normal();
  if (!fs::exists(path)) {
    throw InputError(
        fmt::format("{} covers {}, which is missing: name the graphs on the command line, with --update if "
                    "one is gone for good",
                    baseline_path, path.string()));
  }
  return read_document(path.string()).graph();
}

std::string fingerprint_of(const Graph& graph) { return fingerprint({&graph, 1}); }

// The baseline's graphs, wherever they now are, and then those that only the request has.
std::vector<GatedGraph> own_graphs(const Baseline& baseline, const GateRequest& request) {
  std::vector<GatedGraph> given;
  std::vector<std::string> prints;
  for (const std::string& path : request.graph_paths) {
    given.push_back({stored_path(path, request.baseline_path), read_document(path).graph()});
    prints.push_back(fingerprint_of(given.back().graph));
  }
  std::vector<GatedGraph> graphs;
  for (const Baseline::OwnGraph& own : baseline.own) {
    const auto same = std::ranges::find(prints, own.fingerprint);
    const Graph graph =
        same != prints.end() ? given[same - prints.begin()].graph : read_stored_graph(own.path, request.baseline_path);
    if (fingerprint_of(graph) != own.fingerprint) {
      throw InputError(fmt::format("{} is not the graph that {} recorded: write the baseline again with --update",
                                   own.path, request.baseline_path));
    }
    graphs.push_back({own.path, graph, own.outcome});
  }
  for (size_t index = 0; index < given.size(); ++index) {
    if (!std::ranges::contains(baseline.own, prints[index], &Baseline::OwnGraph::fingerprint)) {
      graphs.push_back(given[index]);
    }
  }
  return graphs;
}

void add_seeded(std::vector<GatedGraph>& graphs, std::span<const Graph> seeded, std::span<const Outcome> before) {
  for (size_t index = 0; index < seeded.size(); ++index) {
    graphs.push_back({.name = fmt::format("case {}", index), .graph = seeded[index], .is_own = false});
    if (index < before.size()) graphs.back().before = before[index];
  }
}

void refuse_other_graphs_or_times(const Baseline& baseline, const GateRequest& request) {
  const auto require = [&](std::string_view option, const auto& asked, const auto& recorded) {
    if (!asked || *asked == recorded) return;
    throw InputError(fmt::format("{} was written with another {}: leave the option out, or add --update",
                                 request.baseline_path, option));
  };
  require("--seed", request.seed, baseline.seed);
  require("--cases", request.cases, baseline.cases);
  require("--max-nodes", request.max_nodes, baseline.max_nodes);
  if (baseline.features) require("--kinds", request.features, *baseline.features);
  require("--timing", request.timing, baseline.options.timing);
}

std::vector<Reference> references_for(const Baseline& baseline, const GateRequest& request, Setup setup) {
  setup.on = Venue::kSim;
  if (request.against) return {{*request.against, trials_of(*request.against, setup)}};
  setup.options = baseline.options;
  setup.runtime = baseline.runtime;
  // The stream count that the baseline had, whatever the cases now ask for.
  const auto as_recorded = [&](const std::string& policy) -> TrialMaker {
    return [make = trials_of(policy, setup), streams = setup.options.streams]() -> Trial {
      return [trial = make(), streams](const Case& tried, const CheckOptions& options) {
        return trial({tried.graph, streams}, options);
      };
    };
  };
  std::vector<Reference> references;
  if (is_safe_to_run(baseline.policy, baseline.runtime)) {
    references.push_back({describe_policy(baseline.policy, setup), as_recorded(baseline.policy)});
  }
  for (const char* name : {"segmented", "lean", "fast", "serial"}) {
    references.push_back({name, as_recorded(name), /*is_stand_in=*/true});
  }
  return references;
}

void read_gate_state(JsonValue state, std::vector<GatedGraph>& graphs) {
  for (const JsonValue entry : state.items()) {
    if (graphs.empty()) entry.fail("this gate has no graphs");
    graphs[entry.at("graph").uint32(graphs.size() - 1)].now = Outcome::read(entry);
  }
}

}  // namespace

GateRun run_gate(const GateRequest& request) {
  if (!fs::exists(request.baseline_path)) {
    throw InputError(request.baseline_path + ": there is no such baseline; write one with --update");
  }
  const Baseline baseline = Baseline::read(request.baseline_path);
  refuse_other_graphs_or_times(baseline, request);
  Costs tolerance = baseline.tolerance;
  for (const std::string& text : request.tolerances) apply_tolerance(text, tolerance);
  Setup setup = request.setup;
  setup.options.timing = baseline.options.timing;
  const uint32_t streams = setup.options.streams = request.streams.value_or(baseline.options.streams);

  const std::vector<Graph> seeded = baseline.seeded_graphs();
  if (fingerprint(seeded) != baseline.seeded_fingerprint) {
    throw InputError(request.baseline_path +
                     ": its seeded graphs are not those that this version of fenceline draws; write it again with "
                     "--update, from the scheduler as it was");
  }
  std::vector<GatedGraph> graphs = own_graphs(baseline, request);
  const size_t own_count = graphs.size();
  add_seeded(graphs, seeded, baseline.seeded);

  const FeatureSet taken = request.features.value_or(baseline.features.value_or(default_features(request.policy)));
  const auto is_taken = [&](const GatedGraph& graph) {
    return graph.is_own || baseline.features || taken.contains(FeatureSet::of(graph.graph));
  };
  if (std::ranges::none_of(graphs, is_taken)) throw InputError("this gate would cover no graph");
  std::vector<std::string> notes;
  if (const size_t skipped = graphs.size() - std::ranges::count_if(graphs, is_taken); skipped > 0) {
    notes.push_back(
        fmt::format("{} seeded graphs are left out, since they have more than {}; --kinds all takes them in", skipped,
                    taken.text()));
  }
  for (size_t index = baseline.own.size(); index < own_count; ++index) {
    notes.push_back(graphs[index].name + " is not in the baseline, so only its faults count; add it with --update");
  }

  std::vector<Graph> all(graphs.size());
  std::ranges::transform(graphs, all.begin(), &GatedGraph::graph);
  GateRun run{.identity =
                  fmt::format("gate {} --streams {} --kinds {}, graphs {}", policy_options_text(request.policy, setup),
                              streams, taken.text(), fingerprint(all))};
  TrialPool trials(trials_of(request.policy, setup), request.jobs);
  if (request.merged_paths.empty()) {
    measure(graphs, streams, request.shard.value_or(Shard()), trials, is_taken);
  } else {
    read_shards(request.merged_paths, run.identity, [&](JsonValue state) { read_gate_state(state, graphs); });
  }
  run.result =
      hold_to_baseline(std::move(graphs), tolerance, streams, trials, references_for(baseline, request, setup));
  run.result.notes = std::move(notes);
  return run;
}

Baseline update_baseline(const GateRequest& request) {
  // An empty file has nothing to lose, and a build rule needs its file to exist.
  const bool has_old = fs::exists(request.baseline_path) && !fs::is_empty(request.baseline_path);
  Baseline baseline = has_old ? Baseline::read(request.baseline_path) : Baseline();
  baseline.policy = request.policy;
  baseline.runtime = request.setup.runtime;
  baseline.options = {request.streams.value_or(baseline.options.streams),
                      request.timing.value_or(baseline.options.timing), request.setup.options.settings};
  baseline.seed = request.seed.value_or(baseline.seed);
  baseline.cases = request.cases.value_or(baseline.cases);
  baseline.max_nodes = request.max_nodes.value_or(baseline.max_nodes);
  if (request.features) baseline.features = request.features;
  if (!baseline.features && !default_features(request.policy).contains(kDefaultGateFeatures)) {
    baseline.features = default_features(request.policy);
  }
  for (const std::string& text : request.tolerances) apply_tolerance(text, baseline.tolerance);

  std::vector<GatedGraph> graphs;
  for (const std::string& path : request.graph_paths) {
    const std::string stored = stored_path(path, request.baseline_path);
    if (!std::ranges::contains(graphs, stored, &GatedGraph::name))
      graphs.push_back({stored, read_document(path).graph()});
  }
  for (const Baseline::OwnGraph& own : std::exchange(baseline.own, {})) {
    if (request.graph_paths.empty()) graphs.push_back({own.path, read_stored_graph(own.path, request.baseline_path)});
  }
  std::ranges::sort(graphs, {}, &GatedGraph::name);
  const size_t own_count = graphs.size();
  const std::vector<Graph> seeded = baseline.seeded_graphs();
  baseline.seeded_fingerprint = fingerprint(seeded);
  add_seeded(graphs, seeded, {});

  Setup setup = request.setup;
  setup.options = baseline.options;
  TrialPool trials(trials_of(request.policy, setup), request.jobs);
  measure(graphs, baseline.options.streams, Shard(), trials, [](const GatedGraph&) { return true; });

  baseline.seeded.clear();
  for (size_t index = 0; index < graphs.size(); ++index) {
    const GatedGraph& graph = graphs[index];
    if (graph.now->undecided) {
      throw Undecided(
          fmt::format("no baseline is written, since {} cannot be judged: {}", graph.name, *graph.now->undecided));
    }
    if (index < own_count) {
      baseline.own.push_back({graph.name, fingerprint_of(graph.graph), *graph.now});
    } else {
      baseline.seeded.push_back(*graph.now);
    }
  }
  if (std::ranges::none_of(graphs, [](const GatedGraph& graph) { return graph.now->costs[Metric::kStreams] > 0; })) {
    throw Undecided("no baseline is written, since the policy scheduled no graph at all; `fenceline fuzz` shows why");
  }
  write_file(request.baseline_path, baseline.text());
  return baseline;
}

void write_gate_state(JsonWriter& json, const GateResult& result) {
  json.begin_array();
  for (size_t index = 0; index < result.graphs.size(); ++index) {
    if (!result.graphs[index].now) continue;
    result.graphs[index].now->write_fields(json.begin_object(JsonLayout::kOneLine).field("graph", index));
    json.end();
  }
  json.end();
}

}  // namespace fenceline
