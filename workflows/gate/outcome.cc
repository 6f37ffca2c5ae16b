#include "workflows/gate/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "model/timing/plain_schedule.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

// So that the order of a sum's terms never shows in a diff.
double to_the_nanosecond(double microseconds) { return std::round(microseconds * 1000) / 1000; }

// A sum of costs may be far past the limit of any one.
double read_cost(JsonValue value) {
  if (value.number() < 0) value.fail("expected a number that is not negative");
  return value.number();
}

Fault read_fault(JsonValue value) {
  const std::string_view text = value.string();
  const size_t colon = text.find(": ");
  const std::optional<Symptom> symptom = Symptom::named(text.substr(0, colon));
  if (!symptom) value.fail("unknown kind of fault");
  return {*symptom, std::string(colon == std::string_view::npos ? "" : text.substr(colon + 2))};
}

Costs plain_costs_of(const Report& report, const Timing& timing) {
  const Schedule plain = plain_schedule(report.schedule, timing);
  Costs costs;
  costs[Metric::kMakespan] = to_the_nanosecond(timeline(plain, timing).makespan_us);
  costs[Metric::kWaits] = std::ranges::count(plain.ops, OpKind::kWait, &Op::kind);
  costs[Metric::kRecords] = std::ranges::count(plain.ops, OpKind::kRecord, &Op::kind);
  costs[Metric::kStreams] = report.stats.streams;
  return costs;
}

void add_faults_and_doubts(const Report& report, Outcome& outcome) {
  for (const Finding& finding : report.findings) outcome.faults.push_back(Fault::of(report.subject(), finding));
  if (!report.doubts.empty() && !outcome.undecided) outcome.undecided = why_undecided(report);
  for (const Report& masked : report.masked) add_faults_and_doubts(masked, outcome);
}

}  // namespace

std::string_view to_string(Metric metric) {
  constexpr std::array kNames = {"makespan", "waits", "streams", "records", "syncs"};
  return kNames[static_cast<size_t>(metric)];
}

Costs Costs::of(const Stats& stats) {
  Costs costs;
  costs[Metric::kMakespan] = to_the_nanosecond(stats.makespan_us);
  costs[Metric::kWaits] = stats.waits + stats.awaits;
  costs[Metric::kStreams] = stats.streams;
  costs[Metric::kRecords] = stats.records;
  costs[Metric::kSyncs] = stats.syncs;
  return costs;
}

Fault Fault::of(const Schedule& schedule, const Finding& finding) {
  Fault fault{Symptom::of(finding)};
  if (finding.node != kNoNode) fault.place = schedule.node_name(finding.node);
  if (finding.before != kNoNode && finding.after != kNoNode) {
    fault.place = fmt::format("{}>{}", schedule.node_name(finding.before), schedule.node_name(finding.after));
  }
  if (finding.certain) fault.place = "certain";
  return fault;
}

std::string Fault::text() const { return place.empty() ? symptom.text() : symptom.text() + ": " + place; }

std::vector<std::string> texts_of(std::span<const Fault> faults) {
  return faults | std::views::transform(&Fault::text) | std::ranges::to<std::vector>();
}

Outcome Outcome::of(const Report& report, const Timing& timing) {
  Outcome outcome{.costs = Costs::of(report.stats)};
  add_faults_and_doubts(report, outcome);
  std::ranges::sort(outcome.faults);
  outcome.faults.erase(std::ranges::unique(outcome.faults).begin(), outcome.faults.end());
  if (!report.schedule.ops.empty()) outcome.plain_costs = plain_costs_of(report, timing);
  return outcome;
}

bool Outcome::has_schedule() const {
  return std::ranges::none_of(faults, &Symptom::leaves_no_schedule, &Fault::symptom);
}

bool Outcome::has(FindingKind kind) const {
  return std::ranges::any_of(faults, [&](const Fault& fault) { return fault.symptom.kind == kind; });
}

void Outcome::write_fields(JsonWriter& json) const {
  json.field("makespan_us", costs[Metric::kMakespan]).field("plain_us", plain_costs[Metric::kMakespan]);
  for (const Metric metric : {Metric::kWaits, Metric::kStreams, Metric::kRecords})
    json.field(to_string(metric), costs[metric]);
  if (costs[Metric::kSyncs] > 0) json.field("syncs", costs[Metric::kSyncs]);
  if (!faults.empty()) json.key("faults").list(texts_of(faults));
  if (undecided) json.field("undecided", *undecided);
}

Outcome Outcome::read(JsonValue object) {
  Outcome outcome;
  outcome.costs[Metric::kMakespan] = read_cost(object.at("makespan_us"));
  outcome.plain_costs[Metric::kMakespan] = object.find("plain_us").transform(read_cost).value_or(0);
  for (const Metric metric : {Metric::kWaits, Metric::kStreams})
    outcome.costs[metric] = object.at(to_string(metric)).uint32();
  for (const Metric metric : {Metric::kRecords, Metric::kSyncs}) {
    if (const std::optional<JsonValue> count = object.find(to_string(metric))) outcome.costs[metric] = count->uint32();
  }
  if (const std::optional<JsonValue> faults = object.find("faults")) {
    for (const JsonValue fault : faults->items()) outcome.faults.push_back(read_fault(fault));
    std::ranges::sort(outcome.faults);
  }
  if (const std::optional<JsonValue> why = object.find("undecided")) outcome.undecided = why->string();
  return outcome;
}

void write_costs(JsonWriter& json, std::string_view key, const Costs& costs, std::span<const Metric> metrics) {
  json.key(key).begin_object(JsonLayout::kOneLine);
  for (const Metric metric : metrics) json.field(to_string(metric), costs[metric]);
  json.end();
}

Costs read_costs(JsonValue object, std::span<const Metric> metrics) {
  Costs costs;
  for (const Metric metric : metrics) costs[metric] = read_cost(object.at(to_string(metric)));
  return costs;
}

}  // namespace fenceline
