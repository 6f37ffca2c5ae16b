// The kernel that stands for a node on a real GPU: it stamps its start and end, and spins for a bounded time between.
// Clang compiles it for AMD at build time, and NVRTC for NVIDIA at run time, both without headers.

// now() is a clock of constant rate that all kernels share. count() advances a counter that they share.
#ifdef __HIP__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
__device__ unsigned long long now() { return __builtin_readsteadycounter(); }
__device__ unsigned long long count(unsigned long long* counter) {
  return __scoped_atomic_add_fetch(counter, 1, __ATOMIC_RELAXED, __MEMORY_SCOPE_DEVICE);
}
#else
__device__ unsigned long long now() {
  unsigned long long ns;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(ns));
  return ns;
}
__device__ unsigned long long count(unsigned long long* counter) { return atomicAdd(counter, 1ULL) + 1; }
#endif

// Its arguments are those of KernelArguments. `stamps` is an array of Stamp, whose first one's room holds the counter.
extern "C" __global__ void node(unsigned long long* stamps, volatile unsigned* gate, unsigned slot,
                                unsigned spin_ticks) {
  const unsigned long long start = now();
  const unsigned long long start_count = count(stamps);
  while (now() - start < spin_ticks && !(gate && *gate)) {
  }
  unsigned long long* own = stamps + 4 * (slot + 1);
  own[0] = start_count;
  own[2] = start;
  own[3] = now();
  own[1] = count(stamps);
}
