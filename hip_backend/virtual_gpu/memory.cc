// HSA's memory pools, virtual memory and DMA copies. All of it is host memory that is mapped on first touch.
#include <sys/mman.h>

#include <map>
#include <unordered_map>

#include "hip_backend/virtual_gpu/execution.h"
#include "hip_backend/virtual_gpu/log.h"
#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {
namespace {

constexpr size_t kPageBytes = 4096;
constexpr size_t kGroupBytes = 64 << 10;
// A graph's streams each allocate and free a few blocks, so small ones are kept for the next.
constexpr size_t kMaxKeptBytes = 16 << 20;

enum class PoolKind : uint8_t { kFineGrained, kKernarg, kCoarseGrained, kGroup };

struct Pool {
  uint32_t agent;
  PoolKind kind;

  static Pool of(hsa_amd_memory_pool_t handle) {
    return {static_cast<uint32_t>(handle.handle >> 8), static_cast<PoolKind>(handle.handle & 0xff)};
  }
  hsa_amd_memory_pool_t handle() const { return {uint64_t{agent} << 8 | static_cast<uint8_t>(kind)}; }
};

struct Block {
  size_t bytes;
  uint32_t agent;
};

struct Memory {
  std::map<const char*, Block> blocks;
  std::unordered_multimap<size_t, void*> kept;
};

Memory& memory() {
  static auto* const instance = new Memory;
  return *instance;
}

hsa_status_t allocate(size_t bytes, uint32_t agent, void** out) {
  const Lock lock = enter();
  if (const auto kept = memory().kept.extract(bytes)) {
    *out = kept.mapped();
  } else {
    *out = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (*out == MAP_FAILED) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  memory().blocks[static_cast<char*>(*out)] = {bytes, agent};
  log_allocation(/*is_freed=*/false, *out, bytes);
  return kOk;
}

uint32_t global_flags(PoolKind kind) {
  if (kind == PoolKind::kCoarseGrained) return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
  if (kind == PoolKind::kFineGrained) return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
  return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED | HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
}

}  // namespace

extern "C" {

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent, hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*),
                                                void* data) {
  using enum PoolKind;
  const auto kinds = agent.handle == kCpuAgent ? std::vector{kFineGrained, kKernarg, kCoarseGrained}
                                               : std::vector{kCoarseGrained, kGroup};
  for (const PoolKind kind : kinds) {
    const Pool pool{static_cast<uint32_t>(agent.handle), kind};
    if (const hsa_status_t status = visit(pool.handle(), data); status != kOk) return status;
  }
  return kOk;
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool, hsa_amd_memory_pool_info_t attribute, void* out) {
  const PoolKind kind = Pool::of(pool).kind;
  switch (attribute) {
    case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
      return put(out, kind == PoolKind::kGroup ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
    case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS:
      return put(out, global_flags(kind));
    case HSA_AMD_MEMORY_POOL_INFO_SIZE:
      return put(out, kind == PoolKind::kGroup ? kGroupBytes : kDeviceMemoryBytes);
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_GRANULE:
    case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_REC_GRANULE:
      return put(out, kPageBytes);
    default:
      return unknown_attribute(__func__, attribute);
  }
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t, hsa_amd_memory_pool_t,
                                                hsa_amd_agent_memory_pool_info_t attribute, void* out) {
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS)
    return put(out, HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT);
  if (attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_NUM_LINK_HOPS) return put<uint32_t>(out, 0);
  return unknown_attribute(__func__, attribute);
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t, void** out) {
  return allocate(bytes, Pool::of(pool).agent, out);
}

hsa_status_t hsa_amd_memory_pool_free(void* address) {
  const Lock lock = enter();
  const auto block = memory().blocks.extract(static_cast<char*>(address));
  if (!block) return address == nullptr ? kOk : HSA_STATUS_ERROR_INVALID_ALLOCATION;
  log_allocation(/*is_freed=*/true, address, block.mapped().bytes);
  if (block.mapped().bytes <= kMaxKeptBytes) {
    memory().kept.emplace(block.mapped().bytes, address);
  } else {
    munmap(address, block.mapped().bytes);
  }
  return kOk;
}

