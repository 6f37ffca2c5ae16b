#include "hip_backend/virtual_gpu/log.h"

namespace fenceline::virtual_gpu {
namespace {

// Writers from before this recording had finished before it began.
bool has_writers(const Signal& signal) { return signal.recording == state().recording && !signal.writers.empty(); }

}  // namespace

EntryId log_entry(const Entry& entry) {
  if (!state().logging) return kNotLogged;
  state().log.entries.push_back(entry);
  return state().log.entries.size() - 1;
}

void log_writer(Signal& signal, EntryId writer) {
  if (writer == kNotLogged || !state().logging) return;
  if (!has_writers(signal)) signal.writers.clear();
  signal.recording = state().recording;
  signal.writers.push_back(writer);
}

void log_release(EntryId waiter, const Signal& signal) {
  if (waiter == kNotLogged || !state().logging || !has_writers(signal)) return;
  std::vector<EntryId>& after = state().log.entries[waiter].after;
  after.insert(after.end(), signal.writers.begin(), signal.writers.end());
}

void log_host_saw(const Signal& signal) {
  if (!state().held || !has_writers(signal)) return;
  const Entry& latest = state().log.entries.back();
  if (latest.kind == Entry::Kind::kHostWait && latest.after == signal.writers) return;
  log_release(log_entry({.kind = Entry::Kind::kHostWait}), signal);
}

void log_stuck_work() {
  for (const Queue* queue : state().busy) {
    for (const Work& work : queue->pending) {
      if (work.id == kNotLogged) continue;
      Entry& entry = state().log.entries[work.id];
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

void log_doubt(std::string_view reason) {
  if (state().logging && state().log.doubt.empty()) state().log.doubt = reason;
}

}  // namespace fenceline::virtual_gpu
