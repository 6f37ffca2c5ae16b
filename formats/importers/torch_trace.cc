#include "formats/importers/torch_trace.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "base/text.h"
#include "formats/limits.h"
#include "model/checker.h"

namespace fenceline {
namespace {

// The profiler numbers the host's calls in order, and tags what each causes on the GPU with that number.
using Correlation = int64_t;

struct Stream {
  uint32_t device;
  int64_t number;
  auto operator<=>(const Stream&) const = default;
};

struct Activity {
  enum class Type : uint8_t { kWork, kRecord, kWait, kEventSync, kStreamSync, kDeviceSync };
  Type type;
  Correlation correlation;
  Stream stream = {};
  // Of a wait or an event sync.
  Correlation record = -1;
  // Of work.
  double start_us = 0;
  double cost_us = 0;
  NodeKind kind = NodeKind::kKernel;
  std::string_view name;

  bool is_work() const { return type == Type::kWork; }
};
using Type = Activity::Type;

int64_t number_or(JsonValue object, std::string_view key, int64_t fallback) {
  const std::optional<JsonValue> value = object.find(key);
  return value ? value->int64() : fallback;
}

// Calls that make the host or a stream wait, without being named a sync or a wait for an event.
bool waits_implicitly(std::string_view call) {
  const auto has = [&](std::string_view part) { return call.contains(part); };
  if (has("WaitValue") || has("BatchMemOp") || has("WaitExternalSemaphores")) return true;
  return (has("Memcpy") || has("Free")) && !has("Async") && !has("Graph");
}

// Picks the activities out of the events, and counts the calls whose effect the trace does not show.
class Collector {
 public:
  std::vector<Activity> collect(JsonValue events, std::vector<std::string>& doubts) {
    for (const JsonValue event : events.items()) {
      const std::optional<JsonValue> category = event.find("cat");
      if (category && category->is_string()) see(event, lower_case(category->string()));
    }
    if (std::ranges::none_of(activities_, &Activity::is_work)) {
      events.fail("the trace has no GPU work: profile with ProfilerActivity.CUDA");
    }
    for (const auto& [correlation, stream] : guessed_records_)
      records_.try_emplace(correlation, with_its_device(stream));
    for (const auto& [correlation, stream] : records_) {
      activities_.push_back({.type = Type::kRecord, .correlation = correlation, .stream = stream});
    }
    // Polling an event shows as a sync too, and orders nothing.
    std::erase_if(activities_, [&](const Activity& each) {
      return each.type == Type::kEventSync && !sync_calls_.contains(each.correlation);
    });
    std::ranges::stable_sort(activities_, {},
                             [](const Activity& each) { return std::pair(each.correlation, each.start_us); });
    doubt_each_stream(doubts);
    if (working_.size() > 1) doubt_order_between_streams(doubts);
    return std::move(activities_);
  }

 private:
  static Stream stream_of(JsonValue args) {
    const std::optional<JsonValue> device = args.find("device");
    return {device ? device->uint32(kMaxDevice) : 0, args.at("stream").int64()};
  }

  // A wait names the stream of its record by number alone, and that stream may be on another device than the wait.
  Stream with_its_device(Stream guess) const {
    if (working_.contains(guess)) return guess;
    const auto found = std::ranges::find(working_, guess.number, &Stream::number);
    return found == working_.end() ? guess : *found;
  }

  void see(JsonValue event, const std::string& category) {
    if (category == "kernel") return see_work(event, NodeKind::kKernel);
    if (category == "gpu_memcpy" || category == "memcpy") return see_work(event, NodeKind::kMemcpy);
    if (category == "gpu_memset" || category == "memset") return see_work(event, NodeKind::kMemset);
    if (category == "cuda_sync") return see_sync(event.at("name").string(), event.at("args"));
    if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime") return see_call(event);
    if (category == "cuda_event") return see_record(event.at("args"));
    // Annotations and the host's operators are not tied to both a stream and a call.
    const std::optional<JsonValue> args = event.find("args");
    if (args && args->is_object() && args->find("stream") && args->find("correlation")) unknown_category_ = category;
  }

