// A report for a terminal. Each text ends in a newline, and stays short however much was found.
#pragma once

#include <string>

#include "model/finding.h"

namespace fenceline {

// The verdict, the findings, the notes, the cost and the redundant waits.
std::string report_text(const Report& report);

// The counts in one line and, if the schedule can finish, the times in another.
std::string stats_text(const Stats& stats);

// The findings alone: up to `explained` in full, one of each kind first, then some in a line each, then a count.
std::string findings_explained(const Report& report, size_t explained = 3);

// One of the report's findings in full, and in one line with no newline.
std::string finding_text(const Report& report, const Finding& finding);
std::string finding_line(const Report& report, const Finding& finding);

}  // namespace fenceline
