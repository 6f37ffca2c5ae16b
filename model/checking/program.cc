#include "model/checking/program.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <unordered_map>
#include <utility>

namespace fenceline::checking {

class Program::LaneIndex {
 public:
  Lane of(StreamId stream) {
    uint32_t& entry = stream < low_.size() ? low_[stream] : high_[stream];
    if (entry == 0) entry = ++count_;
    return entry - 1;
  }
  uint32_t count() const { return count_; }

 private:
  // Lanes plus one.
  std::array<uint32_t, 128> low_{};
  std::unordered_map<StreamId, uint32_t> high_;
  uint32_t count_ = 0;
};

Program::Program(const Schedule& schedule)
    : schedule_(schedule),
      flat_(schedule.graph.flat()),
      exit_tick_(schedule.ops.size() + 2),
      entries_(never() + 1),
      places_(slot_count()) {
  LaneIndex lanes;
  read_ops(lanes);
  used_lane_count_ = lanes.count();
  if (schedule.launch_stream) {
    const Lane launch = lanes.of(*schedule.launch_stream);
    entries_[kEntryTick].lane = entries_[exit_tick_].lane = launch;
    places_[slot(kEntry)] = {launch, kEntryTick};
    places_[slot(kExit)] = {launch, exit_tick_};
  }
  if (!schedule.queues.empty()) share_queues(lanes);
  lane_count_ = std::max(lanes.count(), 1U);
  if (!repeated_.empty() || run_count_ != flat_.size() || flat_.has_silent_nodes()) find_missing_and_repeated();
  if (!flat_.is_all_on_device_0() || !schedule.stream_devices.empty()) find_devices();
}

void Program::read_ops(LaneIndex& lanes) {
  // In locals, since the compiler must assume that each store below could change a member.
  const uint32_t nodes = flat_.size();
  uint32_t runs = 0;
  uint32_t waits = 0;
  uint32_t records = 0;
  std::vector<Tick> latest_record;
  bool any_signal = false;
  Tick tick = kEntryTick;
  for (const Op& op : schedule_.ops) {
    const Lane its_lane = lanes.of(op.stream);
    const uint32_t target = op.target;
    entries_[++tick].lane = its_lane;
    if (op.kind == OpKind::kRun) {
      if (target >= nodes) throw InputError("op " + std::to_string(tick - 2) + " runs a node past the last");
      if (std::exchange(places_[slot(target)], {its_lane, tick}).tick != 0) repeated_.push_back(op.target);
      ++runs;
    } else if (op.kind == OpKind::kWait) {
      const Tick record = entries_[tick].source = target < latest_record.size() ? latest_record[target] : 0;
      ++entries_[record].waiters;
      ++waits;
    } else if (op.kind == OpKind::kRecord) {
      if (target >= latest_record.size()) latest_record.resize(std::max<size_t>(size_t{2} * target + 2, 64));
      latest_record[target] = tick;
      ++records;
    } else {
      any_signal |= op.uses_signal();
      records += op.kind == OpKind::kSet;
      sync_count_ += op.kind == OpKind::kSync;
    }
  }
  run_count_ = runs;
  wait_count_ = waits;
  record_count_ = records;
  if (any_signal) bind_signals();
  if (sync_count_ > 0) find_syncs();
}

void Program::bind_signals() {
  struct Uses {
    uint32_t sets = 0;
    Tick set = 0;
    bool reset = false;
    bool awaited = false;
  };
  std::vector<Uses> signals(schedule_.signal_count());
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    const Op current = op(tick);
    if (!current.uses_signal()) continue;
    Uses& uses = signals[current.target];
    uses.reset |= current.kind == OpKind::kReset;
    uses.awaited |= current.kind == OpKind::kAwait;
    if (current.kind != OpKind::kSet) continue;
    ++uses.sets;
    uses.set = tick;
  }
  for (const Uses& uses : signals) {
    needs_search_.push_back(uses.awaited && (uses.sets > 1 || (uses.sets == 1 && uses.reset)));
    stays_set_.push_back(!uses.reset);
    has_choices_ |= needs_search_.back();
  }
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    const Op current = op(tick);
    if (current.kind != OpKind::kAwait) continue;
    ++await_count_;
    if (needs_search_[current.target]) continue;
    const Tick set = signals[current.target].set;
    entries_[tick].source = set == 0 ? never() : set;
    ++entries_[set].waiters;
  }
}

void Program::bind(const std::vector<bool>& signals, std::span<const Tick> sources) {
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    if (op(tick).kind != OpKind::kAwait || !signals[op(tick).target]) continue;
    entries_[tick].source = sources[tick];
    ++entries_[sources[tick]].waiters;
  }
  for (SignalId signal = 0; signal < signals.size(); ++signal) {
    if (signals[signal]) needs_search_[signal] = false;
  }
  has_choices_ = std::ranges::contains(needs_search_, true);
}

