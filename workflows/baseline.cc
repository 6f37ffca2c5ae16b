#include "workflows/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

#include "formats/json.h"
#include "proptests/graph_text.h"
#include "proptests/symptom.h"

namespace fenceline {
namespace {

constexpr std::string_view kFormat = "fenceline-baseline/1";
constexpr std::string_view kDefaultKinds = "default";

void read_header(JsonValue root, Baseline& baseline) {
  if (root.at("format").string() != kFormat) root.at("format").fail(fmt::format("expected \"{}\"", kFormat));
  baseline.policy = root.at("policy").string();
  baseline.runtime = root.at("runtime").string();
  baseline.options.streams = root.at("streams").uint32();
  if (baseline.options.streams == 0) root.at("streams").fail("expected at least 1");
  baseline.options.timing = timing_from_json(root.at("timing"));
  for (const auto [name, value] : root.at("settings").members())
    baseline.options.settings.emplace(name, value.string());
  for (const Metric metric : kMetrics) {
    baseline.tolerance[metric] = root.at("tolerance_percent").at(to_string(metric)).microseconds();
  }
}

void read_seeded(JsonValue seeded, Baseline& baseline) {
  baseline.seed = seeded.at("seed").uint64();
  baseline.cases = seeded.at("cases").uint32();
  baseline.max_nodes = seeded.at("max_nodes").uint32(kMaxGeneratedNodes);
  if (const JsonValue kinds = seeded.at("kinds"); kinds.string() != kDefaultKinds) {
    try {
      baseline.features = FeatureSet::parse(kinds.string());
    } catch (const InputError& error) {
      kinds.fail(error.what());
    }
  }
  baseline.seeded_fingerprint = seeded.at("fingerprint").string();
  for (const JsonValue entry : seeded.at("results").items()) {
    const size_t index = baseline.seeded.size();
    if (entry.at("case").uint32() != index) entry.fail(fmt::format("expected case {}", index));
    baseline.seeded.push_back(Outcome::read(entry));
  }
  if (baseline.seeded.size() != baseline.cases) {
    seeded.at("results").fail(fmt::format("expected {} cases, found {}", baseline.cases, baseline.seeded.size()));
  }
}

}  // namespace

std::string_view to_string(Metric metric) {
  constexpr std::array kNames = {"makespan", "waits", "streams"};
  return kNames[static_cast<size_t>(metric)];
}

std::string fault_text(const Schedule& schedule, const Finding& finding) {
  std::string place;
  if (finding.node != kNoNode) place = schedule.node_name(finding.node);
  if (finding.before != kNoNode && finding.after != kNoNode) {
    place = fmt::format("{}>{}", schedule.node_name(finding.before), schedule.node_name(finding.after));
  }
  if (finding.certain) place = "certain";
  return place.empty() ? symptom_of(finding) : symptom_of(finding) + ": " + place;
}

std::string_view symptom_in(std::string_view fault) { return fault.substr(0, fault.find(':')); }

Outcome Outcome::of(const Report& report) {
  Outcome outcome;
  // To the nanosecond, so that the order of a sum's terms never shows in a diff.
  outcome.costs[Metric::kMakespan] = std::round(report.stats.makespan_us * 1000) / 1000;
  outcome.costs[Metric::kWaits] = report.stats.waits + report.stats.awaits;
  outcome.costs[Metric::kStreams] = report.stats.streams;
  for (const Finding& finding : report.findings) outcome.faults.push_back(fault_text(report.schedule, finding));
  std::ranges::sort(outcome.faults);
  outcome.faults.erase(std::ranges::unique(outcome.faults).begin(), outcome.faults.end());
  if (report.verdict == Verdict::kInconclusive) outcome.undecided = why_undecided(report);
  return outcome;
}

void Outcome::write_fields(JsonWriter& json) const {
  json.field("makespan_us", costs[Metric::kMakespan]);
  json.field("waits", costs[Metric::kWaits]).field("streams", costs[Metric::kStreams]);
  if (!faults.empty()) json.key("faults").list(faults);
  if (undecided) json.field("undecided", *undecided);
}

Outcome Outcome::read(JsonValue object) {
  Outcome outcome;
  outcome.costs[Metric::kMakespan] = object.at("makespan_us").microseconds();
  outcome.costs[Metric::kWaits] = object.at("waits").uint32();
  outcome.costs[Metric::kStreams] = object.at("streams").uint32();
  if (const std::optional<JsonValue> faults = object.find("faults")) {
    for (const JsonValue fault : faults->items()) outcome.faults.emplace_back(fault.string());
    std::ranges::sort(outcome.faults);
  }
  if (const std::optional<JsonValue> why = object.find("undecided")) outcome.undecided = why->string();
  return outcome;
}

std::string fingerprint(std::span<const Graph> graphs) {
  boost::crc_32_type crc;
  for (const Graph& graph : graphs) {
    const std::string text = graph_text(graph) + '\n';
    crc.process_bytes(text.data(), text.size());
  }
  return fmt::format("{:08x}", crc.checksum());
}

std::vector<Graph> Baseline::seeded_graphs() const {
  std::vector<Graph> graphs;
  graphs.reserve(cases);
  for (uint32_t index = 0; index < cases; ++index) {
    const FeatureSet chosen = features.value_or(kDefaultGateFeatures);
    const bool is_plain = index % 4 == 0 && chosen.has(NodeKind::kKernel);
    graphs.push_back(
        case_at(seed, index, {.features = is_plain ? FeatureSet::kernels() : chosen, .max_nodes = max_nodes}).graph);
  }
  return graphs;
}

std::string Baseline::text() const {
  JsonWriter json;
  json.begin_object().field("format", kFormat).field("policy", policy).field("runtime", runtime);
  json.key("settings").begin_object(JsonLayout::kOneLine);
  for (const auto& [name, value] : options.settings) json.field(name, value);
  json.end().field("streams", options.streams);
  write_timing_fields(json.key("timing").begin_object(JsonLayout::kOneLine), options.timing);
  json.end().key("tolerance_percent").begin_object(JsonLayout::kOneLine);
  for (const Metric metric : kMetrics) json.field(to_string(metric), tolerance[metric]);

  json.end().key("graphs").begin_array();
  for (const OwnGraph& graph : own) {
    json.begin_object(JsonLayout::kOneLine).field("path", graph.path).field("fingerprint", graph.fingerprint);
    graph.outcome.write_fields(json);
    json.end();
  }
  json.end().key("seeded").begin_object().field("seed", seed).field("cases", cases).field("max_nodes", max_nodes);
  json.field("kinds", features ? features->text() : std::string(kDefaultKinds))
      .field("fingerprint", seeded_fingerprint);
  json.key("results").begin_array();
  for (size_t index = 0; index < seeded.size(); ++index) {
    seeded[index].write_fields(json.begin_object(JsonLayout::kOneLine).field("case", index));
    json.end();
  }
  json.end().end().end();
  return std::move(json).finish();
}

Baseline Baseline::read(const std::string& path) {
  try {
    const JsonDocument document(Source::read(path));
    Baseline baseline;
    read_header(document.root(), baseline);
    read_seeded(document.root().at("seeded"), baseline);
    for (const JsonValue entry : document.root().at("graphs").items()) {
      baseline.own.push_back({std::string(entry.at("path").string()), std::string(entry.at("fingerprint").string()),
                              Outcome::read(entry)});
    }
    return baseline;
  } catch (const InputError& error) {
    throw InputError(
        fmt::format("{}\nThis is not a whole baseline, and it is left as it is. Restore it, or remove it "
                    "and write a new one with --update.",
                    error.what()));
  }
}

}  // namespace fenceline
