// HSA's queues: rings of 64-byte AQL packets.
#include "hip_backend/virtual_gpu/queues.h"

#include <algorithm>
#include <atomic>
#include <span>

#include "hip_backend/virtual_gpu/code_objects.h"
#include "hip_backend/virtual_gpu/execution.h"
#include "hip_backend/virtual_gpu/log.h"
#include "hip_backend/virtual_gpu/signals.h"

namespace fenceline::virtual_gpu {
namespace {

union alignas(64) Packet {
  uint16_t header;
  hsa_kernel_dispatch_packet_t dispatch;
  hsa_barrier_and_packet_t barrier;
  hsa_amd_barrier_value_packet_t barrier_value;
};
static_assert(sizeof(Packet) == 64);

Queue& queue_of(const hsa_queue_t* queue) { return *reinterpret_cast<Queue*>(const_cast<hsa_queue_t*>(queue)); }

// The runtime breaks ties between queues by address, so addresses must rise in the order of creation.
Queue* unused_queue() {
  static auto* const storage = std::allocator<Queue>().allocate(kMaxQueues);
  static uint32_t made = 0;
  const std::span queues(storage, made);
  if (const auto found = std::ranges::find(queues, false, &Queue::in_use); found != queues.end()) return &*found;
  if (made == kMaxQueues) return nullptr;
  Queue* queue = std::construct_at(storage + made);
  hsa_queue_t& abi = queue->abi.hsa_queue;
  abi.id = made++;
  abi.features = HSA_QUEUE_FEATURE_KERNEL_DISPATCH;
  auto* ring = new Packet[kMaxQueuePackets];
  for (Packet& packet : std::span(ring, kMaxQueuePackets)) packet.header = HSA_PACKET_TYPE_INVALID;
  abi.base_address = ring;
  Signal& doorbell = make_signal(0);
  doorbell.doorbell_of = queue;
  abi.doorbell_signal = doorbell.handle();
  return queue;
}

void decode_dispatch(const hsa_kernel_dispatch_packet_t& packet, Entry& entry) {
  entry.kind = Entry::Kind::kDispatch;
  const Kernel* kernel = kernel_at(packet.kernel_object);
  if (kernel == nullptr) return log_doubt("a packet dispatches a kernel that is not loaded");
  entry.dispatch = {.kernel = kernel->name,
                    .grid = {packet.grid_size_x, packet.grid_size_y, packet.grid_size_z},
                    .workgroup = {packet.workgroup_size_x, packet.workgroup_size_y, packet.workgroup_size_z}};
  if (packet.kernarg_address == nullptr || kernel->argument_bytes == 0) return;
  entry.dispatch.arguments.resize((kernel->argument_bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t));
  std::memcpy(entry.dispatch.arguments.data(), packet.kernarg_address, kernel->argument_bytes);
}

void decode_barrier_value(const hsa_amd_barrier_value_packet_t& packet, Work& work) {
  if (packet.signal.handle == 0) return;
  const auto comparison = static_cast<hsa_signal_condition_t>(packet.cond);
  work.waits.push_back(Condition::on(packet.signal, comparison, packet.value, packet.mask));
  // Any other condition might be met by only some of the signal's writers, whichever come first.
  const bool means_complete = (comparison == HSA_SIGNAL_CONDITION_LT && packet.value == 1) ||
                              (comparison == HSA_SIGNAL_CONDITION_EQ && packet.value == 0);
  if (!means_complete) log_doubt("a barrier-value packet waits for something other than completion");
}

Work decode(const Packet& packet) {
  Work work{.entry = {.kind = Entry::Kind::kBarrier, .header = packet.header}};
  const int type = packet.header & 0xff;
  if (type == HSA_PACKET_TYPE_KERNEL_DISPATCH) {
    decode_dispatch(packet.dispatch, work.entry);
  } else if (type == HSA_PACKET_TYPE_BARRIER_AND) {
    for (const hsa_signal_t signal : packet.barrier.dep_signal) {
      if (signal.handle != 0) work.waits.push_back(Condition::complete(signal));
    }
  } else if (type == HSA_PACKET_TYPE_VENDOR_SPECIFIC &&
             packet.barrier_value.header.AmdFormat == HSA_AMD_PACKET_TYPE_BARRIER_VALUE) {
    decode_barrier_value(packet.barrier_value, work);
  } else {
    log_doubt("the virtual GPU does not know AQL packets of type " + std::to_string(type));
  }
  return work;
}

}  // namespace

void consume_packets(Queue& queue) {
  amd_queue_t& abi = queue.abi;
  while (abi.read_dispatch_id < hsa_queue_load_write_index_scacquire(&abi.hsa_queue)) {
    Packet& packet = static_cast<Packet*>(abi.hsa_queue.base_address)[abi.read_dispatch_id % abi.hsa_queue.size];
    // A slot can be reserved and not yet written.
    if ((std::atomic_ref(packet.header).load(std::memory_order_acquire) & 0xff) == HSA_PACKET_TYPE_INVALID) return;
    Work work = decode(packet);
    work.entry.queue = abi.hsa_queue.id;
    work.entry.device = queue.device;
    // Every type keeps its completion signal in the last eight bytes.
    submit(queue, std::move(work), packet.barrier.completion_signal);
    packet.header = HSA_PACKET_TYPE_INVALID;
    __atomic_store_n(&abi.read_dispatch_id, abi.read_dispatch_id + 1, __ATOMIC_RELEASE);
  }
}

extern "C" {

hsa_status_t hsa_queue_create(hsa_agent_t agent, uint32_t size, hsa_queue_type32_t type,
                              void (*)(hsa_status_t, hsa_queue_t*, void*), void*, uint32_t, uint32_t,
                              hsa_queue_t** out) {
  const Lock lock = enter();
  Queue* queue = size <= kMaxQueuePackets ? unused_queue() : nullptr;
  if (queue == nullptr) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  queue->in_use = true;
  queue->device = agent.handle - kFirstGpuAgent;
  queue->abi.read_dispatch_id = 0;
  queue->abi.write_dispatch_id = 0;
  queue->abi.hsa_queue.type = type;
  queue->abi.hsa_queue.size = size;
  return put(static_cast<void*>(out), &queue->abi.hsa_queue);
}

hsa_status_t hsa_queue_destroy(hsa_queue_t* queue) {
  const Lock lock = enter();
  queue_of(queue).in_use = false;
  return kOk;
}

hsa_status_t hsa_amd_queue_set_priority(hsa_queue_t*, hsa_amd_queue_priority_t) { return kOk; }

// Newer runtimes ask each queue whether it prefetches metadata.
hsa_status_t hsa_amd_queue_get_info(hsa_queue_t* queue, hsa_queue_info_attribute_t attribute, void* out) {
  if (attribute == HSA_AMD_QUEUE_INFO_AGENT) return put(out, hsa_agent_t{kFirstGpuAgent + queue_of(queue).device});
  return unknown_attribute(__func__, attribute);
}

// The indices are asked for with every packet, so they go without the lock.
uint64_t hsa_queue_load_read_index_relaxed(const hsa_queue_t* queue) {
  return __atomic_load_n(&queue_of(queue).abi.read_dispatch_id, __ATOMIC_ACQUIRE);
}

uint64_t hsa_queue_load_read_index_scacquire(const hsa_queue_t* queue) {
  return hsa_queue_load_read_index_relaxed(queue);
}

uint64_t hsa_queue_add_write_index_screlease(const hsa_queue_t* queue, uint64_t count) {
  return __atomic_fetch_add(&queue_of(queue).abi.write_dispatch_id, count, __ATOMIC_RELEASE);
}

uint64_t hsa_queue_load_write_index_relaxed(const hsa_queue_t* queue) {
  return __atomic_load_n(&queue_of(queue).abi.write_dispatch_id, __ATOMIC_ACQUIRE);
}
uint64_t hsa_queue_load_write_index_scacquire(const hsa_queue_t* queue) {
  return hsa_queue_load_write_index_relaxed(queue);
}

}  // extern "C"
}  // namespace fenceline::virtual_gpu
