#include "hip_backend/virtual_gpu/log.h"

#include <algorithm>

namespace fenceline::virtual_gpu {
namespace {

// Writers from before this recording had finished before it began.
bool has_writers(const Signal& signal) { return signal.recording == state().recording && !signal.writers.empty(); }

}  // namespace

EntryId log_entry(const Entry& entry) {
  if (!state().logging) return kNotLogged;
  state().trace.entries.push_back(entry);
  return state().trace.entries.size() - 1;
}

void log_writer(Signal& signal, EntryId writer) {
  if (writer == kNotLogged || !state().logging) return;
  if (!has_writers(signal)) signal.writers.clear();
  signal.recording = state().recording;
  signal.writers.push_back(writer);
}

void log_release(EntryId waiter, const Signal& signal) {
  if (waiter == kNotLogged || !state().logging || !has_writers(signal)) return;
  hip::EntryIds& after = state().trace.entries[waiter].after;
  after.insert(after.end(), signal.writers.begin(), signal.writers.end());
}

void log_host_saw(const Signal& signal) {
  if (!state().held || !has_writers(signal)) return;
  const Entry& latest = state().trace.entries.back();
  if (latest.kind == Entry::Kind::kHostWait && std::ranges::equal(latest.after, signal.writers)) return;
  log_release(log_entry({.kind = Entry::Kind::kHostWait}), signal);
}

void log_stuck_work() {
  for (const Queue* queue : state().busy) {
    for (const Work& work : queue->pending) {
      if (work.id == kNotLogged) continue;
      Entry& entry = state().trace.entries[work.id];
      for (const Condition& wait : work.waits) {
        log_release(work.id, *wait.signal);
        if (wait.met()) continue;
        if (wait.signal->producer_entry == kNotLogged) {
          entry.waits_for_nothing = true;
        } else {
          entry.after.push_back(wait.signal->producer_entry);
        }
      }
    }
  }
}

void log_allocation(bool is_freed, const void* address, size_t bytes) {
  if (!state().logging) return;
  const EntryId position = state().trace.entries.size();
  state().trace.allocations.push_back({is_freed, reinterpret_cast<uint64_t>(address), bytes, position});
}

void log_doubt(std::string_view reason) {
  if (state().logging && state().trace.doubt.empty()) state().trace.doubt = reason;
}

}  // namespace fenceline::virtual_gpu
