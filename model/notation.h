// A terse notation for small graphs and schedules, for tests and for messages.
#pragma once

#include <string>
#include <string_view>

#include "model/finding.h"

namespace fenceline {

// Words are nodes and edges, as in "A B:host=2.5 A>B>C". A node is made where it is first named, and may be followed by
// ":KIND" or ":disabled", "=COST", "@DEVICE", "?BUFFER" (reads) and "!BUFFER" (writes). "G{a>b}" is a child node.
Graph graph_of(std::string_view text);

// The same notation back, on one line, as in "n0 n1:host=2 n2{a b a>b} n0>n1". Labels are left out.
std::string graph_text(const Graph& graph);

// Ops in submission order, as in "0: run A; record a; 1: wait a; run B; any C; fence system; acquire device; sync".
// "N:" names the stream of the ops that follow, and "any" is an any-order run. The launch stream is 0.
Schedule schedule_of(const Graph& graph, std::string_view text);

// The same notation back, for the ops.
std::string ops_text(const Schedule& schedule);

// As in "unordered A>B, missing C, deadlock certain", sorted; or "ok".
std::string findings_text(const Schedule& schedule, std::span<const Finding> findings);
inline std::string findings_text(const Report& report) { return findings_text(report.subject(), report.findings); }

}  // namespace fenceline
