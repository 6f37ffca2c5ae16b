// A symptom is what is left of a finding without its nodes: "unordered entry", "relaunch unordered edge", "crash".
// Shrinking keeps it, so a rare fault cannot slip into a common one on the way down.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/finding.h"

namespace fenceline {

struct Symptom {
  // What tells findings of one kind apart.
  enum class Aspect : uint8_t { kNone, kEdge, kBuffer, kEntry, kExit, kAcquire, kStreams, kOrder, kPlacement };

  bool needs_relaunch = false;
  // Never kRelaunch.
  FindingKind kind = FindingKind::kUnordered;
  Aspect aspect = Aspect::kNone;

  static Symptom of(const Finding& finding);
  // For the files that store text().
  static std::optional<Symptom> named(std::string_view text);
  std::string text() const;

  // A crash, a time-out or a refusal.
  bool leaves_no_schedule() const;

  auto operator<=>(const Symptom&) const = default;
};

// Sorted, without repeats.
std::vector<Symptom> symptoms_of(const Report& report);

// Its doubts, as one line.
std::string why_undecided(const Report& report);

bool shows(const Report& report, Symptom symptom);

}  // namespace fenceline
