#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/process.h"

namespace fenceline::hip {

struct DebuggedWorker {
  // The bytes of the two programs.
  std::string_view worker;
  std::string_view virtual_gpu;
  // The dynamic loader and its options, if the runtime brings its own.
  std::vector<std::string> loader;
  std::string library;
  Environment environment;
};

// Starts gdb on the user's terminal, with a worker that serves this one request, and returns when they leave it. Throws
// InputError if there is no gdb.
void run_under_gdb(const DebuggedWorker& debugged, std::string_view request);

}  // namespace fenceline::hip