  void see_record(JsonValue args) { records_[args.at("correlation").int64()] = stream_of(args); }

  void see_work(JsonValue event, NodeKind kind) {
    const JsonValue args = event.at("args");
    activities_.push_back({.type = Type::kWork,
                           .correlation = args.at("correlation").int64(),
                           .stream = stream_of(args),
                           .start_us = event.at("ts").number(),
                           .cost_us = event.at("dur").microseconds(),
                           .kind = kind,
                           .name = event.at("name").string()});
    working_.insert(activities_.back().stream);
    if (working_.size() > kMaxTraceStreams) event.fail(fmt::format("over the limit of {} streams", kMaxTraceStreams));
  }

  void see_sync(std::string_view name, JsonValue args) {
    Activity sync{.type = Type::kWait, .correlation = args.at("correlation").int64(), .stream = stream_of(args)};
    if (name == "Context Sync" || name == "Stream Sync") {
      sync.type = name == "Stream Sync" ? Type::kStreamSync : Type::kDeviceSync;
    } else if (name == "Stream Wait Event" || name == "Event Sync") {
      if (name == "Event Sync") sync.type = Type::kEventSync;
      if (sync.type == Type::kWait) wait_calls_.insert(sync.correlation);
      sync.record = number_or(args, "wait_on_cuda_event_record_corr_id", -1);
      const int64_t producer = number_or(args, "wait_on_stream", -1);
      if (sync.record < 0 || sync.record >= sync.correlation || producer < 0) return;
      guessed_records_.try_emplace(sync.record, Stream{sync.stream.device, producer});
    } else {
      sync_calls_.insert(sync.correlation);
      return;
    }
    shown_.insert(sync.correlation);
    activities_.push_back(sync);
  }

  // CUDA's runtime and driver calls, and HIP's, differ only in how their names start and end.
  void see_call(JsonValue event) {
    const std::string_view name = event.at("name").string();
    const auto correlation = [&] { return event.at("args").at("correlation").int64(); };
    if (name.contains("StreamWaitEvent")) wait_calls_.insert(correlation());
    if (name.contains("Synchronize")) sync_calls_.insert(correlation());
    if (waits_implicitly(name)) implicit_waits_.emplace(correlation(), name);
    if (name.contains("GraphLaunch")) ++graph_launches_;
    is_rocm_ |= name.starts_with("hip");
  }

  size_t count_hidden(const std::set<Correlation>& calls) const {
    return std::ranges::count_if(calls, [&](Correlation call) { return !shown_.contains(call); });
  }

  // The links come from CUPTI, which ROCm does not have. A captured graph has its edges on both.
  std::string_view advice() const {
    return is_rocm_ ? "on ROCm, capture the work as a graph and check what hipGraphDebugDotPrint writes"
                    : "profile with enable_cuda_sync_events=True and with CUPTI's CUDA_EVENT activity enabled";
  }

  void doubt_each_stream(std::vector<std::string>& doubts) const {
    if (const size_t unlinked = count_hidden(wait_calls_); unlinked > 0) {
      doubts.push_back(fmt::format(
          "{} of the trace's {} stream waits are not linked to their event records, so the order between streams is "
          "unknown; {}",
          unlinked, wait_calls_.size(), advice()));
    }
    if (!unknown_category_.empty()) {
      doubts.push_back(fmt::format("the trace's streams hold events of the category {}, which is not read",
                                   in_quotes(unknown_category_)));
    }
    // Older traces round times to this.
    constexpr double kResolutionUs = 1;
    std::map<Stream, const Activity*> latest;
    size_t early = 0;
    for (const Activity& each : activities_ | std::views::filter(&Activity::is_work)) {
      const Activity* before = std::exchange(latest[each.stream], &each);
      if (before == nullptr) continue;
      // The parallel branches of a graph launch may all be shown on one stream. Two threads' calls may overtake each
      // other.
      const double least_gap_us = before->correlation == each.correlation ? before->cost_us - kResolutionUs : 0;
      early += each.start_us - before->start_us < least_gap_us;
    }
    if (early > 0) {
      doubts.push_back(
          fmt::format("{} kernels or copies started too early to have run in their stream's order", early));
    }
  }

