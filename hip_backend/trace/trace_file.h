// Traces as JSON, `fenceline-trace/1`, with a line for each entry; and as text for people.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/file.h"
#include "hip_backend/trace/trace.h"

namespace fenceline::hip {

std::string to_json(std::span<const Trace> traces);

// Gives back what to_json() was given. Throws InputError.
std::vector<Trace> read_traces(Source source);

// As in "#3 barrier queue 1 header 0x103 after #2". `roles` are added to the lines of the entries that have one.
std::string trace_text(const Trace& trace, std::span<const std::string> roles = {});

}  // namespace fenceline::hip
