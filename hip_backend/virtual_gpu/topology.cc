// The machine that HSA describes: one CPU and two GPUs of one architecture, without images, shared virtual memory or
// cooperation.
#include <algorithm>
#include <format>

#include "hip_backend/virtual_gpu/architectures.h"
#include "hip_backend/virtual_gpu/queues.h"
#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {
namespace {

constexpr uint64_t kTicksPerSecond = 1'000'000'000;

// Asked for by ROCm 7, and newer than the pinned headers.
constexpr int kScratchLimitMax = 0xA116;
constexpr int kScratchLimitCurrent = 0xA117;

const Architecture& architecture() {
  const char* chosen = getenv(kArchitectureVariable);
  const auto* found = std::ranges::find(kArchitectures, chosen == nullptr ? "" : chosen, &Architecture::name);
  return found == kArchitectures.end() ? kArchitectures.front() : *found;
}

hsa_status_t put_text(void* out, std::string_view text) {
  static_cast<char*>(out)[text.copy(static_cast<char*>(out), text.size())] = '\0';
  return kOk;
}

hsa_status_t put_capability(int attribute, void* out) {
  switch (attribute) {
    case HSA_AGENT_INFO_PROFILE:
      return put(out, HSA_PROFILE_BASE);
    case HSA_AGENT_INFO_VERSION_MAJOR:
    case HSA_AGENT_INFO_VERSION_MINOR:
      return put<uint16_t>(out, 1);
    case HSA_AGENT_INFO_WAVEFRONT_SIZE:
      return put(out, architecture().wavefront_size);
    case HSA_AGENT_INFO_GRID_MAX_DIM:
      return put(out, hsa_dim3_t{UINT32_MAX, UINT32_MAX, UINT32_MAX});
    case HSA_AMD_AGENT_INFO_CACHELINE_SIZE:
    case HSA_AMD_AGENT_INFO_COMPUTE_UNIT_COUNT:
    case HSA_AMD_AGENT_INFO_COOPERATIVE_COMPUTE_UNIT_COUNT:
      return put<uint32_t>(out, 64);
    case HSA_AGENT_INFO_WORKGROUP_MAX_SIZE:
    case HSA_AMD_AGENT_INFO_MAX_CLOCK_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_MAX_FREQUENCY:
    case HSA_AMD_AGENT_INFO_MEMORY_WIDTH:
      return put<uint32_t>(out, 1024);
    case HSA_AGENT_INFO_WORKGROUP_MAX_DIM:
      return put(out, std::array<uint16_t, 3>{1024, 1024, 1024});
    case HSA_AGENT_INFO_CACHE_SIZE:
      return put(out, std::array<uint32_t, 4>{16 << 10, 8 << 20});
    case HSA_AGENT_INFO_EXTENSIONS:
      return put(out, std::array<uint8_t, 128>{});
    case HSA_AMD_AGENT_INFO_MEMORY_PROPERTIES:
      return put(out, std::array<uint8_t, 8>{});
    case HSA_AGENT_INFO_QUEUE_MAX_SIZE:
      return put(out, kMaxQueuePackets);
    case HSA_AMD_AGENT_INFO_NUM_SHADER_ENGINES:
    case HSA_AMD_AGENT_INFO_NUM_SIMDS_PER_CU:
      return put<uint32_t>(out, 4);
    case HSA_AMD_AGENT_INFO_MAX_WAVES_PER_CU:
      return put<uint32_t>(out, 32);
    case HSA_AMD_AGENT_INFO_NUM_SDMA_ENG:
      return put<uint32_t>(out, 2);
    case HSA_AMD_AGENT_INFO_NUM_XCC:
      return put<uint32_t>(out, 1);
    case HSA_AMD_AGENT_INFO_CHIP_ID:
    case HSA_AMD_AGENT_INFO_DOMAIN:
    case HSA_AMD_AGENT_INFO_ASIC_REVISION:
      return put<uint32_t>(out, 0);
    case HSA_AMD_AGENT_INFO_COOPERATIVE_QUEUES:
    case HSA_AMD_AGENT_INFO_SVM_DIRECT_HOST_ACCESS:
      return put(out, false);
    case HSA_AMD_AGENT_INFO_HDP_FLUSH: {
      static uint32_t memory_register;
      static uint32_t register_register;
      return put(out, hsa_amd_hdp_flush_t{&memory_register, &register_register});
    }
    case HSA_AMD_AGENT_INFO_TIMESTAMP_FREQUENCY:
      return put(out, kTicksPerSecond);
    case HSA_AMD_AGENT_INFO_MEMORY_AVAIL:
      return put(out, kDeviceMemoryBytes);
    case kScratchLimitMax:
    case kScratchLimitCurrent:
      return put<uint64_t>(out, 128 << 20);
    default:
      return unknown_attribute("hsa_agent_get_info", attribute);
  }
}

}  // namespace

