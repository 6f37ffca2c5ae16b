#include "model/checking/frontier.h"

#include <algorithm>

namespace fenceline::checking {

bool Heads::finished() const {
  return std::ranges::all_of(heads_, [&](Tick head) { return head == program_->never(); });
}

Tick Heads::blocker(Tick head) const {
  const Tick in_queue = queues_ == Queues::kHonoured ? neighbours_->previous_in_queue[head] : 0;
  for (const Tick needed : {program_->sync_before(head), in_queue, program_->source(head)}) {
    if (!executed(needed)) return needed;
  }
  return 0;
}

template <class Passes>
size_t Heads::advance_passing(Passes passes_choice, std::vector<Tick>* trace) {
  size_t work = 0;
  for (bool moved = true; moved;) {
    moved = false;
    for (const Tick& head : heads_) {
      for (++work; head != program_->never() && blocker(head) == 0; ++work) {
        if (program_->is_choice(head) && !passes_choice(program_->op(head))) break;
        if (trace != nullptr) trace->push_back(head);
        execute(head);
        moved = true;
      }
    }
  }
  return work;
}

size_t Heads::advance(std::vector<Tick>* trace) {
  return advance_passing([](Op) { return false; }, trace);
}

size_t Heads::advance(const std::vector<bool>& signals, std::vector<Tick>* trace) {
  return advance_passing(
      [&](Op op) { return op.kind == OpKind::kAwait && signals[op.target] && program_->stays_set(op.target); }, trace);
}

void Heads::advance_past_choices(std::vector<Tick>& trace) {
  advance_passing([](Op) { return true; }, &trace);
}

void Past::include(Tick tick, std::vector<Tick>& added) {
  const auto extend_lane = [&](Tick to) {
    Tick& last = last_[program_->lane(to)];
    for (Tick at = to; at > last; at = neighbours_->previous[at]) added.push_back(at);
    last = std::max(last, to);
  };
  size_t visited = added.size();
  for (extend_lane(tick); visited < added.size(); ++visited) {
    extend_lane(program_->source(added[visited]));
    extend_lane(program_->sync_before(added[visited]));
  }
}

std::vector<Tick> Past::include_before_start(Tick tick, std::vector<Tick>& added) {
  include(program_->sync_before(tick), added);
  std::vector<Tick> started = {tick};
  while (program_->op(started.back()).any_order && neighbours_->previous[started.back()] != 0) {
    started.push_back(neighbours_->previous[started.back()]);
  }
  include(neighbours_->previous[started.back()], added);
  include(program_->source(started.back()), added);
  std::erase_if(started, [&](Tick op) { return op != tick && contains(op); });
  std::ranges::reverse(started);
  return started;
}

}  // namespace fenceline::checking
