#include "workflows/fuzz/coverage.h"

#include <fmt/format.h>

#include <algorithm>

namespace fenceline {
namespace {

struct Counter {
  std::string_view name;
  uint64_t Coverage::* field;
};

constexpr std::array<Counter, 7> kTotals = {{
    {"cases", &Coverage::cases},
    {"multi_stream_cases", &Coverage::multi_stream_cases},
    {"nodes", &Coverage::nodes},
    {"edges", &Coverage::edges},
    {"cross_stream_edges", &Coverage::cross_stream_edges},
    {"waits", &Coverage::waits},
    {"packets", &Coverage::packets},
}};

constexpr std::array<Counter, 4> kPeaks = {{
    {"most_nodes", &Coverage::most_nodes},
    {"most_out_edges", &Coverage::most_out_edges},
    {"most_in_edges", &Coverage::most_in_edges},
    {"most_streams", &Coverage::most_streams},
}};

void raise_to(uint64_t& peak, uint64_t value) { peak = std::max(peak, value); }

// The checker counts these only when it measures, which costs a property run more than the verdict does.
uint64_t count_cross_stream_edges(const Schedule& schedule) {
  const Graph& flat = schedule.graph.flat();
  std::vector<const Op*> run_of(flat.size());
  for (const Op& op : schedule.ops) {
    if (op.kind == OpKind::kRun) run_of[op.target] = &op;
  }
  uint64_t count = 0;
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (run_of[node] == nullptr) continue;
    for (const NodeId next : flat.successors(node))
      count += run_of[next] && run_of[next]->stream != run_of[node]->stream;
  }
  return count;
}

template <class Enum>
void write_counts(JsonWriter& json, std::string_view key, std::span<const uint64_t> counts) {
  json.key(key).begin_object(JsonLayout::kOneLine);
  for (size_t index = 0; index < counts.size(); ++index) json.field(to_string(static_cast<Enum>(index)), counts[index]);
  json.end();
}

template <class Enum>
void read_counts(JsonValue object, std::span<uint64_t> counts) {
  for (size_t index = 0; index < counts.size(); ++index) {
    counts[index] = object.at(to_string(static_cast<Enum>(index))).uint64();
  }
}

}  // namespace

void Coverage::add(const Case& tried, FeatureSet used, const Report& report) {
  const Graph& graph = tried.graph;
  ++cases;
  // A second device takes a second stream from any policy.
  multi_stream_cases += report.stats.streams > (used.has(Feature::kDevices) ? 2 : 1);
  nodes += graph.size();
  edges += graph.distinct_edge_count();
  cross_stream_edges += count_cross_stream_edges(report.schedule);
  waits += report.stats.waits + report.stats.awaits;
  packets += report.stats.packets;
  raise_to(most_nodes, graph.size());
  raise_to(most_streams, report.stats.streams);
  for (NodeId node = 0; node < graph.size(); ++node) {
    raise_to(most_out_edges, graph.successors(node).size());
    raise_to(most_in_edges, graph.predecessors(node).size());
  }
  if (tried.family) ++families[static_cast<size_t>(*tried.family)];
  for (int feature = 0; feature < kFeatureCount; ++feature)
    features[feature] += used.has(static_cast<Feature>(feature));
}

void Coverage::merge(const Coverage& other) {
  for (const Counter& total : kTotals) this->*total.field += other.*total.field;
  for (const Counter& peak : kPeaks) raise_to(this->*peak.field, other.*peak.field);
  std::ranges::transform(families, other.families, families.begin(), std::plus());
  std::ranges::transform(features, other.features, features.begin(), std::plus());
}

std::vector<std::string> Coverage::weaknesses() const {
  constexpr uint64_t kFewCases = 100;
  constexpr uint64_t kRareOneIn = 20;
  if (cases == 0) return {"no case was run"};
  std::vector<std::string> reasons;
  if (multi_stream_cases == 0) {
    reasons.emplace_back("the policy put everything on one stream, so no marker was tested");
  } else if (multi_stream_cases * kRareOneIn < cases) {
    reasons.push_back(
        fmt::format("the policy kept to one stream in all but {} of {} cases", multi_stream_cases, cases));
  } else if (cross_stream_edges == 0) {
    reasons.emplace_back("no edge ran from one stream to another");
  }
  if (cases < kFewCases) reasons.push_back(fmt::format("only {} of the usual 2000 cases ran", cases));
  return reasons;
}

void Coverage::write(JsonWriter& json) const {
  json.begin_object();
  for (const Counter& total : kTotals) json.field(total.name, this->*total.field);
  for (const Counter& peak : kPeaks) json.field(peak.name, this->*peak.field);
  write_counts<Family>(json, "shapes", families);
  write_counts<Feature>(json, "kinds", features);
  json.end();
}

Coverage Coverage::read(JsonValue object) {
  Coverage coverage;
  for (const Counter& total : kTotals) coverage.*total.field = object.at(total.name).uint64();
  for (const Counter& peak : kPeaks) coverage.*peak.field = object.at(peak.name).uint64();
  read_counts<Family>(object.at("shapes"), coverage.families);
  read_counts<Feature>(object.at("kinds"), coverage.features);
  return coverage;
}

}  // namespace fenceline
