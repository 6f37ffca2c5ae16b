// A document in any of the forms that `fenceline convert` writes.
#pragma once

#include <array>
#include <string>

#include "formats/document.h"
#include "model/timing/timing.h"

namespace fenceline {

inline constexpr std::array<std::string_view, 5> kForms = {"json", "dot", "perfetto", "promela", "hip"};

// Throws InputError for any other form, and for perfetto and promela if the document has no ops.
std::string convert(const Document& document, std::string_view form, const Timing& timing = {});

}  // namespace fenceline