  void doubt_order_between_streams(std::vector<std::string>& doubts) const {
    if (wait_calls_.empty() && sync_calls_.empty() && shown_.empty()) {
      doubts.push_back(fmt::format(
          "the trace has work on {} streams but no wait or sync at all, so they were probably left out of it; {}",
          working_.size(), advice()));
    }
    // Only a call between two pieces of work can order them.
    auto work = activities_ | std::views::filter(&Activity::is_work);
    const Correlation first = work.front().correlation;
    const Correlation last = work.back().correlation;
    if (const size_t hidden = count_hidden({sync_calls_.lower_bound(first), sync_calls_.lower_bound(last)});
        hidden > 0) {
      doubts.push_back(fmt::format("the trace does not say what {} host syncs waited for; {}", hidden, advice()));
    }
    if (const auto call = implicit_waits_.lower_bound(first); call != implicit_waits_.end() && call->first < last) {
      doubts.push_back(fmt::format("the trace does not say what {} waited for", in_quotes(call->second)));
    }
    if (graph_launches_ > 0) {
      doubts.push_back(
          fmt::format("the trace does not show the edges inside its {} graph launches; check what {} writes",
                      graph_launches_, is_rocm_ ? "hipGraphDebugDotPrint" : "cudaGraphDebugDotPrint"));
    }
  }

  std::vector<Activity> activities_;
  std::set<Stream> working_;
  // Those that the trace shows, and those that only a wait tells of.
  std::map<Correlation, Stream> records_;
  std::map<Correlation, Stream> guessed_records_;
  std::set<Correlation> wait_calls_;
  std::set<Correlation> sync_calls_;
  // The waits and syncs that the trace describes in full.
  std::set<Correlation> shown_;
  std::map<Correlation, std::string_view> implicit_waits_;
  size_t graph_launches_ = 0;
  std::string unknown_category_;
  bool is_rocm_ = false;
};

// Turns activities into ops, and the order that those give into edges.
class Replayer {
 public:
  explicit Replayer(JsonValue events) : events_(events) {}

  Schedule replay(std::span<const Activity> activities) && {
    for (const Activity& each : activities) {
      apply(each);
      if (schedule_.ops.size() + copied_ > kMaxOps) events_.fail(fmt::format("more ops than the limit of {}", kMaxOps));
    }
    schedule_.graph = std::move(builder_).build();
    return std::move(schedule_);
  }

 private:
  // Of each stream, the latest node that has to finish first.
  using Frontier = std::map<StreamId, NodeId>;

  struct Lane {
    StreamId id;
    // What the next node has to follow, and what earlier nodes already do.
    Frontier pending;
    Frontier followed;
    bool unsynced = false;
    uint64_t syncs_seen = 0;
  };

  void merge(const Frontier& from, Frontier& into) {
    copied_ += from.size();
    for (const auto& [stream, node] : from) into[stream] = std::max(into[stream], node);
  }

  // A stream keeps its number unless another device's has it.
  Lane& lane_of(Stream stream) {
    auto found = lanes_.find(stream);
    if (found == lanes_.end()) {
      if (lanes_.size() == kMaxTraceStreams)
        events_.fail(fmt::format("over the limit of {} streams", kMaxTraceStreams));
      auto id = static_cast<StreamId>(std::clamp<int64_t>(stream.number, 0, std::numeric_limits<int32_t>::max()));
      while (!ids_.insert(id).second) id += 1000;
      found = lanes_.emplace(stream, Lane{.id = id}).first;
    }
    Lane& lane = found->second;
    if (std::exchange(lane.syncs_seen, syncs_) != syncs_) merge(host_, lane.pending);
    return lane;
  }

