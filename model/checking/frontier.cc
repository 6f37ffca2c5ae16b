#include "model/checking/frontier.h"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <utility>

namespace fenceline::checking {

Tick Heads::blocker(Tick head) const {
  const Tick in_queue = queues_ == Queues::kHonoured ? neighbours_->previous_in_queue[head] : 0;
  for (const Tick needed : {program_->sync_before(head), in_queue, program_->source(head)}) {
    if (!executed(needed)) return needed;
  }
  return 0;
}

// A blocked lane is tried again only when the lane that it waits for has moved. Going round all lanes until none moves
// would take quadratic time for a chain through many streams.
template <class Passes>
size_t Heads::advance_passing(Passes passes_choice, std::vector<Tick>* trace) {
  constexpr Lane kNoLane = ~Lane{0};
  // Linked lists of lanes: those to try, and for each lane those that wait for it.
  struct Links {
    Lane next;
    Lane first_waiter = kNoLane;
  };
  boost::container::small_vector<Links, 16> links(heads_.size());
  Lane to_try = kNoLane;
  const auto push = [&](Lane& list, Lane lane) { links[lane].next = std::exchange(list, lane); };
  const auto pop = [&](Lane& list) { return std::exchange(list, links[list].next); };
  for (Lane lane = heads_.size(); lane-- > 0;) push(to_try, lane);

  size_t work = 0;
  while (to_try != kNoLane) {
    const Lane lane = pop(to_try);
    for (++work; heads_[lane] != program_->never(); ++work) {
      const Tick head = heads_[lane];
      if (const Tick awaited = blocker(head); awaited != 0) {
        if (awaited != program_->never()) push(links[program_->lane(awaited)].first_waiter, lane);
        break;
      }
      if (program_->is_choice(head, route_) && !passes_choice(program_->op(head))) break;
      if (trace != nullptr) trace->push_back(head);
      execute(head);
      while (links[lane].first_waiter != kNoLane) push(to_try, pop(links[lane].first_waiter));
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
