#include "hip_backend/virtual_gpu/execution.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "hip_backend/virtual_gpu/log.h"

namespace fenceline::virtual_gpu {
namespace {

thread_local std::optional<EntryId> handler_entry;

bool is_ready(const Queue& queue) {
  return !queue.pending.empty() && std::ranges::all_of(queue.pending.front().waits, &Condition::met);
}

void check_use(const Signal& signal, uint64_t use) {
  if (signal.use != use) log_doubt("the runtime reused a signal while a packet still needed it");
}

void finish_first(Queue& queue) {
  const Work& work = queue.pending.front();
  for (const Condition& wait : work.waits) {
    check_use(*wait.signal, wait.use);
    log_release(work.id, *wait.signal);
  }
  const auto [destination, source, bytes] = work.entry.copy;
  if (work.entry.kind == Entry::Kind::kCopy) {
    std::memmove(reinterpret_cast<void*>(destination), reinterpret_cast<const void*>(source), bytes);
  } else if (work.entry.kind == Entry::Kind::kDispatch && state().kernel_body) {
    state().kernel_body(work.entry);
  }
  if (Signal* signal = work.completion) {
    check_use(*signal, work.completion_use);
    signal->abi.start_ts = now_ns();
    signal->abi.end_ts = signal->abi.start_ts + 1;
    signal->abi.value = signal->abi.value - 1;
    signal->producer = nullptr;
    signal->producer_entry = kNotLogged;
    log_writer(*signal, work.id);
  }
  queue.pending.pop_front();
}

void forget_idle_queues() {
  std::erase_if(state().busy, [](const Queue* queue) { return queue->pending.empty(); });
}

void finish_ready_work() {
  for (bool moved = true; moved;) {
    moved = false;
    for (Queue* queue : state().busy) {
      for (; is_ready(*queue); moved = true) finish_first(*queue);
    }
    forget_idle_queues();
  }
}

// The queue whose first work has to finish next for the condition to come true, if any can.
Queue* needed_for(const Condition& wanted) {
  const Condition* condition = &wanted;
  for (size_t hops = 0; hops <= state().busy.size(); ++hops) {
    Queue* queue = condition->signal->producer;
    if (queue == nullptr || queue->pending.empty()) return nullptr;
    if (is_ready(*queue)) return queue;
    condition = &*std::ranges::find_if_not(queue->pending.front().waits, &Condition::met);
  }
  return nullptr;
}

auto due_handler() {
  return std::ranges::find_if(state().handlers, [](const Handler& handler) { return handler.condition.met(); });
}

void wake_handler_thread() {
  if (!state().handler_running && due_handler() != state().handlers.end()) state().handlers_due.notify_one();
}

// What the runtime submits next depends on which of its handlers have run, so in a recording they all run first. One
// that sleeps may want a lock that the host holds, and is left to run later.
void let_handlers_catch_up(Lock& lock) {
  const auto caught_up = [] { return !state().handler_running && due_handler() == state().handlers.end(); };
  while (!state().progress.wait_for(lock, std::chrono::milliseconds(1), caught_up)) {
    if (!state().handler_running) continue;
    const pid_t thread = state().handler_thread;
    lock.unlock();
    const bool is_blocked = is_asleep(thread);
    lock.lock();
    if (is_blocked) return;
  }
}

}  // namespace

void submit(Queue& queue, Work work, hsa_signal_t completion) {
  work.entry.signals = completion.handle != 0;
  // Nearly all entries are dispatches whose arguments only the trace needs, so those are moved and not copied.
  hip::Dispatch dispatch = state().kernel_body ? work.entry.dispatch : std::exchange(work.entry.dispatch, {});
  work.id = log_entry(work.entry);
  if (work.id != kNotLogged) state().trace.entries[work.id].dispatch = std::move(dispatch);
  if (completion.handle != 0) {
    work.completion = &Signal::of(completion);
    work.completion_use = work.completion->use;
    work.completion->producer = &queue;
    work.completion->producer_entry = work.id;
  }
  if (queue.pending.empty()) state().busy.push_back(&queue);
  queue.pending.push_back(std::move(work));
}

void react() {
  if (!state().held) {
    finish_ready_work();
    wake_handler_thread();
  }
  state().progress.notify_all();
}

void block_on(const Condition& condition, Lock& lock) {
  while (!condition.met()) {
    if (Queue* queue = needed_for(condition)) {
      finish_first(*queue);
      forget_idle_queues();
      continue;
    }
    wake_handler_thread();
    state().progress.wait(lock);
  }
  wake_handler_thread();
  if (state().held && !in_handler()) let_handlers_catch_up(lock);
}

bool run_one_handler(Lock& lock) {
  const auto due = due_handler();
  if (state().handler_running || due == state().handlers.end()) return false;
  const Handler handler = *due;
  state().handlers.erase(due);
  state().handler_running = true;
  handler_entry = log_entry({.kind = Entry::Kind::kHandler});
  log_release(*handler_entry, *handler.condition.signal);
  const int64_t value = handler.condition.signal->abi.value;

  lock.unlock();
  const bool again = handler.function(value, handler.argument);
  lock.lock();

  handler_entry.reset();
  state().handler_running = false;
  if (again) state().handlers.push_back(handler);
  state().progress.notify_all();
  return true;
}

void settle(Lock& lock) {
  do {
    state().progress.wait(lock, [] { return !state().handler_running; });
    finish_ready_work();
  } while (run_one_handler(lock));
}

bool in_handler() { return handler_entry.has_value(); }
EntryId running_handler() { return handler_entry.value_or(kNotLogged); }

}  // namespace fenceline::virtual_gpu
