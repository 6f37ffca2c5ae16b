// Two views of how far a schedule has got, each one tick for each lane: the most that can have happened, and the least
// that must have.
#pragma once

#include <vector>

#include "model/checking/program.h"

namespace fenceline::checking {

// Hardware queues count for deadlock and time, never as proof of order.
enum class Queues : bool { kIgnored, kHonoured };

// The most that can have happened: each lane's first op that has not executed, or Program::never().
class Heads {
 public:
  Heads(const Program& program, const Neighbours& neighbours, Queues queues, Route route = {})
      : program_(&program),
        neighbours_(&neighbours),
        queues_(queues),
        route_(std::move(route)),
        heads_(neighbours.first) {}

  std::span<const Tick> ticks() const { return heads_; }
  void assign(std::span<const Tick> ticks) { heads_.assign(ticks.begin(), ticks.end()); }
  bool executed(Tick tick) const { return tick < heads_[program_->lane(tick)]; }
  // What a lane's head is waiting for, the state of signals aside; or 0.
  Tick blocker(Tick head) const;

  void execute(Tick head) { heads_[program_->lane(head)] = neighbours_->next[head]; }
  // Executes all that can be without a choice, and lists it in `trace` if there is one. Returns a measure of its work.
  size_t advance(std::vector<Tick>* trace = nullptr);
  // The same, and also the awaits of those `signals` that are set for good: when they execute changes nothing.
  size_t advance(const std::vector<bool>& signals, std::vector<Tick>* trace = nullptr);
  // The same, as if reusable signals never blocked.
  void advance_past_choices(std::vector<Tick>& trace);

 private:
  template <class Passes>
  size_t advance_passing(Passes passes_choice, std::vector<Tick>* trace);

  const Program* program_;
  const Neighbours* neighbours_;
  Queues queues_;
  Route route_;
  std::vector<Tick> heads_;
};

// The least that must have happened: each lane's last op that has finished, or 0. It ignores reusable signals.
class Past {
 public:
  Past(const Program& program, const Neighbours& neighbours)
      : program_(&program), neighbours_(&neighbours), last_(program.lane_count()) {}

  std::span<const Tick> ticks() const { return last_; }
  void assign(std::span<const Tick> ticks) { last_.assign(ticks.begin(), ticks.end()); }
  bool contains(Tick tick) const { return tick <= last_[program_->lane(tick)]; }

  // Adds the op, its lane up to there, and all that they wait for. Lists what was new in `added`, in no order.
  void include(Tick tick, std::vector<Tick>& added);
  // Adds what must have finished for the op to start. Returns the ops of its lane that must also have started, and then
  // the op itself: more than one only if it runs in any order.
  std::vector<Tick> include_before_start(Tick tick, std::vector<Tick>& added);

 private:
  const Program* program_;
  const Neighbours* neighbours_;
  std::vector<Tick> last_;
};

}  // namespace fenceline::checking
