// What the dynamic loader needs to know of a runtime.
#pragma once

#include "base/process.h"
#include "hip_backend/runtimes/runtimes.h"

namespace fenceline {

// What goes before the name of a program that is to load the runtime. Empty if the system's own loader will do.
std::vector<std::string> loader_command(const Runtime& runtime);

// The path of AddressSanitizer's library, if the runtime was built with that.
std::optional<std::string> address_sanitizer_of(const Runtime& runtime, Environment environment);

}  // namespace fenceline
