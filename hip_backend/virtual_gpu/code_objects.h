#pragma once

#include <cstdint>
#include <string>

namespace fenceline::virtual_gpu {

struct Kernel {
  std::string name;
  uint32_t argument_bytes;
};

// Takes a dispatch packet's kernel_object. Null if no loaded kernel has it. Needs the lock.
const Kernel* kernel_at(uint64_t descriptor);

}  // namespace fenceline::virtual_gpu
