// Finds places in JSON text, for error messages. simdjson says that a text is wrong but not where, and its values do
// not remember where they stood.
#pragma once

#include "base/file.h"

namespace fenceline {

// Throws InputError at the first thing that is not JSON, if there is one.
void refuse_bad_json(const Source& source);

// Where a value starts. Values count from 0 in the order in which they open; keys do not count.
size_t offset_of_json_value(const Source& source, size_t ordinal);

}  // namespace fenceline
