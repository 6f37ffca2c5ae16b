// Graphs, schedules and timing constants as JSON. docs/files.md gives the format.
//
// What a writer gives, its reader takes back unchanged. A reader refuses what it does not understand if passing over it
// could hide a fault, as a misspelt "any_order" would. Readers throw InputError, with the place and the cause.
#pragma once

#include <string>

#include "formats/document.h"
#include "formats/json/reader.h"
#include "formats/json/writer.h"
#include "model/policy.h"
#include "model/timing/timing.h"

namespace fenceline {

inline constexpr std::string_view kGraphFormat = "fenceline-graph/1";
inline constexpr std::string_view kScheduleFormat = "fenceline-schedule/1";

// A graph, with or without ops. An unknown key gives a doubt if its value has parts, and otherwise a warning.
Document document_from_json(JsonValue object);
inline Graph graph_from_json(JsonValue object) { return document_from_json(object).graph(); }
// A policy's answer: {"launch_stream": 0, "ops": [...]}, for a graph that is known. Any unknown key gives a doubt.
Plan plan_from_json(JsonValue object, const Graph& graph);

// Whole documents, ending in a newline.
std::string to_json(const Graph& graph, JsonLayout layout = JsonLayout::kLines);
std::string to_json(const Schedule& schedule, JsonLayout layout = JsonLayout::kLines);
// Its graph or its schedule, with its doubts under "inconclusive".
std::string to_json(const Document& document);
// The same as one value of a larger document.
void write_json(JsonWriter& json, const Graph& graph);
void write_json(JsonWriter& json, const Schedule& schedule);
// The keys alone, into an object that the caller has begun and may add to: "nodes" and "edges"; and all those of a
// schedule.
void write_graph_fields(JsonWriter& json, const Graph& graph);
void write_ops_fields(JsonWriter& json, const Schedule& schedule);

// {"launch_us": 1.8, "wait_us": 0.2, "signal_us": 1.2}. Of these three, one that is left out keeps its h100 value.
// "record_us" and "sync_us" are 0 unless they are given.
Timing timing_from_json(JsonValue object);
// "h100", "ideal" or the path of such a file.
Timing read_timing(const std::string& name_or_path);
std::string to_json(const Timing& timing);
void write_timing_fields(JsonWriter& json, const Timing& timing);

}  // namespace fenceline
