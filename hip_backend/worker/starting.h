// Getting a runtime to start on the virtual GPU, whichever build it is, and saying why if it does not.
#pragma once

#include <span>
#include <string>

#include "hip_backend/api/api.h"
#include "hip_backend/virtual_gpu/control.h"

namespace fenceline::hip {

// As load_runtime(), with each HSA call that `gpu` has never heard of defined first. `gpu` is null on real hardware.
void load_any_build(const std::string& library, virtual_gpu::Control* gpu);

// The code object of kernels.cl for the virtual GPU's architecture.
std::string virtual_kernel_module();

std::string why_it_does_not_start(const HipError& error, virtual_gpu::Control& gpu);

// As in "a and b, which the virtual GPU lacks".
std::string lacking_text(std::span<const std::string> names);

}  // namespace fenceline::hip
