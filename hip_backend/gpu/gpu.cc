#include "hip_backend/gpu/gpu.h"

#include <algorithm>
#include <numeric>
#include <set>

#include "hip_backend/calls/graph_calls.h"
#include "hip_backend/calls/schedule_calls.h"
#include "hip_backend/protocol/worker_client.h"
#include "model/timing/timeline.h"

namespace fenceline {
namespace {

using hip::Pace;
using hip::Stamp;

constexpr uint32_t kMinSlowdownNs = 200'000;
// What a stall allows for each op beyond its spin: several times a launch call or a gap between kernels.
constexpr uint64_t kAllowancePerOpNs = 10'000;
constexpr uint64_t kMinStallNs = 1'000'000;
constexpr uint64_t kMaxStallNs = 2'000'000'000;
constexpr size_t kMaxSlowedStreams = 16;
constexpr int kTimedRuns = 7;

template <class Run>
double median_makespan_us(const Graph& graph, Run run) {
  Pace pace = pace_at_cost(graph);
  pace.fill_queues_first = true;
  pace.warm_ups = 1;
  std::array<double, kTimedRuns> times{};
  for (double& time : times) time = run(pace).makespan_us();
  std::ranges::sort(times);
  return times[kTimedRuns / 2];
}

}  // namespace

double Observation::makespan_us() const {
  const uint64_t first = ran(kEntry) ? stamp(kEntry).end_ns : 0;
  uint64_t last = first;
  for (const Stamp& node : std::span(stamps_).subspan(hip::kFirstNodeSlot)) last = std::max(last, node.end_ns);
  return (last - first) / 1e3;
}

std::vector<Observation::Event> Observation::events() const {
  std::vector<Event> all;
  for (hip::Slot slot = 0; slot < stamps_.size(); ++slot) {
    if (ran(hip::node_in(slot))) all.insert(all.end(), {{hip::node_in(slot), false}, {hip::node_in(slot), true}});
  }
  std::ranges::sort(all, {}, [&](Event event) {
    return event.finishes ? stamp(event.node).end_count : stamp(event.node).start_count;
  });
  return all;
}

Pace pace_at_cost(const Graph& graph) {
  const Graph& flat = graph.flat();
  Pace pace{.spin_ns = std::vector<uint32_t>(hip::kFirstNodeSlot + flat.size())};
  for (NodeId node = 0; node < flat.size(); ++node) {
    if (!flat.silent(node)) pace.spin_ns[hip::slot_of(node)] = 1e3 * std::min(flat.cost_us(node), kMaxSpinUs);
  }
  return pace;
}

Pace pace_stalling(const Schedule& schedule, NodeId node) {
  Pace pace = pace_at_cost(schedule.graph);
  const uint64_t rest_ns =
      std::accumulate(pace.spin_ns.begin(), pace.spin_ns.end(), kAllowancePerOpNs * schedule.ops.size());
  pace.spin_ns[hip::slot_of(node)] = std::min(kMinStallNs + rest_ns, kMaxStallNs);
  return pace;
}

Pace pace_slowing(const Schedule& schedule, StreamId stream) {
  const Graph& flat = schedule.graph.flat();
  std::vector<bool> is_here(flat.size());
  for (const Op& op : schedule.ops) {
    if (op.kind == OpKind::kRun && op.stream == stream && !op.any_order) is_here[op.target] = true;
  }
  std::vector<NodeId> producers;
  if (schedule.launch_stream == stream) producers.push_back(kEntry);
  for (const Op& op : schedule.ops) {
    if (op.kind != OpKind::kRun || op.stream != stream || flat.silent(op.target)) continue;
    const std::span<const NodeId> successors = flat.successors(op.target);
    const auto follows_here = [&](NodeId node) { return is_here[node] && !flat.silent(node); };
    const bool is_private =
        !successors.empty() && std::ranges::all_of(successors, follows_here) && flat.accesses(op.target).empty();
    if (!is_private) producers.push_back(op.target);
  }
  // Long enough for the other streams, and the host, to do all that does not wait for this kernel.
  const double rest_ns =
      1.5e3 * timeline(schedule, Timing()).makespan_us + kAllowancePerOpNs / 2.0 * schedule.ops.size();
  const uint64_t slowdown_ns =
      std::max<double>(std::min(rest_ns, 1.0 * kMaxStallNs / (producers.size() + 1)), kMinSlowdownNs);
  Pace pace = pace_at_cost(schedule.graph);
  for (const NodeId node : producers) pace.spin_ns[hip::slot_of(node)] += slowdown_ns;
  return pace;
}

std::vector<Pace> paces_without_witness(const Schedule& schedule) {
  std::set<StreamId> streams;
  if (schedule.launch_stream) streams.insert(*schedule.launch_stream);
  for (const Op& op : schedule.ops) {
    if (op.kind == OpKind::kRun && streams.size() < kMaxSlowedStreams) streams.insert(op.stream);
  }
  std::vector<Pace> paces = {pace_at_cost(schedule.graph)};
  for (const StreamId stream : streams) paces.push_back(pace_slowing(schedule, stream));
  return paces;
}

Gpu::Gpu(const HipOptions& options) : worker_(std::make_unique<hip::WorkerClient>(options)) {}
Gpu::~Gpu() = default;

Observation Gpu::run(const Schedule& schedule, const Pace& pace) {
  return Observation(
      worker_->stamp(hip::schedule_calls(schedule, worker_->target(), /*recordings=*/pace.warm_ups + 1), pace));
}

Observation Gpu::run_native(const Graph& graph, const Pace& pace, const PolicyOptions& options) {
  worker_->configure(hip::runtime_settings(options));
  const std::vector<uint32_t> one_launch_each(pace.warm_ups + 1, 1);
  return Observation(worker_->stamp(hip::graph_calls(graph, worker_->target(), one_launch_each), pace));
}

double Gpu::makespan_us(const Schedule& schedule) {
  return median_makespan_us(schedule.graph, [&](const Pace& pace) { return run(schedule, pace); });
}

double Gpu::native_makespan_us(const Graph& graph) {
  return median_makespan_us(graph, [&](const Pace& pace) { return run_native(graph, pace); });
}

}  // namespace fenceline
