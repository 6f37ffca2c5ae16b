// The parts of a standalone HIP program that are the same for every graph.
#pragma once

#include <string_view>

namespace fenceline::hip_program {

inline constexpr std::string_view kOpening = R"text(//
// Build it in one of these ways, and run ./repro:
//     ROCm:           hipcc repro.cpp -o repro -lhiprtc
//     ROCm, with GCC: g++ repro.cpp -o repro -I/opt/rocm/include -L/opt/rocm/lib -lamdhip64 -lhiprtc
//     CUDA 13:        nvcc repro.cpp -o repro -lcuda -lnvrtc
//
// In each round one node is slow: a single thread that spins for some tens of milliseconds. Every node marks that it
// has run, and the slow one copies those marks just before it ends. None of the nodes that depend on it may be marked.
// Exit status: 0 nothing went wrong, 1 a fault was seen, 2 a HIP call failed, 3 the device executed no kernel code.

// These come first, since some releases of HIP define __noinline__ away, which breaks GCC's own headers.
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#ifndef __NVCC__
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>
)text";

// Its declaration, for a program with any-order runs.
inline constexpr std::string_view kAnyOrderLaunch = R"text(// From <hip/hip_ext.h>, which only hipcc can compile.
extern "C" hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t,
                                               size_t, hipStream_t, void**, void**, hipEvent_t, hipEvent_t, uint32_t);
)text";

// What each HIP name that we write is on CUDA, so that a program needs no HIP there. Any name that is not listed has
// `cuda` for `hip`, or `nvrtc` for `hiprtc`. Modules and stream memory operations are only in CUDA's driver API.
struct CudaName {
  std::string_view hip;
  std::string_view parameters;
  std::string_view cuda;
};

inline constexpr CudaName kCudaNames[] = {
    // CUDA has no any-order launch. An ordinary one is among the behaviours that it allows.
    {"hipExtAnyOrderLaunch", "", "0"},
    {"hipExtModuleLaunchKernel", "(kernel, x, y, z, bx, by, bz, shared, stream, arguments, extra, ...)",
     "cuLaunchKernel(kernel, x, y, z, bx, by, bz, shared, stream, arguments, extra)"},
    {"hipExtMallocWithFlags", "(pointer, bytes, flags)", "cudaMalloc(pointer, bytes)"},
    {"hipFunction_t", "", "CUfunction"},
    {"hipGraphAddDependencies", "(graph, from, to, count)",
     "cudaGraphAddDependencies(graph, from, to, nullptr, count)"},
    // cudaGraphAddKernelNode takes only a kernel that nvcc compiled in, not a module's function.
    {"hipGraphAddKernelNode", "", "cuGraphAddKernelNode"},
    {"hipKernelNodeParams", "", "CUDA_KERNEL_NODE_PARAMS"},
    {"hipMallocSignalMemory", "", "0"},
    {"hipHostMalloc", "", "cudaHostAlloc"},
    {"hipHostMallocCoherent", "", "cudaHostAllocMapped"},
    {"hipModuleGetFunction", "", "cuModuleGetFunction"},
    {"hipModuleLaunchKernel", "", "cuLaunchKernel"},
    {"hipModuleLoadData", "", "cuModuleLoadData"},
    {"hipModule_t", "", "CUmodule"},
    {"hipStreamWaitValue32", "(stream, word, value, flags, mask)",
     "cuStreamWaitValue32(stream, CUdeviceptr(word), value, flags)"},
    {"hipStreamWaitValueEq", "", "CU_STREAM_WAIT_VALUE_EQ"},
    {"hipStreamWriteValue32", "(stream, word, value, flags)",
     "cuStreamWriteValue32(stream, CUdeviceptr(word), value, flags)"},
    {"hiprtcGetCode", "", "nvrtcGetPTX"},
    {"hiprtcGetCodeSize", "", "nvrtcGetPTXSize"},
};

// Follows the tables.
inline constexpr std::string_view kSupport = R"text(
#define CHECK(call)                                                                  \
  do {                                                                               \
    if (const int status = (call)) {                                                 \
      std::fprintf(stderr, "line %d: %s returned %d\n", __LINE__, #call, status);    \
      std::exit(2);                                                                  \
    }                                                                                \
  } while (false)

// In pinned host memory: the slow node's number, then how often each node has run, then the slow node's copy of that.
unsigned* board;
unsigned* marks() { return board + 1; }
unsigned* seen() { return board + 1 + kCount; }

// Each read of the board crosses the bus, so the spin needs no clock and always ends.
const char kKernelSource[] = R"(
extern "C" __global__ void node(volatile unsigned* board, unsigned self, unsigned count) {
  volatile unsigned* marks = board + 1;
  const unsigned earlier_runs = marks[self];
  marks[self] = earlier_runs + 1;
  __threadfence_system();
  if (board[0] != self || earlier_runs != 0) return;
  for (int spin = 0; spin < 30000 && board[0] == self; ++spin) {}
  for (unsigned other = 0; other < count; ++other) marks[count + other] = marks[other];
  __threadfence_system();
})";
hipFunction_t kernel;
// A word of device memory that holds 1, for copy nodes to mark themselves with.
void* one;