extern "C" {

hsa_status_t hsa_init() {
  fenceline_virtual_gpu()->start_thread();
  return kOk;
}

hsa_status_t hsa_shut_down() { return kOk; }
hsa_status_t hsa_amd_register_system_event_handler(hsa_amd_system_event_callback_t, void*) { return kOk; }
hsa_status_t hsa_status_string(hsa_status_t, const char** out) {
  return put(static_cast<void*>(out), &"the virtual GPU refused a call"[0]);
}
hsa_status_t hsa_system_get_major_extension_table(uint16_t, uint16_t, size_t, void*) { return HSA_STATUS_ERROR; }

hsa_status_t hsa_system_get_info(hsa_system_info_t attribute, void* out) {
  switch (attribute) {
    case HSA_SYSTEM_INFO_TIMESTAMP:
      return put(out, now_ns());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY:
      return put(out, kTicksPerSecond);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
      return put(out, false);
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
      return put(out, true);
    default:
      return unknown_attribute(__func__, attribute);
  }
}

hsa_status_t hsa_iterate_agents(hsa_status_t (*visit)(hsa_agent_t, void*), void* data) {
  for (uint64_t agent = kCpuAgent; agent < kFirstGpuAgent + kDeviceCount; ++agent) {
    if (const hsa_status_t status = visit({agent}, data); status != kOk) return status;
  }
  return kOk;
}

hsa_status_t hsa_agent_get_info(hsa_agent_t agent, hsa_agent_info_t attribute, void* out) {
  const bool is_gpu = agent.handle >= kFirstGpuAgent;
  switch (static_cast<int>(attribute)) {
    case HSA_AGENT_INFO_DEVICE:
      return put(out, is_gpu ? HSA_DEVICE_TYPE_GPU : HSA_DEVICE_TYPE_CPU);
    case HSA_AGENT_INFO_NAME:
      return put_text(out, is_gpu ? architecture().name : "cpu");
    case HSA_AMD_AGENT_INFO_PRODUCT_NAME:
      return put_text(out, "Virtual GPU");
    case HSA_AMD_AGENT_INFO_UUID:
      return put_text(out, "GPU-000000000000000" + std::to_string(agent.handle));
    case HSA_AMD_AGENT_INFO_BDFID:
    case HSA_AMD_AGENT_INFO_DRIVER_NODE_ID:
      return put<uint32_t>(out, agent.handle - kCpuAgent);
    default:
      return put_capability(attribute, out);
  }
}

hsa_status_t hsa_agent_iterate_isas(hsa_agent_t, hsa_status_t (*visit)(hsa_isa_t, void*), void* data) {
  return visit({1}, data);
}

hsa_status_t hsa_isa_get_info_alt(hsa_isa_t, hsa_isa_info_t attribute, void* out) {
  const std::string name = std::format("amdgcn-amd-amdhsa--{}{}", architecture().name, architecture().features);
  if (attribute == HSA_ISA_INFO_NAME_LENGTH) return put<uint32_t>(out, name.size() + 1);
  if (attribute == HSA_ISA_INFO_NAME) return put_text(out, name);
  return unknown_attribute(__func__, attribute);
}

}  // extern "C"
}  // namespace fenceline::virtual_gpu
