// PyTorch profiler traces, as schedules with measured costs.
//
// A trace shows what ran where, and which record each wait was for. It does not show what the program needed, so the
// graph is the order that the streams, waits and host syncs gave. Where the trace leaves part of that order out, the
// document has doubts.
#pragma once

#include "formats/document.h"
#include "formats/json/reader.h"

namespace fenceline {

// Takes the "traceEvents" array.
Document document_from_torch_trace(JsonValue events);

}  // namespace fenceline