[[maybe_unused]] void host_node(void* number) {
  const auto self = static_cast<unsigned>(reinterpret_cast<uintptr_t>(number));
  if (marks()[self]++ != 0 || board[0] != self) return;
  std::this_thread::sleep_for(std::chrono::milliseconds(30));
  std::memcpy(seen(), marks(), kCount * sizeof(unsigned));
}

struct Arguments {
  explicit Arguments(unsigned node) : self(node) {}
  unsigned self;
  unsigned count = kCount;
  void* pointers[3] = {&board, &self, &count};
};

void run_kernel(hipStream_t stream, unsigned node) {
  Arguments arguments(node);
  CHECK(hipModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments.pointers, nullptr));
}

hipStream_t new_stream() {
  hipStream_t stream;
  CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

[[maybe_unused]] hipEvent_t new_event() {
  hipEvent_t event;
  CHECK(hipEventCreateWithFlags(&event, hipEventDisableTiming));
  return event;
}
)text";

inline constexpr std::string_view kMain = R"text(
void load_kernel() {
  hiprtcProgram program;
  size_t size;
  CHECK(hiprtcCreateProgram(&program, kKernelSource, "node.hip", 0, nullptr, nullptr));
  CHECK(hiprtcCompileProgram(program, 0, nullptr));
  CHECK(hiprtcGetCodeSize(program, &size));
  static std::vector<char> code(size);
  CHECK(hiprtcGetCode(program, code.data()));
  hipModule_t module;
  CHECK(hipModuleLoadData(&module, code.data()));
  CHECK(hipModuleGetFunction(&kernel, module, "node"));
}

// The nodes that a chain of kOwed leads to.
std::vector<bool> dependants_of(unsigned node) {
  std::vector<bool> depends(kCount);
  for (const Pair& pair : kOwed) {
    if (pair.before == node || depends[pair.before]) depends[pair.after] = true;
  }
  return depends;
}

int count_overtakers(unsigned slow) {
  const std::vector<bool> depends = dependants_of(slow);
  int faults = 0;
  for (unsigned node = 0; node < kCount; ++node) {
    if (seen()[node] <= (depends[node] ? 0U : 1U)) continue;
    std::printf("FAULT: %s%s started before %s had finished\n", kNodes[node].name,
                depends[node] ? "" : " of the second launch", kNodes[slow].name);
    ++faults;
  }
  return faults;
}

int count_wrong_runs() {
  int faults = 0;
  for (unsigned node = 0; node < kEntry; ++node) {
    if (!kNodes[node].marks || (marks()[node] >= 1 && marks()[node] <= kLaunches)) continue;
    std::printf("FAULT: %s ran %u times\n", kNodes[node].name, marks()[node]);
    ++faults;
  }
  return faults;
}

void report_hang(int) {
  const char message[] = "FAULT: a round has not finished after a minute\n";
  _exit(write(STDOUT_FILENO, message, sizeof message - 1) > 0 ? 1 : 2);
}

}  // namespace

int main() {
  // Streams that share a hardware queue run one after the other, which hides faults.
  setenv("GPU_MAX_HW_QUEUES", "64", /*overwrite=*/0);
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "32", /*overwrite=*/0);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  const size_t board_bytes = (1 + 2 * kCount) * sizeof(unsigned);
  CHECK(hipHostMalloc(reinterpret_cast<void**>(&board), board_bytes, hipHostMallocCoherent));
  CHECK(hipMalloc(&one, sizeof(unsigned)));
  load_kernel();
  const hipStream_t first_stream = new_stream();
  std::memset(board, 0, board_bytes);
  board[0] = 1;
  CHECK(hipMemcpyAsync(one, board, sizeof(unsigned), hipMemcpyHostToDevice, first_stream));
  run_kernel(first_stream, kEntry);
  CHECK(hipDeviceSynchronize());
  const bool kernels_execute = marks()[kEntry] != 0;
  prepare(first_stream);

  std::signal(SIGALRM, report_hang);
  int faults = 0;
  for (const unsigned slow : kSlow) {
    alarm(60);
    std::memset(board, 0, board_bytes);
    board[0] = slow;
    submit();
    CHECK(hipDeviceSynchronize());
    faults += count_overtakers(slow);
  }
  alarm(0);
  if (kernels_execute) faults += count_wrong_runs();
  if (faults > 0) return 1;
  if (kernels_execute) {
    std::printf("no fault observed in %zu rounds\n", kSlow.size());
    return 0;
  }
  std::printf("every HIP call succeeded, but this device executes no kernel code, so nothing was observed\n");
  return 3;
}
)text";

