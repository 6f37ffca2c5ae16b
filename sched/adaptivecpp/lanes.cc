#include "sched/adaptivecpp/lanes.h"

#include <algorithm>

namespace fenceline::acpp {

double Lanes::usage(const Lane& lane) {
  double sum = 0;
  for (const Placed& earlier : recent_[lane.device]) {
    const double age_s = static_cast<double>(submissions_ - earlier.submission) * options_.seconds_per_submission;
    if (earlier.lane == lane && age_s < options_.decay_s) sum += 1 - age_s / options_.decay_s;
  }
  return sum;
}

Lanes::Lane Lanes::choose(const Target& target, std::span<const NodeId> required) {
  if (target.group == LaneGroup::kHost) return {.device = 0, .group = LaneGroup::kHost, .index = 0};
  const auto lane = [&](uint32_t index) { return Lane{target.device, target.group, index}; };
  if (target.preferred_lane) return lane(*target.preferred_lane % 2);
  const auto drawback = [&](const Lane& candidate) {
    const auto held = std::ranges::count(required, candidate, [&](NodeId node) { return placed_[node].lane; });
    return std::pair(options_.affinity ? -held : 0, usage(candidate));
  };
  return drawback(lane(1)) < drawback(lane(0)) ? lane(1) : lane(0);
}

Dispatch Lanes::place(NodeId node, const Target& target, std::span<const NodeId> required) {
  const Lane lane = choose(target, required);
  Dispatch dispatch{.lane = numbers_.try_emplace(lane, numbers_.size()).first->second};

  // Elision looks at this node's requirements only, so a lane may wait for one event again and again.
  std::map<Lane, uint64_t> latest;
  for (const NodeId other : required) {
    uint64_t& submission = latest[placed_[other].lane];
    submission = std::max(submission, placed_[other].submission);
  }
  for (const NodeId other : required) {
    const Placed& there = placed_[other];
    const bool other_backend = (there.lane.group == LaneGroup::kHost) != (lane.group == LaneGroup::kHost);
    if (other_backend || (there.lane != lane && there.submission == latest[there.lane]))
      dispatch.waits.push_back(other);
  }

  if (placed_.size() <= node) placed_.resize(node + 1);
  placed_[node] = {lane, submissions_++};
  if (lane.group != LaneGroup::kHost) {
    std::deque<Placed>& recent = recent_[lane.device];
    recent.push_back(placed_[node]);
    if (recent.size() > options_.history) recent.pop_front();
  }
  return dispatch;
}

}  // namespace fenceline::acpp
