// A report for programs. docs/files.md lists its keys.
#pragma once

#include <string>

#include "formats/json/writer.h"
#include "model/finding.h"

namespace fenceline {

// {"verdict": ..., "findings": [...], "stats": {...}, "redundant_waits": [...], "notes": [...]}
std::string report_json(const Report& report);

// These write one value of a larger document: the array of findings, and the object of stats.
void write_findings(JsonWriter& json, const Report& report);
void write_stats(JsonWriter& json, const Stats& stats);

}  // namespace fenceline
