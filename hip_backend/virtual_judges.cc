#include "hip_backend/virtual_judges.h"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <set>

#include "hip_backend/traced_graph.h"
#include "hip_backend/worker_client.h"
#include "model/checker.h"
#include "model/simulator.h"

namespace fenceline::hip {
namespace {

// Comparing whole relations takes quadratic time. Past this many nodes, only owed pairs are compared.
constexpr uint32_t kMaxWholeOrderNodes = 2500;

Schedule schedule_of(const Graph& graph, Trace& trace, bool has_launch_stream) {
  Schedule schedule{.graph = graph,
                    .ops = std::move(trace.ops),
                    .launch_stream = has_launch_stream ? std::optional<StreamId>(0) : std::nullopt,
                    .release = trace.release,
                    .acquire = trace.acquire};
  for (const auto [stream, device] : trace.stream_devices) schedule.stream_devices[stream] = device;
  return schedule;
}

// What a runtime does with an alloc node depends on the state of its memory pools.
bool allocates(const Graph& flat) {
  return std::ranges::any_of(flat.topological_order(),
                             [&](NodeId node) { return flat.kind(node) == NodeKind::kAlloc; });
}

class VirtualPolicy final : public Policy {
 public:
  explicit VirtualPolicy(const HipOptions& options) : worker_(options) {}

  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    worker_.configure(runtime_settings(options));
    if (allocates(graph.flat())) worker_.ask(WireWriter() << Request::kRenew);
    WireReader answer = worker_.ask(WireWriter() << Request::kTraceGraph << graph);
    auto once = answer.read<Trace>();
    std::optional<Trace> again;
    if (answer.read<bool>()) {
      again = answer.read<Trace>();
      std::ranges::transform(once.devices, again->devices, once.devices.begin(), std::ranges::max);
    }
    Plan plan{.is_traced = true,
              .packets = once.packets,
              .has_own_stream_count = true,
              .notes = limits(graph.flat(), once.devices)};
    const Graph traced = plan.notes.empty() ? graph : as_traced(graph, once.devices);
    plan.schedule = schedule_of(traced, once, /*has_launch_stream=*/true);
    if (!again) return plan;

    plan.packets += again->packets;
    plan.both_launches = schedule_of(twice(traced), *again, /*has_launch_stream=*/true);
    const uint32_t size = traced.flat().size();
    const std::array bases = {plan.both_launches->graph.inner_base(0), plan.both_launches->graph.inner_base(1)};
    for (Op& op : plan.both_launches->ops) {
      if (op.kind == OpKind::kRun) op.target = bases[op.target / size] + op.target % size;
    }
    return plan;
  }

 private:
  static std::vector<std::string> limits(const Graph& flat, std::span<const uint32_t> devices) {
    std::set<std::string> notes;
    for (NodeId node = 0; node < flat.size(); ++node) {
      if (devices[node] == Trace::kNoTrace) {
        notes.insert(fmt::format("{} nodes left no packets to know them by: only the order through them was judged",
                                 to_string(flat.kind(node))));
      } else if (devices[node] != flat.device(node) && flat.kind(node) == NodeKind::kKernel) {
        throw PolicyFailure(FindingKind::kRejected, "the runtime ran a kernel on another device than its own");
      } else if (devices[node] != flat.device(node)) {
        notes.emplace("the runtime ran a copy or fill on another device than its node's");
      }
    }
    return {notes.begin(), notes.end()};
  }

  WorkerClient worker_;
};

class VirtualBackend final : public Backend {
 public:
  explicit VirtualBackend(const HipOptions& options) : worker_(options) {}

  void confirm(Report& report) override {
    if (has_too_many_streams(report.schedule)) {
      report.notes.push_back(fmt::format("a schedule of over {} streams is not run through HIP", kMaxSubmittedStreams));
      return;
    }
    try {
      auto trace = worker_.ask(WireWriter() << Request::kTraceSchedule << report.schedule).read<Trace>();
      report.stats.packets += trace.packets;
      const Schedule packets = schedule_of(report.schedule.graph, trace, report.schedule.launch_stream.has_value());
      std::optional<Finding> difference = unforeseen_fault(report, packets);
      if (!difference) difference = order_difference(report.schedule, packets, trace.host_waited);
      if (difference) report.add(*std::move(difference));
    } catch (const PolicyFailure& failure) {
      report.add(failure.finding());
    } catch (const Undecided& doubt) {
      report.leave_undecided(doubt.what());
    }
  }

 private:
  static bool has_too_many_streams(const Schedule& schedule) {
    return schedule.ops.size() > kMaxSubmittedStreams &&
           std::set(std::from_range, schedule.ops | std::views::transform(&Op::stream)).size() > kMaxSubmittedStreams;
  }

  static Finding mismatch(Edge pair, std::string detail) {
    return {.kind = FindingKind::kMismatch, .before = pair.from, .after = pair.to, .detail = std::move(detail)};
  }

  // No release acquires at system scope when a stream waits for an event of another device. Every schedule with such an
  // edge would fail for that one known cause, so it is told as a limit of the run.
  static bool is_unacquired_peer_write(const Schedule& packets, const Finding& finding) {
    const Graph& flat = packets.graph.flat();
    return finding.lacks_only_acquire && flat.device(finding.before) != flat.device(finding.after);
  }

  static std::optional<Finding> unforeseen_fault(Report& report, const Schedule& packets) {
    if (report.verdict != Verdict::kOk) return std::nullopt;
    Report judged = check(packets, CheckOptions::verdict_only());
    if (std::erase_if(judged.findings, [&](const Finding& found) { return is_unacquired_peer_write(packets, found); }) >
        0) {
      report.notes.emplace_back(
          "the runtime's streams do not acquire at system scope when they wait for another device, which is not held "
          "against the "
          "schedule");
    }
    for (const std::string& doubt : judged.doubts) report.leave_undecided("in the runtime's packets, " + doubt);
    if (judged.findings.empty()) return std::nullopt;
    const Finding& fault = judged.findings.front();
    const std::string node = fault.node == kNoNode ? "" : fmt::format(" {}", packets.node_name(fault.node));
    return mismatch({fault.before, fault.after},
                    fmt::format("the schedule is right, but the runtime's packets have a fault: {}{}",
                                to_string(fault.kind), node));
  }

  // HIP has any-order launches of kernels only, and only next to another kernel.
  static bool may_add_order(const Schedule& schedule) { return std::ranges::any_of(schedule.ops, &Op::any_order); }

  static std::optional<Finding> order_difference(const Schedule& schedule, const Schedule& packets, bool host_waited) {
    if (schedule.graph.flat().size() > kMaxWholeOrderNodes) return std::nullopt;
    const NodeOrder simulated = simulated_order(schedule);
    const NodeOrder real = happens_before(packets);
    if (const std::optional<Edge> lost = simulated.first_pair_not_in(real)) {
      return mismatch(*lost, "the simulator orders this pair, but the runtime's packets do not");
    }
    const std::optional<Edge> added = real.first_pair_not_in(simulated);
    if (!added || host_waited || may_add_order(schedule)) return std::nullopt;
    return mismatch(*added, "the runtime's packets order this pair, but the simulator does not");
  }

  WorkerClient worker_;
};

}  // namespace

std::unique_ptr<Policy> make_virtual_policy(const HipOptions& options) {
  return std::make_unique<VirtualPolicy>(options);
}
std::unique_ptr<Backend> make_virtual_backend(const HipOptions& options) {
  return std::make_unique<VirtualBackend>(options);
}

}  // namespace fenceline::hip
