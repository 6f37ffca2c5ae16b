#include "hip_backend/virtual_judges.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>
#include <ranges>
#include <set>

#include "hip_backend/calls/graph_calls.h"
#include "hip_backend/calls/schedule_calls.h"
#include "hip_backend/protocol/worker_client.h"
#include "hip_backend/trace/packet_nodes.h"
#include "hip_backend/trace/trace_file.h"
#include "hip_backend/trace/traced_plan.h"
#include "model/checker.h"
#include "model/simulator.h"

namespace fenceline::hip {
namespace {

// Comparing whole relations takes quadratic time. Past this many nodes, only owed pairs are compared.
constexpr uint32_t kMaxWholeOrderNodes = 2500;

// Gives `read` the traces of the calls, which are those of `graph`.
auto read_traces_of(WorkerClient& worker, const CallList& calls, const Graph& graph, const auto& read) {
  const std::vector<Trace> traces = worker.trace(calls);
  try {
    static const bool prints_packets = getenv("FENCELINE_PRINT_PACKETS") != nullptr;
    for (const Trace& trace : prints_packets ? traces : std::span<const Trace>()) {
      std::cerr << trace_text(trace, find_packet_nodes(trace, graph.flat()).role_texts());
    }
    return read(traces);
  } catch (const Undecided&) {
    // A runtime whose packets made no sense may be in any state.
    worker.renew();
    throw;
  }
}

class VirtualPolicy final : public Policy {
 public:
  explicit VirtualPolicy(const HipOptions& options) : worker_(options) {}

  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    worker_.configure(runtime_settings(options));
    const CallList calls = graph_calls(graph, worker_.target(), /*launches=*/{{1, 2}});
    if (allocates(graph)) worker_.renew();
    return read_traces_of(worker_, calls, graph,
                          [&](std::span<const Trace> traces) { return plan_from_traces(graph, traces); });
  }

 private:
  WorkerClient worker_;
};

Finding mismatch(Edge pair, std::string detail) {
  return {.kind = FindingKind::kMismatch, .before = pair.from, .after = pair.to, .detail = std::move(detail)};
}

bool has_too_many_streams(const Schedule& schedule) {
  return schedule.ops.size() > kMaxSubmittedStreams &&
         std::set(std::from_range, schedule.ops | std::views::transform(&Op::stream)).size() > kMaxSubmittedStreams;
}

// No release acquires at system scope when a stream waits for an event of another device. Every schedule with such an
// edge would fail for that one known cause, so it is told as a limit of the run.
bool is_unacquired_peer_write(const Graph& flat, const Finding& finding) {
  return finding.lacks_only_acquire && flat.device(finding.before) != flat.device(finding.after);
}

// Takes the packets of a right schedule.
Confirmation unforeseen_fault(const Schedule& packets) {
  Confirmation result;
  Report judged = check(packets, CheckOptions::verdict_only());
  if (std::erase_if(judged.findings,
                    [&](const Finding& found) { return is_unacquired_peer_write(packets.graph.flat(), found); }) > 0) {
    result.notes.emplace_back(
        "the runtime's streams do not acquire at system scope when they wait for another device, which is not held "
        "against the schedule");
  }
  for (const std::string& doubt : judged.doubts) result.doubts.push_back("in the runtime's packets, " + doubt);
  if (judged.findings.empty()) return result;
  const Finding& fault = judged.findings.front();
  const std::string node = fault.node == kNoNode ? "" : fmt::format(" {}", packets.node_name(fault.node));
  result.findings.push_back(mismatch(
      {fault.before, fault.after},
      fmt::format("the schedule is right, but the runtime's packets have a fault: {}{}", to_string(fault.kind), node)));
  return result;
}

std::optional<Finding> order_difference(const Schedule& schedule, const Schedule& packets, bool host_has_waited) {
  if (schedule.graph.flat().size() > kMaxWholeOrderNodes) return std::nullopt;
  const NodeOrder simulated = simulated_order(schedule);
  const NodeOrder real = happens_before(packets);
  if (const std::optional<Edge> lost = simulated.first_pair_not_in(real)) {
    return mismatch(*lost, "the simulator orders this pair, but the runtime's packets do not");
  }
  // HIP has any-order launches of kernels only, and only next to another kernel, so with any it may add order.
  const std::optional<Edge> added = real.first_pair_not_in(simulated);
  if (!added || host_has_waited || std::ranges::any_of(schedule.ops, &Op::any_order)) return std::nullopt;
  return mismatch(*added, "the runtime's packets order this pair, but the simulator does not");
}

Confirmation held_against(const Report& report, const Trace& trace) {
  const Schedule packets = schedule_from_trace(report.subject(), trace);
  Confirmation result = report.verdict == Verdict::kOk ? unforeseen_fault(packets) : Confirmation();
  result.packets = dispatch_count(trace);
  if (!result.findings.empty()) return result;
  if (std::optional<Finding> difference = order_difference(report.subject(), packets, host_waited(trace))) {
    result.findings.push_back(*std::move(difference));
  }
  return result;
}

class VirtualBackend final : public Backend {
 public:
  explicit VirtualBackend(const HipOptions& options) : worker_(options) {}

  Confirmation confirm(const Report& report) override {
    const Schedule& schedule = report.subject();
    if (has_too_many_streams(schedule)) {
      return {.notes = {fmt::format("a schedule of over {} streams is not run through HIP", kMaxSubmittedStreams)}};
    }
    try {
      return read_traces_of(worker_, schedule_calls(schedule, worker_.target()), schedule.graph,
                            [&](std::span<const Trace> traces) { return held_against(report, traces.front()); });
    } catch (const PolicyFailure& failure) {
      return {.findings = {failure.finding()}};
    } catch (const Undecided& doubt) {
      return {.doubts = {doubt.what()}};
    }
  }

 private:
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
