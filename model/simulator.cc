#include "model/simulator.h"

#include <algorithm>
#include <tuple>
#include <unordered_set>
#include <utility>

#include "model/random.h"
#include "model/simulation/observer.h"

namespace fenceline {
namespace {

using simulation::Machine;
using simulation::Observer;
using Index = Machine::Index;

void sort_findings(std::vector<Finding>& findings) {
  std::ranges::sort(findings, {},
                    [](const Finding& one) { return std::tuple(one.kind, one.node, one.before, one.after); });
}

bool is_deadlock(const Machine& machine, const Machine::State& state) {
  for (Index index = 0; index < machine.size(); ++index) {
    if (state[index] == Machine::kRunning || machine.may_start(state, index)) return false;
  }
  return !machine.all_finished(state);
}

struct Exploration {
  std::vector<bool> starts;
  bool can_deadlock = false;
  bool can_finish = false;
  bool complete = true;
};

Exploration visit_all_states(const Machine& machine, Observer* observer, uint32_t max_states) {
  Exploration result{.starts = std::vector<bool>(machine.size())};
  std::unordered_set<Machine::State> seen = {machine.initial_state()};
  std::vector<const Machine::State*> pending = {&*seen.begin()};
  while (!pending.empty() && seen.size() <= max_states) {
    const Machine::State& state = *pending.back();
    pending.pop_back();
    bool moved = false;
    for (Index index = 0; index < machine.size(); ++index) {
      const bool running = state[index] == Machine::kRunning;
      if (!running && !machine.may_start(state, index)) continue;
      moved = result.starts[index] = true;
      Machine::State next = state;
      if (running) {
        Machine::finish(next, index);
      } else {
        if (observer != nullptr) observer->see_start(state, index);
        machine.start(next, index);
      }
      if (const auto [entry, is_new] = seen.insert(std::move(next)); is_new) pending.push_back(&*entry);
    }
    if (!moved) (machine.all_finished(state) ? result.can_finish : result.can_deadlock) = true;
  }
  result.complete = pending.empty();
  return result;
}

// Moves everything that can move, except that `held` never finishes.
Machine::State run_holding(const Machine& machine, Index held) {
  Machine::State state = machine.initial_state();
  std::vector<Index> heads(machine.stream_starts().begin(), machine.stream_starts().end());
  for (bool moved = true; moved;) {
    moved = false;
    for (Index& head : heads) {
      for (; head != Machine::kNone && machine.may_start(state, head); head = machine.next_in_stream(head)) {
        machine.start(state, head);
        if (head != held) Machine::finish(state, head);
        moved = true;
      }
    }
  }
  return state;
}

}  // namespace

Simulation simulate_one(const Schedule& schedule, uint64_t seed) {
  const Machine machine(schedule, /*honour_queues=*/true);
  Observer observer(schedule, machine);
  Machine::State state = machine.initial_state();
  Simulation result;
  result.steps.reserve(machine.size() + schedule.graph.flat().size() + 2);
  std::vector<bool> starts(machine.size());
  Random random(seed);

  // Each running op and each stream's next one. Those before `blocked` have been tried since the last move.
  std::vector<Index> candidates(machine.stream_starts().begin(), machine.stream_starts().end());
  for (size_t blocked = 0; blocked < candidates.size();) {
    std::swap(candidates[blocked], candidates[blocked + random.below(candidates.size() - blocked)]);
    const Index index = candidates[blocked];
    const bool running = state[index] == Machine::kRunning;
    if (!running && !machine.may_start(state, index)) {
      ++blocked;
      continue;
    }
    result.steps.push_back(machine.step(index, running));
    if (running) {
      Machine::finish(state, index);
    } else {
      starts[index] = true;
      observer.see_start(state, index);
      machine.start(state, index);
      if (machine.next_in_stream(index) != Machine::kNone) candidates.push_back(machine.next_in_stream(index));
    }
    if (Machine::finished(state, index)) {
      candidates[blocked] = candidates.back();
      candidates.pop_back();
    }
    blocked = 0;
  }

  result.findings = observer.findings(starts);
  if (!candidates.empty()) result.findings.push_back({.kind = FindingKind::kDeadlock});
  sort_findings(result.findings);
  result.complete = observer.knows_all_pairs();
  return result;
}

Simulation simulate_all(const Schedule& schedule, uint32_t max_states) {
  const Machine without_queues(schedule, /*honour_queues=*/false);
  Observer observer(schedule, without_queues);
  const Exploration order = visit_all_states(without_queues, &observer, max_states);
  const Exploration progress = schedule.queues.empty()
                                   ? order
                                   : visit_all_states(Machine(schedule, /*honour_queues=*/true), nullptr, max_states);

  Simulation result{.findings = observer.findings(progress.starts),
                    .complete = order.complete && progress.complete && observer.knows_all_pairs()};
  if (progress.can_deadlock) {
    result.findings.push_back({.kind = FindingKind::kDeadlock, .certain = !progress.can_finish && progress.complete});
  }
  sort_findings(result.findings);
  return result;
}

Simulation replay(const Schedule& schedule, std::span<const Step> steps) {
  const Machine machine(schedule, /*honour_queues=*/false);
  const Machine with_queues(schedule, /*honour_queues=*/true);
  Observer observer(schedule, machine);
  Machine::State state = machine.initial_state();
  Simulation result;
  bool queues_allow_it = true;
  for (const Step& step : steps) {
    const Index index = machine.index_of(step.op);
    result.complete = index != Machine::kNone && machine.may_move(state, index, step.finishes);
    if (!result.complete) break;
    result.steps.push_back(step);
    if (step.finishes) {
      Machine::finish(state, index);
    } else {
      queues_allow_it &= with_queues.may_start(state, index);
      observer.see_start(state, index);
      machine.start(state, index);
    }
  }
  result.findings = observer.findings(std::vector<bool>(machine.size(), true));
  if (queues_allow_it && is_deadlock(with_queues, state)) result.findings.push_back({.kind = FindingKind::kDeadlock});
  sort_findings(result.findings);
  return result;
}

size_t allowed_run_steps(const Schedule& schedule, std::span<const Step> steps) {
  const Machine machine(schedule, /*honour_queues=*/false);
  const auto is_observed = [&](Index index) {
    const Op& op = machine.op(index);
    return op.kind == OpKind::kRun && (op.target >= kEntry || !schedule.graph.flat().silent(op.target));
  };
  Machine::State state = machine.initial_state();
  std::vector<Index> heads(machine.stream_starts().begin(), machine.stream_starts().end());
  const auto execute_unobserved = [&] {
    for (bool moved = true; std::exchange(moved, false);) {
      for (Index& head : heads) {
        for (; head != Machine::kNone; head = machine.next_in_stream(head)) {
          if (state[head] != Machine::kWaiting) continue;
          if (is_observed(head) || !machine.may_start(state, head)) break;
          machine.start(state, head);
          Machine::finish(state, head);
          moved = true;
        }
      }
    }
  };
  for (size_t taken = 0; taken < steps.size(); ++taken) {
    execute_unobserved();
    const Index index = machine.index_of(steps[taken].op);
    if (index == Machine::kNone || !machine.may_move(state, index, steps[taken].finishes)) return taken;
    steps[taken].finishes ? Machine::finish(state, index) : machine.start(state, index);
  }
  return steps.size();
}

NodeOrder simulated_order(const Schedule& schedule) {
  const Machine machine(schedule, /*honour_queues=*/false);
  const Observer observer(schedule, machine);
  const Machine::State free_run = run_holding(Machine(schedule, /*honour_queues=*/true), Machine::kNone);
  std::vector<Index> runs;
  for (Index index = 0; index < machine.size(); ++index) {
    const Op& op = machine.op(index);
    if (op.kind == OpKind::kRun && observer.run_of(op.target) == index && Machine::finished(free_run, index)) {
      runs.push_back(index);
    }
  }
  NodeOrder order(schedule.graph.flat().size());
  for (const Index held : runs) {
    const Machine::State state = run_holding(machine, held);
    for (const Index other : runs) {
      if (state[other] == Machine::kWaiting) order.set(machine.op(held).target, machine.op(other).target);
    }
  }
  return order;
}

}  // namespace fenceline