hsa_status_t hsa_amd_pointer_info(const void* pointer, hsa_amd_pointer_info_t* info, void* (*)(size_t), uint32_t*,
                                  hsa_agent_t**) {
  const Lock lock = enter();
  info->type = HSA_EXT_POINTER_TYPE_UNKNOWN;
  const auto above = memory().blocks.upper_bound(static_cast<const char*>(pointer));
  if (above == memory().blocks.begin()) return kOk;
  const auto& [start, block] = *std::prev(above);
  if (pointer >= start + block.bytes) return kOk;
  info->type = HSA_EXT_POINTER_TYPE_HSA;
  info->agentBaseAddress = info->hostBaseAddress = const_cast<char*>(start);
  info->sizeInBytes = block.bytes;
  info->agentOwner = {block.agent};
  return kOk;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t, const hsa_agent_t*, const uint32_t*, const void*) { return kOk; }

hsa_status_t hsa_amd_memory_lock_to_pool(void* address, size_t, hsa_agent_t*, int, hsa_amd_memory_pool_t, uint32_t,
                                         void** out) {
  *out = address;
  return kOk;
}

hsa_status_t hsa_amd_memory_unlock(void*) { return kOk; }

// Graph allocation nodes take another path through the runtime without these. A reserved range is usable at once, so
// mapping has nothing to do.
hsa_status_t hsa_amd_vmem_address_reserve(void** out, size_t bytes, uint64_t, uint64_t) {
  return allocate(bytes, kFirstGpuAgent, out);
}

hsa_status_t hsa_amd_vmem_address_reserve_align(void** out, size_t bytes, uint64_t, uint64_t, uint64_t) {
  return allocate(bytes, kFirstGpuAgent, out);
}

hsa_status_t hsa_amd_vmem_address_free(void* address, size_t) { return hsa_amd_memory_pool_free(address); }

// The runtime files a handle as the address of a block of its size, so that range must overlap no other.
hsa_status_t hsa_amd_vmem_handle_create(hsa_amd_memory_pool_t pool, size_t bytes, hsa_amd_memory_type_t, uint64_t,
                                        hsa_amd_vmem_alloc_handle_t* out) {
  return allocate(bytes, Pool::of(pool).agent, reinterpret_cast<void**>(&out->handle));
}

hsa_status_t hsa_amd_vmem_handle_release(hsa_amd_vmem_alloc_handle_t handle) {
  return hsa_amd_memory_pool_free(reinterpret_cast<void*>(handle.handle));
}

hsa_status_t hsa_amd_vmem_map(void*, size_t, size_t, hsa_amd_vmem_alloc_handle_t, uint64_t) { return kOk; }
hsa_status_t hsa_amd_vmem_unmap(void*, size_t) { return kOk; }
hsa_status_t hsa_amd_vmem_set_access(void*, size_t, const hsa_amd_memory_access_desc_t*, size_t) { return kOk; }

hsa_status_t hsa_memory_copy(void* destination, const void* source, size_t bytes) {
  std::memmove(destination, source, bytes);
  return kOk;
}

hsa_status_t hsa_amd_memory_copy_engine_status(hsa_agent_t, hsa_agent_t, uint32_t* free_engines) {
  return put<uint32_t>(free_engines, HSA_AMD_SDMA_ENGINE_0 | HSA_AMD_SDMA_ENGINE_1);
}

hsa_status_t hsa_amd_memory_get_preferred_copy_engine(hsa_agent_t, hsa_agent_t, uint32_t* preferred_engines) {
  return put<uint32_t>(preferred_engines, 0);
}

hsa_status_t hsa_amd_memory_async_copy(void* destination, hsa_agent_t, const void* source, hsa_agent_t, size_t bytes,
                                       uint32_t wait_count, const hsa_signal_t* waits, hsa_signal_t completion) {
  const Lock lock = enter();
  Work work{.entry = {.kind = Entry::Kind::kCopy,
                      .copy = {reinterpret_cast<uint64_t>(destination), reinterpret_cast<uint64_t>(source), bytes}}};
  for (uint32_t index = 0; index < wait_count; ++index) work.waits.push_back(Condition::complete(waits[index]));
  submit(state().copies, std::move(work), completion);
  react();
  return kOk;
}

hsa_status_t hsa_amd_memory_async_copy_on_engine(void* destination, hsa_agent_t to, const void* source,
                                                 hsa_agent_t from, size_t bytes, uint32_t wait_count,
                                                 const hsa_signal_t* waits, hsa_signal_t completion,
                                                 hsa_amd_sdma_engine_id_t, bool) {
  return hsa_amd_memory_async_copy(destination, to, source, from, bytes, wait_count, waits, completion);
}

}  // extern "C"
}  // namespace fenceline::virtual_gpu
