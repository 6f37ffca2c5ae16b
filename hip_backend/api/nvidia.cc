// Fills the table from HIP's NVIDIA platform, which is inline wrappers around CUDA.
#include "base/error.h"
#include "hip_backend/api/api.h"

extern "C" const char fenceline_stamp_kernel_text[], fenceline_stamp_kernel_text_end[];

namespace fenceline::hip {
namespace {

// These hide HIP's own, where it has none or where its own will not do.

// HIP's takes only a kernel that nvcc compiled in, not a module's function.
hipError_t hipGraphAddKernelNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after, size_t count,
                                 const hipKernelNodeParams* kernel) {
  const CUDA_KERNEL_NODE_PARAMS parameters = {static_cast<CUfunction>(kernel->func),
                                              kernel->gridDim.x,
                                              kernel->gridDim.y,
                                              kernel->gridDim.z,
                                              kernel->blockDim.x,
                                              kernel->blockDim.y,
                                              kernel->blockDim.z,
                                              kernel->sharedMemBytes,
                                              kernel->kernelParams};
  return hipCUResultTohipError(cuGraphAddKernelNode(node, graph, after, count, &parameters));
}

// CUDA has no any-order launch. An ordinary one is among the behaviours that it allows.
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t x, uint32_t y, uint32_t z, uint32_t block_x,
                                    uint32_t block_y, uint32_t block_z, size_t shared_bytes, hipStream_t stream,
                                    void** arguments, void** extra, hipEvent_t, hipEvent_t, uint32_t) {
  return hipModuleLaunchKernel(function, x / block_x, y / block_y, z / block_z, block_x, block_y, block_z, shared_bytes,
                               stream, arguments, extra);
}

#define FENCELINE_FROM_CUDA(name) \
  const auto hip##name = [](auto... arguments) { return hipCUDAErrorTohipError(cuda##name(arguments...)); };
FENCELINE_FROM_CUDA(LaunchHostFunc)
FENCELINE_FROM_CUDA(GraphAddMemAllocNode)
FENCELINE_FROM_CUDA(GraphAddMemFreeNode)
FENCELINE_FROM_CUDA(GraphNodeSetEnabled)

void check_compiler(hiprtcResult result) {
  if (result != HIPRTC_SUCCESS)
    throw Undecided("NVRTC cannot compile a kernel for this GPU: error " + std::to_string(result));
}

}  // namespace

// The parentheses keep argument-dependent lookup from finding what is hidden above.
#define FENCELINE_BIND(name, ...) api.name = [](auto... arguments) { return (name)(arguments...); };

void load_runtime(const std::string&){FENCELINE_HIP_FUNCTIONS(FENCELINE_BIND) FENCELINE_BIND(hipGetErrorName)}

std::string stamp_kernel_module() {
  const std::string source(fenceline_stamp_kernel_text, fenceline_stamp_kernel_text_end);
  hiprtcProgram program = nullptr;
  size_t bytes = 0;
  check_compiler(hiprtcCreateProgram(&program, source.c_str(), "stamp_kernel.hip", 0, nullptr, nullptr));
  check_compiler(hiprtcCompileProgram(program, 0, nullptr));
  check_compiler(hiprtcGetCodeSize(program, &bytes));
  std::string code(bytes, '\0');
  check_compiler(hiprtcGetCode(program, code.data()));
  return code;
}

double device_ticks_per_us() { return 1000; }

}  // namespace fenceline::hip
