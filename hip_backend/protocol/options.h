// Which HIP runtime to start, on what, and how.
#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>

namespace fenceline {

enum class HipDevice : uint8_t {
  kVirtual,
  kGpu,
  // The code path of a real AMD GPU with the virtual one standing in, to test that path without hardware.
  kStandIn,
};

struct HipOptions {
  // As for find_runtime(). With kGpu, empty means installed_runtime().
  std::string runtime;
  HipDevice device = HipDevice::kVirtual;
  // What the virtual GPU passes for, as in "gfx942". Empty: gfx90a.
  std::string architecture;
  // For one graph.
  std::chrono::milliseconds timeout = std::chrono::seconds(30);
  // See Patience, in process.h.
  bool hurries_after_a_hang = false;
  // Environment variables for the runtime, from its first start on. It inherits next to none of ours.
  std::map<std::string, std::string> settings;
  // On the virtual GPU, each list of calls first runs under gdb, on the user's terminal.
  bool is_under_gdb = false;
};

}  // namespace fenceline