  void submit(Lane& lane, Op op) {
    lane.unsynced = true;
    schedule_.ops.push_back(op);
  }

  void run(const Activity& work) {
    Lane& lane = lane_of(work.stream);
    const NodeId node = builder_.add_node({.id = fmt::format("n{}", builder_.size()),
                                           .kind = work.kind,
                                           .label = std::string(work.name),
                                           .cost_us = work.cost_us,
                                           .device = work.stream.device});
    for (const auto& [stream, earlier] : std::exchange(lane.pending, {{lane.id, node}})) {
      const auto [followed, is_new] = lane.followed.try_emplace(stream, earlier);
      if (is_new || followed->second < earlier) builder_.add_edge(followed->second = earlier, node);
    }
    submit(lane, Op::run(lane.id, node));
  }

  void wait(Lane& lane, Correlation record) {
    const auto& [event, frontier] = records_.at(record);
    merge(frontier, lane.pending);
    submit(lane, Op::wait(lane.id, event));
  }

  void sync(Lane& lane) {
    if (!std::exchange(lane.unsynced, false)) return;
    merge(lane.pending, host_);
    ++syncs_;
    schedule_.ops.push_back(Op::sync(lane.id));
  }

  void apply(const Activity& activity) {
    switch (activity.type) {
      case Type::kWork:
        return run(activity);
      case Type::kRecord: {
        Lane& lane = lane_of(activity.stream);
        submit(lane, Op::record(lane.id, records_.size()));
        auto& [event, frontier] = records_[activity.correlation];
        event = schedule_.ops.back().target;
        return merge(lane.pending, frontier);
      }
      case Type::kWait:
        return wait(lane_of(activity.stream), activity.record);
      case Type::kEventSync: {
        // The model's host waits for streams only, so a stream that does nothing else waits for the event.
        Lane& helper = lane_of({.device = kMaxDevice + 1, .number = 1'000'000});
        wait(helper, activity.record);
        return sync(helper);
      }
      case Type::kStreamSync:
        return sync(lane_of(activity.stream));
      case Type::kDeviceSync:
        for (auto& [stream, lane] : lanes_) {
          if (stream.device == activity.stream.device) sync(lane);
        }
    }
  }

  JsonValue events_;
  GraphBuilder builder_;
  Schedule schedule_;
  std::map<Stream, Lane> lanes_;
  std::set<StreamId> ids_;
  std::map<Correlation, std::pair<EventId, Frontier>> records_;
  // What the host has waited for.
  Frontier host_;
  uint64_t syncs_ = 0;
  size_t copied_ = 0;
};

double measured_us(std::span<const Activity> activities, JsonValue events) {
  auto work = activities | std::views::filter(&Activity::is_work);
  const double first_us = std::ranges::min(work, {}, &Activity::start_us).start_us;
  double span_us = 0;
  // Timestamps may count from 1970, where a double has no room for a short duration. So they are subtracted first.
  for (const Activity& each : work) span_us = std::max(span_us, each.start_us - first_us + each.cost_us);
  if (!std::isfinite(span_us)) events.fail("its timestamps are too far apart to subtract");
  return span_us;
}

}  // namespace

Document document_from_torch_trace(JsonValue events) {
  Document document{.has_ops = true, .format = "PyTorch profiler trace"};
  const std::vector<Activity> activities = Collector().collect(events, document.doubts);
  document.schedule = Replayer(events).replay(activities);
  document.measured_us = measured_us(activities, events);
  // Where the other streams fork from the first and join it again, those waits are for work outside the trace. Without
  // a launch stream they would be called redundant.
  Schedule& schedule = document.schedule;
  schedule.launch_stream = schedule.ops.front().stream;
  if (check(schedule, CheckOptions::verdict_only()).verdict != Verdict::kOk) schedule.launch_stream.reset();
  document.warnings.emplace_back(
      "a trace does not say what order the program needs: the edges are the order that it had, so a missing wait "
      "cannot be found");
  return document;
}

}  // namespace fenceline
