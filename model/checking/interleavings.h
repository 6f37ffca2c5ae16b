// Visits every order in which a schedule's choices can execute.
//
// All other ops are monotone: executing one never blocks another. So a state need only say which choices have been
// made. From that follow the most that can have happened (Heads) and the least that must have (Past). Node u is then
// certain to finish before v starts if it is in the Past of every state whose Heads have passed v.
//
// A schedule without choices has one state, which already tells whether it can finish.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "model/checking/frontier.h"

namespace fenceline::checking {

class Interleavings {
 public:
  struct State {
    // These three tell states apart. `passed` holds, for each op of the route, the Past that has got through it.
    std::vector<Tick> heads;
    std::vector<bool> signals;
    std::vector<std::vector<Tick>> passed;
    std::vector<Tick> past;
    const State* parent = nullptr;
    Tick choice = 0;

    // What has come the whole route.
    const std::vector<Tick>& known() const { return passed.empty() ? past : passed.back(); }
    // The state after each choice that led here, first to last.
    std::vector<const State*> path() const;
  };

  Interleavings(const Program& program, const Neighbours& neighbours, Queues queues, Route route, uint32_t max_states);

  // If so, what it found is real, but what it did not find may still exist.
  bool gave_up() const { return gave_up_; }
  size_t state_count() const { return states_.size(); }
  bool can_execute(Tick tick) const { return tick < furthest_[program_.lane(tick)]; }
  // The state in which the fewest ops executed before all lanes blocked, and one in which all finished. Either may be
  // null.
  const State* deadlock() const { return deadlock_; }
  const State* completion() const { return completion_; }
  // Every op that executed on the way to `state`, in an order in which they could.
  std::vector<Tick> trace(const State& state) const;

  // Whether the choices put the route between the two in every state that lets `after` start.
  bool guarantees(Place before, Place after) const;
  // Of the states in which they do not, the one that adds least to `needed`, the Past of `after`.
  const State* counterexample(Place before, Place after, const Past& needed) const;

 private:
  // For a lane and each head that it had, the least that was known in any state that got at least so far.
  using Floors = std::vector<std::map<Tick, std::vector<Tick>>>;

  void explore(uint32_t max_states);
  std::optional<State> after_choice(const State& state, Tick choice);
  void note_end(const State& state);
  void find_floors();

  const Program& program_;
  const Neighbours& neighbours_;
  Queues queues_;
  Route route_;
  std::deque<State> states_;
  std::vector<Tick> furthest_;
  size_t work_ = 0;
  bool gave_up_ = false;
  const State* deadlock_ = nullptr;
  const State* completion_ = nullptr;
  Floors floors_;
};

}  // namespace fenceline::checking
