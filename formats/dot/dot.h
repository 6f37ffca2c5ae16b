// Graphs as Graphviz DOT. docs/files.md gives the attributes, and the dumps that are recognised.
#pragma once

#include <string>

#include "base/file.h"
#include "formats/document.h"

namespace fenceline {

// Throws InputError, with the place and the cause.
Document document_from_dot(const Source& source);

// Reads back as the same graph.
std::string to_dot(const Graph& graph);
// The graph again, its nodes coloured by stream and its waits drawn as dashed arrows, which the reader passes over.
// Document::doubts go into the graph attribute `inconclusive`.
std::string to_dot(const Schedule& schedule, std::span<const std::string> doubts = {});

}  // namespace fenceline
