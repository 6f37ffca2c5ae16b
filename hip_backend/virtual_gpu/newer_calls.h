// Defines, at run time, HSA calls that are newer than the virtual GPU.
//
// A runtime imports each call that it could ever make, and the dynamic loader refuses it if one is undefined. Few of
// them have to do with scheduling, so a new one should matter only if it is called.
#pragma once

#include <string>

namespace fenceline::virtual_gpu {

// From now on the name resolves to a function that fails and is noted as lacking. Returns false if it was defined here
// before, or cannot be.
bool define_newer_call(const std::string& name);

}  // namespace fenceline::virtual_gpu
