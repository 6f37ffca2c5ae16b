// A shrunk graph and what went wrong on it, as fuzz and gate both show it.
#pragma once

#include <string>

#include "model/finding.h"
#include "proptests/generators.h"
#include "report/table.h"

namespace fenceline {

// Indented lines: the graph, its schedule, the first finding in full and the others by name.
std::string example_text(const Case& example, const Report& report);

// A large graph is better read from a file, and `check` asks only once.
bool fits_in_a_command(const Case& example);

// A shell command that judges the graph again. `options` are those of `fenceline check`.
std::string check_command(const Case& example, std::string_view options);

Tone tone_of(Verdict verdict);

}  // namespace fenceline