void Program::find_syncs() {
  syncs_before_.resize(never() + 1);
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    syncs_before_[tick + 1] = op(tick).kind == OpKind::kSync ? tick : syncs_before_[tick];
  }
}

void Program::share_queues(LaneIndex& lanes) {
  for (const auto [stream, host_stream] : schedule_.queues) {
    lanes.of(stream);
    lanes.of(host_stream);
  }
  queues_.resize(lanes.count());
  std::ranges::iota(queues_, 0);
  const auto root = [&](Lane lane) {
    while (queues_[lane] != lane) lane = queues_[lane] = queues_[queues_[lane]];
    return lane;
  };
  for (const auto [stream, host_stream] : schedule_.queues) {
    const Lane host = root(lanes.of(host_stream));
    queues_[root(lanes.of(stream))] = host;
  }
  for (Lane lane = 0; lane < queues_.size(); ++lane) queues_[lane] = root(lane);
}

void Program::find_missing_and_repeated() {
  for (NodeId node = 0; node < flat_.size(); ++node) {
    if (flat_.silent(node)) {
      stop_judging(node);
    } else if (place(node).tick == 0) {
      missing_.push_back(node);
    }
  }
  std::erase_if(repeated_, [&](NodeId node) { return flat_.silent(node); });
  std::ranges::sort(repeated_);
  repeated_.erase(std::ranges::unique(repeated_).begin(), repeated_.end());
  for (const NodeId node : repeated_) stop_judging(node);
}

std::vector<std::optional<DeviceId>> Program::known_devices() const {
  std::vector<std::optional<DeviceId>> devices(lane_count_);
  // A stream can copy between any devices, so a kernel says more of where it is.
  std::vector<bool> is_settled(lane_count_);
  for (Tick tick = first_tick(); tick < end_tick(); ++tick) {
    const Op current = op(tick);
    if (is_settled[lane(tick)]) continue;
    if (const auto stated = schedule_.stream_devices.find(current.stream); stated != schedule_.stream_devices.end()) {
      devices[lane(tick)] = stated->second;
      is_settled[lane(tick)] = true;
    } else if (current.kind == OpKind::kRun && current.target < kEntry && !flat_.silent(current.target)) {
      const NodeKind kind = flat_.kind(current.target);
      is_settled[lane(tick)] = kind == NodeKind::kKernel;
      if (kind == NodeKind::kKernel || (kind != NodeKind::kHost && !devices[lane(tick)])) {
        devices[lane(tick)] = flat_.device(current.target);
      }
    }
  }
  return devices;
}

void Program::find_devices() {
  for (const std::optional<DeviceId> known : known_devices()) devices_.push_back(known.value_or(0));
  std::vector<bool> is_reported(lane_count_);
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    const Op current = op(tick);
    if (current.kind != OpKind::kRun || flat_.silent(current.target) || is_reported[lane(tick)]) continue;
    if (flat_.kind(current.target) != NodeKind::kKernel || flat_.device(current.target) == device(lane(tick))) continue;
    is_reported[lane(tick)] = true;
    misplaced_.push_back(tick);
  }
}

std::map<DeviceId, uint32_t> Program::streams_by_device() const {
  const std::vector<std::optional<DeviceId>> known = known_devices();
  std::map<DeviceId, uint32_t> counts;
  uint32_t without_device = 0;
  bool launch_lane_runs = false;
  const Lane launch_lane = schedule_.launch_stream ? lane(kEntryTick) : lane_count_;
  for (Tick tick = kEntryTick + 1; tick < exit_tick_; ++tick) {
    launch_lane_runs |= lane(tick) == launch_lane && op(tick).kind == OpKind::kRun;
  }
  for (Lane each = 0; each < used_lane_count_; ++each) {
    if (each == launch_lane && !launch_lane_runs) continue;
    if (!known[each]) {
      ++without_device;
    } else if (is_gpu(*known[each])) {
      ++counts[*known[each]];
    }
  }
  if (flat_.is_all_on_device_0() && without_device > 0) counts[0] += without_device;
  return counts;
}

Neighbours::Neighbours(const Program& program)
    : previous(program.never()),
      next(program.never(), program.never()),
      previous_in_queue(program.never()),
      position(program.never()),
      first(program.lane_count(), program.never()) {
  std::vector<Tick> last(program.lane_count());
  std::vector<Tick> last_in_queue(program.lane_count());
  for (Tick tick = program.first_tick(); tick < program.end_tick(); ++tick) {
    const Lane lane = program.lane(tick);
    previous[tick] = std::exchange(last[lane], tick);
    (previous[tick] == 0 ? first[lane] : next[previous[tick]]) = tick;
    position[tick] = position[previous[tick]] + 1;
    // A sync is the host's doing, and kEntry and kExit are the user's: none is a packet of this schedule.
    const bool is_packet = program.op(tick).kind != OpKind::kSync && program.op_id(tick) < kEntry;
    if (is_packet) previous_in_queue[tick] = std::exchange(last_in_queue[program.queue(lane)], tick);
  }
}

}  // namespace fenceline::checking
