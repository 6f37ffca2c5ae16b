// How a job is spread over threads. Work is a range of indices, and no result depends on who took which.
#pragma once

#include <cstdint>
#include <functional>

namespace fenceline {

// The cores that this process may use.
uint32_t available_cores();

// Calls `work(thread, index)` for each index below `count`, in rising order, on `threads` threads that count from 0.
// Once a call returns false or throws, no more are begun. Throws the exception of the lowest index.
void for_each_index(uint64_t count, uint32_t threads, const std::function<bool(uint32_t, uint64_t)>& work);

}  // namespace fenceline
