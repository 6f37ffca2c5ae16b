// A quick pass over the words of a DOT text, for what libcgraph cannot do: refuse a text before parsing it costs too
// much, and say where a node or an attribute was written.
#pragma once

#include <string_view>
#include <vector>

#include "base/file.h"

namespace fenceline::dot {

// Throws InputError past one of the limits of formats/limits.h, or at a string or comment that does not end.
void check_limits(const Source& source);

// The names that have a statement of their own with attributes, in order.
std::vector<std::string_view> declared_names(const Source& source);

// These give offsets into the text, and 0 if they find nothing.
size_t find_node(const Source& source, std::string_view name);
// The value that the node is given, in a statement of its own or as a default.
size_t find_attribute(const Source& source, std::string_view node, std::string_view attribute);
size_t find_edge(const Source& source, std::string_view from, std::string_view to);

}  // namespace fenceline::dot
