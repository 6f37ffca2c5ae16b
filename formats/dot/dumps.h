// The DOT that runtimes write about their own graphs.
#pragma once

#include "formats/dot/outline.h"

namespace fenceline::dot {

// Mends the ways in which those writers break DOT's syntax, and makes every line end in a plain newline.
Source mended(const Source& source);

// If the text is a HIP, CUDA, SYCL or Taskflow dump, takes its kinds, names, child graphs and order.
void read_dump(Parsed& parsed, Outline& outline);

}  // namespace fenceline::dot
