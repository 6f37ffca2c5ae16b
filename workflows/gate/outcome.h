// What a scheduler did on one graph, as a baseline records it: its costs and its faults.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/json/json.h"
#include "model/finding.h"
#include "proptests/symptom.h"

namespace fenceline {

enum class Metric : uint8_t { kMakespan, kWaits, kStreams, kRecords, kSyncs };
inline constexpr std::array kMetrics = {Metric::kMakespan, Metric::kWaits, Metric::kStreams, Metric::kRecords,
                                        Metric::kSyncs};

// "makespan", "waits" and so on.
std::string_view to_string(Metric metric);

// A number for each metric.
struct Costs {
  std::array<double, kMetrics.size()> values = {};

  static Costs of(const Stats& stats);

  double& operator[](Metric metric) { return values[static_cast<size_t>(metric)]; }
  double operator[](Metric metric) const { return values[static_cast<size_t>(metric)]; }
  bool operator==(const Costs&) const = default;
};

// A finding in terms that hold from one run to the next.
struct Fault {
  Symptom symptom;
  // A node, a pair as in "n0>n6", "certain" for such a deadlock, or nothing.
  std::string place;

  static Fault of(const Schedule& schedule, const Finding& finding);
  // As in "unordered edge: n0>n6".
  std::string text() const;
  bool is_certain_deadlock() const { return symptom.kind == FindingKind::kDeadlock && !place.empty(); }

  auto operator<=>(const Fault&) const = default;
};

std::vector<std::string> texts_of(std::span<const Fault> faults);

struct Outcome {
  Costs costs;
  // Those of plain_schedule(), for the same placement. A baseline keeps only the makespan, which is 0 if it is unknown.
  Costs plain_costs;
  // Sorted, and with the masked ones.
  std::vector<Fault> faults;
  // Why it could not be judged in full. A baseline holds no such outcome.
  std::optional<std::string> undecided;

  static Outcome of(const Report& report, const Timing& timing);

  bool has_schedule() const;
  bool has(FindingKind kind) const;

  // Into and out of an object that may have other keys.
  void write_fields(JsonWriter& json) const;
  static Outcome read(JsonValue object);

  bool operator==(const Outcome&) const = default;
};

void write_costs(JsonWriter& json, std::string_view key, const Costs& costs,
                 std::span<const Metric> metrics = kMetrics);
Costs read_costs(JsonValue object, std::span<const Metric> metrics = kMetrics);

}  // namespace fenceline
