// A symptom is what is left of a finding without its nodes: "unordered entry", "relaunch unordered edge", "crash".
// Shrinking keeps it, so a rare fault cannot slip into a common one on the way down.
#pragma once

#include <string>
#include <vector>

#include "model/finding.h"

namespace fenceline {

std::string symptom_of(const Finding& finding);

// Sorted, without repeats.
std::vector<std::string> symptoms_of(const Report& report);

// Of an inconclusive report: its notes, as one line.
std::string why_undecided(const Report& report);

bool shows(const Report& report, std::string_view symptom);

}  // namespace fenceline
