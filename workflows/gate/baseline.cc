#include "workflows/gate/baseline.h"

#include <fmt/format.h>

#include <boost/crc.hpp>
#include <utility>

#include "model/notation.h"

namespace fenceline {
namespace {

constexpr std::string_view kFormat = "fenceline-baseline/2";

// The first format, and the defaults that its files were written with.
namespace format_1 {

constexpr std::string_view kName = "fenceline-baseline/1";
constexpr uint32_t kCases = 500;
constexpr uint32_t kMaxNodes = 100;
constexpr Timing kH100 = {.launch_us = 1.8, .wait_us = 0.2, .signal_us = 1.2, .record_us = 0, .sync_us = 0};
constexpr std::string_view kDefaultKinds = "default";
constexpr FeatureSet kFeatures =
    FeatureSet::all().without(Feature::kDevices).without(NodeKind::kAlloc).without(NodeKind::kFree);

Graph graph_at(const Baseline& baseline, uint32_t index) {
  const bool is_plain = index % 4 == 0 && baseline.features.has(NodeKind::kKernel);
  const FeatureSet features = is_plain ? FeatureSet::kernels() : baseline.features;
  return case_at(baseline.seed, index, {.features = features, .max_nodes = baseline.max_nodes}).graph;
}

}  // namespace format_1

void read_header(JsonValue root, Baseline& baseline) {
  const JsonValue format = root.at("format");
  baseline.is_format_1 = format.string() == format_1::kName;
  if (!baseline.is_format_1 && format.string() != kFormat) {
    format.fail(fmt::format("expected {} or {}", kFormat, format_1::kName));
  }
  baseline.policy = root.at("policy").string();
  baseline.runtime = root.at("runtime").string();
  baseline.options.streams = root.at("streams").uint32();
  if (baseline.options.streams == 0) root.at("streams").fail("expected at least 1");
  baseline.options.limits_streams = baseline.is_format_1 || root.at("limits_streams").boolean();
  baseline.options.timing = timing_from_json(root.at("timing"));
  for (const auto [name, value] : root.at("settings").members())
    baseline.options.settings.emplace(name, value.string());
  const Costs tolerance = read_costs(root.at("tolerance_percent"), baseline.metrics());
  for (const Metric metric : baseline.metrics()) baseline.tolerance[metric] = tolerance[metric];
}

FeatureSet read_features(JsonValue kinds) {
  const std::string_view names = kinds.string();
  try {
    return FeatureSet::parse(names);
  } catch (const InputError& error) {
    kinds.fail(error.what());
  }
}

void read_seeded(JsonValue seeded, Baseline& baseline) {
  baseline.seed = seeded.at("seed").uint64();
  baseline.cases = seeded.at("cases").uint32();
  if (const JsonValue most = seeded.at("max_nodes"); !most.is_null())
    baseline.max_nodes = most.uint32(kMaxGeneratedNodes);
  const JsonValue kinds = seeded.at("kinds");
  baseline.are_features_chosen =
      baseline.is_format_1 ? kinds.string() != format_1::kDefaultKinds : seeded.at("kinds_chosen").boolean();
  baseline.features =
      baseline.is_format_1 && !baseline.are_features_chosen ? format_1::kFeatures : read_features(kinds);
  baseline.sweeps_streams = !baseline.is_format_1 && seeded.at("sweeps_streams").boolean();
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

std::string fingerprint(std::span<const Case> cases) {
  boost::crc_32_type crc;
  for (const Case& each : cases) {
    std::string text = graph_text(each.graph);
    if (each.streams != Case().streams) text += fmt::format(" on {}", each.streams);
    text += each.is_asked_twice ? " twice\n" : "\n";
    crc.process_bytes(text.data(), text.size());
  }
  return fmt::format("{:08x}", crc.checksum());
}

std::vector<Case> Baseline::seeded_cases() const {
  const GeneratorOptions drawing{.features = features,
                                 .max_nodes = max_nodes,
                                 .streams = sweeps_streams ? std::nullopt : std::optional(Case().streams)};
  std::vector<Case> drawn;
  drawn.reserve(cases);
  for (uint32_t index = 0; index < cases; ++index) {
    drawn.push_back(is_format_1 ? Case{format_1::graph_at(*this, index)} : case_of_run(seed, index, drawing));
  }
  return drawn;
}

Baseline Baseline::widened() const {
  Baseline wide = *this;
  if (!std::exchange(wide.is_format_1, false)) return wide;
  if (cases == format_1::kCases) wide.cases = kDefaultCases;
  if (max_nodes == format_1::kMaxNodes) wide.max_nodes.reset();
  if (options.timing == format_1::kH100) wide.options.timing = Timing::h100();
  wide.sweeps_streams = options.streams == Case().streams;
  return wide;
}

std::string Baseline::text() const {
  JsonWriter json;
  json.begin_object().field("format", kFormat).field("policy", policy).field("runtime", runtime);
  json.key("settings").begin_object(JsonLayout::kOneLine);
  for (const auto& [name, value] : options.settings) json.field(name, value);
  json.end().field("streams", options.streams).field("limits_streams", options.limits_streams);
  write_timing_fields(json.key("timing").begin_object(JsonLayout::kOneLine), options.timing);
  write_costs(json.end(), "tolerance_percent", tolerance);
  json.key("graphs").begin_array();
  for (const OwnGraph& graph : own) {
    json.begin_object(JsonLayout::kOneLine).field("path", graph.path).field("fingerprint", graph.fingerprint);
    graph.outcome.write_fields(json);
    json.end();
  }
  json.end().key("seeded").begin_object().field("seed", seed).field("cases", cases).key("max_nodes");
  max_nodes ? json.value(*max_nodes) : json.null();
  json.field("kinds", features.text()).field("kinds_chosen", are_features_chosen);
  json.field("sweeps_streams", sweeps_streams).field("fingerprint", seeded_fingerprint).key("results").begin_array();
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