// A function that a program has only if it calls it.
struct Helper {
  std::string_view name;
  std::string_view text;
};

inline constexpr Helper kHelpers[] = {
    {"run_any_order", R"text(
void run_any_order(hipStream_t stream, unsigned node) {
  Arguments arguments(node);
  CHECK(hipExtModuleLaunchKernel(kernel, 1, 1, 1, 1, 1, 1, 0, stream, arguments.pointers, nullptr, nullptr, nullptr,
                                 hipExtAnyOrderLaunch));
}
)text"},
    {"run_memcpy", R"text(
void run_memcpy(hipStream_t stream, unsigned node) {
  CHECK(hipMemcpyAsync(marks() + node, one, sizeof(unsigned), hipMemcpyDeviceToHost, stream));
}
)text"},
    {"run_memset", R"text(
void run_memset(hipStream_t stream, unsigned node) { CHECK(hipMemsetAsync(marks() + node, 1, 1, stream)); }
)text"},
    {"run_host", R"text(
void run_host(hipStream_t stream, uintptr_t node) {
  CHECK(hipLaunchHostFunc(stream, host_node, reinterpret_cast<void*>(node)));
}
)text"},
    {"new_signal", R"text(
void* new_signal() {
  void* signal;
  CHECK(hipExtMallocWithFlags(&signal, 8, hipMallocSignalMemory));
  return signal;
}
)text"},
    {"add_kernel", R"text(
void add_kernel(hipGraph_t graph, unsigned node) {
  Arguments arguments(node);
  hipKernelNodeParams params = {};
  params.func = kernel;
#ifdef __NVCC__
  params.gridDimX = params.gridDimY = params.gridDimZ = params.blockDimX = params.blockDimY = params.blockDimZ = 1;
#else
  params.gridDim = params.blockDim = dim3{1, 1, 1};
#endif
  params.kernelParams = arguments.pointers;
  CHECK(hipGraphAddKernelNode(&nodes[node], graph, nullptr, 0, &params));
}
)text"},
    {"add_memcpy", R"text(
void add_memcpy(hipGraph_t graph, unsigned node) {
  CHECK(hipGraphAddMemcpyNode1D(&nodes[node], graph, nullptr, 0, marks() + node, one, sizeof(unsigned),
                                hipMemcpyDeviceToHost));
}
)text"},
    {"add_memset", R"text(
void add_memset(hipGraph_t graph, unsigned node) {
  hipMemsetParams params = {};
  params.dst = marks() + node;
  params.elementSize = sizeof(unsigned);
  params.value = params.width = params.height = 1;
  CHECK(hipGraphAddMemsetNode(&nodes[node], graph, nullptr, 0, &params));
}
)text"},
    {"add_host", R"text(
void add_host(hipGraph_t graph, uintptr_t node) {
  const hipHostNodeParams params = {host_node, reinterpret_cast<void*>(node)};
  CHECK(hipGraphAddHostNode(&nodes[node], graph, nullptr, 0, &params));
}
)text"},
    {"add_empty", R"text(
void add_empty(hipGraph_t graph, unsigned node) { CHECK(hipGraphAddEmptyNode(&nodes[node], graph, nullptr, 0)); }
)text"},
    {"add_child", R"text(
void add_child(hipGraph_t graph, unsigned node, hipGraph_t child) {
  CHECK(hipGraphAddChildGraphNode(&nodes[node], graph, nullptr, 0, child));
}
)text"},
    {"add_event_record", R"text(
void add_event_record(hipGraph_t graph, unsigned node) {
  CHECK(hipGraphAddEventRecordNode(&nodes[node], graph, nullptr, 0, new_event()));
}
)text"},
    {"add_event_wait", R"text(
void add_event_wait(hipGraph_t graph, unsigned node) {
  CHECK(hipGraphAddEventWaitNode(&nodes[node], graph, nullptr, 0, new_event()));
}
)text"},
    {"add_alloc", R"text(
void* blocks[kCount];
void add_alloc(hipGraph_t graph, unsigned node) {
  hipMemAllocNodeParams params = {};
  params.poolProps.allocType = hipMemAllocationTypePinned;
  params.poolProps.location.type = hipMemLocationTypeDevice;
  params.bytesize = 4096;
  CHECK(hipGraphAddMemAllocNode(&nodes[node], graph, nullptr, 0, &params));
  blocks[node] = params.dptr;
}
)text"},
    {"add_free", R"text(
void add_free(hipGraph_t graph, unsigned node, unsigned alloc) {
  CHECK(hipGraphAddMemFreeNode(&nodes[node], graph, nullptr, 0, blocks[alloc]));
}
)text"},
    {"add_edge", R"text(
void add_edge(hipGraph_t graph, unsigned from, unsigned to) {
  CHECK(hipGraphAddDependencies(graph, &nodes[from], &nodes[to], 1));
}
)text"},
};

}  // namespace fenceline::hip_program
