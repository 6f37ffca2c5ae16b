#include "proptests/symptom.h"

#include <algorithm>
#include <array>

namespace fenceline {

std::string symptom_of(const Finding& finding) {
  constexpr std::array kDebts = {"", " edge", " buffer", " entry", " exit"};
  std::string symptom(to_string(finding.kind));
  if (finding.kind == FindingKind::kRelaunch) symptom.append(" ").append(to_string(finding.relaunch_kind));
  if (finding.kind != FindingKind::kMismatch) return symptom + kDebts[static_cast<size_t>(finding.debt)];
  if (finding.before != kNoNode) return symptom + " order";
  return finding.node != kNoNode ? symptom + " placement" : symptom;
}

std::vector<std::string> symptoms_of(const Report& report) {
  std::vector<std::string> symptoms;
  for (const Finding& finding : report.findings) {
    std::string symptom = symptom_of(finding);
    if (!std::ranges::contains(symptoms, symptom)) symptoms.push_back(std::move(symptom));
  }
  std::ranges::sort(symptoms);
  return symptoms;
}

std::string why_undecided(const Report& report) {
  std::string why;
  for (const std::string& note : report.notes) why += (why.empty() ? "" : "; ") + note;
  return why;
}

bool shows(const Report& report, std::string_view symptom) {
  return std::ranges::any_of(report.findings, [&](const Finding& finding) { return symptom_of(finding) == symptom; });
}

}  // namespace fenceline
