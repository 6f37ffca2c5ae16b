#include "proptests/symptom.h"

#include <algorithm>
#include <array>
#include <map>

namespace fenceline {
namespace {

using Aspect = Symptom::Aspect;

constexpr std::array kAspectWords = {"",         " edge",    " buffer", " entry",    " exit",
                                     " acquire", " streams", " order",  " placement"};

Aspect aspect_of(const Finding& finding) {
  if (finding.lacks_only_acquire) return Aspect::kAcquire;
  if (finding.kind == FindingKind::kMisplaced && finding.node == kNoNode) return Aspect::kStreams;
  if (finding.kind == FindingKind::kMismatch) {
    if (finding.before != kNoNode) return Aspect::kOrder;
    return finding.node != kNoNode ? Aspect::kPlacement : Aspect::kNone;
  }
  constexpr std::array kByReason = {Aspect::kNone, Aspect::kEdge, Aspect::kBuffer, Aspect::kEntry, Aspect::kExit};
  return kByReason[static_cast<size_t>(finding.owed_by)];
}

std::map<std::string, Symptom, std::less<>> all_by_name() {
  std::map<std::string, Symptom, std::less<>> all;
  for (int kind = 0; kind <= static_cast<int>(FindingKind::kMismatch); ++kind) {
    for (size_t aspect = 0; aspect < kAspectWords.size(); ++aspect) {
      for (const bool needs_relaunch : {false, true}) {
        const Symptom symptom{needs_relaunch, static_cast<FindingKind>(kind), static_cast<Aspect>(aspect)};
        if (symptom.kind != FindingKind::kRelaunch) all.emplace(symptom.text(), symptom);
      }
    }
  }
  return all;
}

}  // namespace

Symptom Symptom::of(const Finding& finding) {
  const bool needs_relaunch = finding.kind == FindingKind::kRelaunch;
  return {needs_relaunch, needs_relaunch ? finding.relaunch_kind : finding.kind, aspect_of(finding)};
}

std::optional<Symptom> Symptom::named(std::string_view text) {
  static const auto by_name = all_by_name();
  const auto found = by_name.find(text);
  return found == by_name.end() ? std::nullopt : std::optional(found->second);
}

std::string Symptom::text() const {
  return std::string(needs_relaunch ? "relaunch " : "").append(to_string(kind)) +
         kAspectWords[static_cast<size_t>(aspect)];
}

bool Symptom::leaves_no_schedule() const {
  return kind == FindingKind::kCrash || kind == FindingKind::kTimeout || kind == FindingKind::kRejected;
}

std::vector<Symptom> symptoms_of(const Report& report) {
  std::vector<Symptom> symptoms;
  for (const Finding& finding : report.findings) {
    if (const Symptom symptom = Symptom::of(finding); !std::ranges::contains(symptoms, symptom))
      symptoms.push_back(symptom);
  }
  std::ranges::sort(symptoms);
  return symptoms;
}

std::string why_undecided(const Report& report) {
  std::string why;
  for (const std::string& doubt : report.doubts) why += (why.empty() ? "" : "; ") + doubt;
  return why;
}

bool shows(const Report& report, Symptom symptom) {
  return std::ranges::contains(report.findings, symptom, Symptom::of);
}

}  // namespace fenceline
