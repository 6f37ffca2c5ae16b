// Keeps the log: which entry released which. All of these need the lock.
#pragma once

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {

// kNotLogged outside a recording.
EntryId log_entry(const Entry& entry);
void log_writer(Signal& signal, EntryId writer);
// Notes that `waiter` went ahead because of the signal's writers so far.
void log_release(EntryId waiter, const Signal& signal);
void log_host_saw(const Signal& signal);
// Notes what the work that can never finish is waiting for.
void log_stuck_work();
// Keeps the first reason.
void log_allocation(bool is_freed, const void* address, size_t bytes);
void log_doubt(std::string_view reason);

}  // namespace fenceline::virtual_gpu
