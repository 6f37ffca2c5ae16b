#include "model/checking/signal_binding.h"

#include <algorithm>

#include "model/checking/clocks.h"
#include "model/checking/frontier.h"

namespace fenceline::checking {
namespace {

// Each round can take away order that another signal relied on.
constexpr int kMaxRounds = 4;

// What one execution suggests, by tick.
struct Guess {
  // Of an await, the set that began its phase.
  std::vector<Tick> source;
  // The ops on its signal that must have executed before its stream reaches it.
  std::vector<std::vector<Tick>> follows;
  // By signal: all of its ops executed, and nothing has yet spoken against the guess.
  std::vector<bool> holds;
};

Guess guess_phases(const Program& program, const Neighbours& neighbours) {
  struct Phase {
    bool is_set = false;
    Tick opener = 0;
    Tick previous_opener = 0;
    std::vector<Tick> members;
  };
  std::vector<Phase> phases(program.signal_count());
  Guess guess{std::vector<Tick>(program.never()), std::vector<std::vector<Tick>>(program.never())};
  const auto try_choice = [&](Tick tick, const Op& op) {
    Phase& phase = phases[op.target];
    if (op.kind == OpKind::kAwait) {
      if (!phase.is_set) return false;
      guess.source[tick] = phase.opener;
      guess.follows[tick] = {phase.previous_opener};
    } else if (phase.is_set == (op.kind == OpKind::kSet)) {
      guess.follows[tick] = {phase.opener};
    } else {
      guess.follows[tick] = std::move(phase.members);
      phase = {.is_set = !phase.is_set, .opener = tick, .previous_opener = phase.opener};
    }
    phase.members.push_back(tick);
    return true;
  };

  Heads heads(program, neighbours, Queues::kIgnored);
  for (bool moved = true; std::exchange(moved, false);) {
    heads.advance();
    for (const Tick head : heads.ticks()) {
      if (head == program.never() || !program.is_choice(head, /*route=*/{}) || heads.blocker(head) != 0) continue;
      if (!try_choice(head, program.op(head))) continue;
      heads.execute(head);
      moved = true;
    }
  }
  for (SignalId signal = 0; signal < program.signal_count(); ++signal)
    guess.holds.push_back(program.needs_search(signal));
  for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
    if (program.op(tick).uses_signal() && !heads.executed(tick)) guess.holds[program.op(tick).target] = false;
  }
  return guess;
}

struct PhaseChecker {
  const Program& program;
  const Guess& guess;
  std::vector<bool> holds = guess.holds;

  template <class Clocks>
  void signal(Tick tick, const Clocks& clocks, ClockId clock) {
    for (const Tick earlier : guess.follows[tick]) {
      if (clocks.misses(clock, {program.lane(earlier), earlier})) holds[program.op(tick).target] = false;
    }
  }
};

}  // namespace

void bind_ordered_signals(Program& program, const Neighbours& neighbours) {
  Guess guess = guess_phases(program, neighbours);
  // Assuming all the bindings at once is sound: the first op to go against them would have to come before an op that
  // they, having held until then, force it to follow.
  for (int round = 0; round < kMaxRounds && std::ranges::contains(guess.holds, true); ++round) {
    Program bound = program;
    bound.bind(guess.holds, guess.source);
    std::vector<Tick> order;
    Heads(bound, neighbours, Queues::kIgnored).advance_past_choices(order);
    PhaseChecker checker{.program = bound, .guess = guess};
    sweep_clocks(bound, order, /*route=*/{}, checker);
    if (checker.holds == guess.holds) return program.bind(guess.holds, guess.source);
    guess.holds = checker.holds;
  }
}

}  // namespace fenceline::checking
