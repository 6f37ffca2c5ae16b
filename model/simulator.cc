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
using simulation::Obligations;
using simulation::Observer;
using simulation::Queues;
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

// Runs one interleaving until nothing can move. `pick` chooses among a number of ops that may be able to, `see` is
// shown each move before it is made, and the run `held` never finishes.
template <class Pick, class See>
Machine::State run_to_the_end(const Machine& machine, Index held, Pick pick, See see) {
  Machine::State state = machine.initial_state();
  // Each running op and each stream's next one is a candidate, or is parked in a list under its obstacle.
  std::vector<Index> candidates(std::from_range, machine.stream_starts());
  std::vector<Index> first_parked(state.size(), Machine::kNone);
  std::vector<Index> next_parked(machine.size());
  const auto unpark = [&](Index place) {
    for (Index op = std::exchange(first_parked[place], Machine::kNone); op != Machine::kNone; op = next_parked[op]) {
      candidates.push_back(op);
    }
  };
  while (!candidates.empty()) {
    std::swap(candidates[pick(candidates.size())], candidates.back());
    const Index index = candidates.back();
    candidates.pop_back();
    if (state[index] == Machine::kRunning) {
      see(state, index);
      Machine::finish(state, index);
    } else if (const Index obstacle = machine.obstacle(state, index); obstacle != Machine::kNone) {
      next_parked[index] = std::exchange(first_parked[obstacle], index);
      continue;
    } else {
      see(state, index);
      machine.start(state, index);
      if (machine.next_in_stream(index) != Machine::kNone) candidates.push_back(machine.next_in_stream(index));
      if (state[index] == Machine::kRunning && index != held) candidates.push_back(index);
      if (machine.op(index).kind == OpKind::kSet) unpark(machine.place_of_signal(machine.op(index).target));
    }
    unpark(index);
  }
  return state;
}

Machine::State run_holding(const Machine& machine, Index held) {
  return run_to_the_end(machine, held, [](size_t count) { return count - 1; }, [](const Machine::State&, Index) {});
}

}  // namespace

Simulation simulate_one(const Schedule& schedule, uint64_t seed) {
  const Obligations obligations(schedule.graph);
  const Machine machine(schedule, obligations, Queues::kShared);
  Observer observer(obligations, machine);
  if (!observer.can_see_all()) return {.complete = false};
  Simulation result;
  result.steps.reserve(machine.size() + obligations.size() + 2);
  std::vector<bool> starts(machine.size());
  Random random(seed);
  const auto see = [&](const Machine::State& state, Index index) {
    const bool finishes = state[index] == Machine::kRunning;
    result.steps.push_back(machine.step(index, finishes));
    starts[index] = true;
    if (!finishes) observer.see_start(state, index);
  };
  const Machine::State last =
      run_to_the_end(machine, Machine::kNone, [&](size_t count) { return random.below(count); }, see);

  result.findings = observer.findings(starts);
  if (!machine.all_finished(last)) result.findings.push_back({.kind = FindingKind::kDeadlock});
  sort_findings(result.findings);
  return result;
}

Simulation simulate_all(const Schedule& schedule, uint32_t max_states) {
  const Obligations obligations(schedule.graph);
  const Machine without_queues(schedule, obligations, Queues::kSeparate);
  Observer observer(obligations, without_queues);
  if (!observer.can_see_all()) return {.complete = false};
  const Exploration order = visit_all_states(without_queues, &observer, max_states);
  const Exploration progress =
      schedule.queues.empty() ? order
                              : visit_all_states(Machine(schedule, obligations, Queues::kShared), nullptr, max_states);

  Simulation result{.findings = observer.findings(progress.starts), .complete = order.complete && progress.complete};
  if (progress.can_deadlock || order.can_deadlock) {
    result.findings.push_back({.kind = FindingKind::kDeadlock, .certain = !progress.can_finish && progress.complete});
  }
  sort_findings(result.findings);
  return result;
}

Simulation replay(const Schedule& schedule, std::span<const Step> steps) {
  const Obligations obligations(schedule.graph);
  const Machine machine(schedule, obligations, Queues::kSeparate);
  const Machine with_queues(schedule, obligations, Queues::kShared);
  Observer observer(obligations, machine);
  if (!observer.can_see_all()) return {.complete = false};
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
  if (is_deadlock(queues_allow_it ? with_queues : machine, state)) {
    result.findings.push_back({.kind = FindingKind::kDeadlock});
  }
  sort_findings(result.findings);
  return result;
}

size_t allowed_run_steps(const Schedule& schedule, std::span<const Step> steps) {
  const Obligations obligations(schedule.graph);
  const Machine machine(schedule, obligations, Queues::kSeparate);
  const auto is_observed = [&](Index index) {
    const Op& op = machine.op(index);
    return op.kind == OpKind::kRun && machine.run_count(op.target) > 0;
  };
  Machine::State state = machine.initial_state();
  std::vector<Index> heads(std::from_range, machine.stream_starts());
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
  const Obligations obligations(schedule.graph);
  const Machine machine(schedule, obligations, Queues::kSeparate);
  const Machine::State free_run = run_holding(Machine(schedule, obligations, Queues::kShared), Machine::kNone);
  std::vector<Index> runs;
  for (Index index = 0; index < machine.size(); ++index) {
    const Op& op = machine.op(index);
    if (op.kind == OpKind::kRun && machine.run_of(op.target) == index && Machine::finished(free_run, index)) {
      runs.push_back(index);
    }
  }
  NodeOrder order(obligations.size());
  for (const Index held : runs) {
    const Machine::State state = run_holding(machine, held);
    for (const Index other : runs) {
      if (state[other] == Machine::kWaiting) order.set(machine.op(held).target, machine.op(other).target);
    }
  }
  return order;
}

}  // namespace fenceline
