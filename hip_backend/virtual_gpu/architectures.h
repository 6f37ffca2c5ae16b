// The GPUs that the virtual one can pass for. A runtime chooses packets by the architecture: it records events with
// barrier-value packets on the first two, and with plain barriers on the third.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace fenceline::virtual_gpu {

struct Architecture {
  std::string_view name;
  // What follows the name in that of its instruction set.
  std::string_view features;
  uint32_t wavefront_size;
};

// The first is the default.
inline constexpr std::array<Architecture, 3> kArchitectures = {
    {{"gfx90a", ":sramecc+:xnack-", 64}, {"gfx942", ":sramecc+:xnack-", 64}, {"gfx1100", "", 32}}};

// The variable of the runtime's process that names one.
inline constexpr const char* kArchitectureVariable = "FENCELINE_DEVICE";

}  // namespace fenceline::virtual_gpu
