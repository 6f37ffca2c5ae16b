// Makes submitted work finish. All of these need the lock.
#pragma once

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {

void submit(Queue& queue, Work work, hsa_signal_t completion);

// Call after any change that could release work or a handler. Under a hold, no work moves.
void react();

// Returns once the condition is met. Under a hold, only what it needs finishes.
void block_on(const Condition& condition, Lock& lock);

// Runs one handler whose condition is met, without the lock. False if there is none, or another thread is running one.
bool run_one_handler(Lock& lock);

// Finishes all work and runs all handlers that can be, on this thread.
void settle(Lock& lock);

// Whether this thread is inside a handler, and that handler's entry.
bool in_handler();
EntryId running_handler();

}  // namespace fenceline::virtual_gpu
