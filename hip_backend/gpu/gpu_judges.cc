#include "hip_backend/gpu/gpu_judges.h"

#include <fmt/format.h>

#include <algorithm>

#include "hip_backend/trace/traced_graph.h"
#include "model/checker.h"
#include "model/random.h"
#include "model/simulator.h"

namespace fenceline::hip {
namespace {

constexpr size_t kMaxStalledFindings = 4;
constexpr int kSteeredNativeRuns = 8;
constexpr std::string_view kNotProved = "no fault was observed on the GPU, which does not prove that there is none";

class GpuBackend final : public Backend {
 public:
  explicit GpuBackend(const HipOptions& options) : gpu_(options) {}

  Confirmation confirm(const Report& report) override {
    const auto is_miscounted = [](const Finding& finding) {
      return finding.node != kNoNode && !finding.buffer && finding.kind != FindingKind::kMisplaced;
    };
    if (std::ranges::any_of(report.findings, is_miscounted)) {
      return {.notes = {"not run on the GPU, whose stamps need each node to run once"}};
    }
    try {
      return report.findings.empty() ? explore(report.subject()) : expose(report);
    } catch (const PolicyFailure& failure) {
      return {.findings = {failure.finding()}};
    } catch (const Undecided& doubt) {
      return {.doubts = {doubt.what()}};
    }
  }

 private:
  // Looks for a run that the simulator does not allow.
  Confirmation explore(const Schedule& schedule) {
    for (const Pace& pace : paces_without_witness(schedule)) {
      if (std::optional<Finding> mismatch = disallowed(schedule, gpu_.run(schedule, pace)))
        return {.findings = {*mismatch}};
    }
    return {.notes = {std::string(kNotProved)}};
  }

  // Tries to make the report's races happen.
  Confirmation expose(const Report& report) {
    const Schedule& schedule = report.subject();
    Confirmation result;
    for (const Finding& finding : report.findings) {
      const bool is_race = finding.kind == FindingKind::kUnordered || finding.relaunch_kind == FindingKind::kUnordered;
      if (!is_race || result.notes.size() == kMaxStalledFindings) continue;
      const Observation run = gpu_.run(schedule, pace_stalling(schedule, finding.before));
      if (std::optional<Finding> mismatch = disallowed(schedule, run)) {
        result.findings.push_back(*std::move(mismatch));
        break;
      }
      result.notes.push_back(fmt::format("{} on the GPU: {} starting before {} has finished",
                                         run.overtook(finding.before, finding.after) ? "observed" : "not observed",
                                         schedule.node_name(finding.after), schedule.node_name(finding.before)));
    }
    return result;
  }

  Gpu gpu_;
};

class GpuPolicy final : public Policy {
 public:
  explicit GpuPolicy(const HipOptions& options) : gpu_(options) {}

  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    const Graph& flat = graph.flat();
    Plan plan{.is_traced = true, .has_own_stream_count = true};
    std::vector<SeenOn> devices(flat.size(), DeviceId{0});
    for (NodeId node = 0; node < flat.size(); ++node) {
      if (!flat.silent(node) && flat.kind(node) != NodeKind::kKernel) devices[node].reset();
    }
    if (std::ranges::contains(devices, SeenOn())) {
      plan.notes.emplace_back(
          "only kernels are observed on a GPU: of other nodes, only the order through them was judged");
    }
    const Graph observed = as_traced(graph, devices);

    // The streams are unknown, so a random half of the nodes is slow each time. The first run stalls kEntry instead.
    Random random(flat.size());
    for (int attempt = 0; attempt < kSteeredNativeRuns; ++attempt) {
      Schedule slow{.graph = graph};
      for (NodeId node = 0; node < flat.size(); ++node)
        slow.ops.push_back(Op::run(attempt == 0 ? 1 : random.below(2), node));
      if (attempt == 0) slow.launch_stream = 0;
      Schedule seen = as_observed(observed, gpu_.run_native(graph, pace_slowing(slow, 0), options));
      const bool is_faulty = check(seen, CheckOptions::verdict_only()).verdict == Verdict::kFault;
      if (attempt == 0 || is_faulty) plan.schedule = std::move(seen);
      if (is_faulty) return plan;
    }
    plan.notes.emplace_back(kNotProved);
    return plan;
  }

 private:
  Gpu gpu_;
};

}  // namespace

std::optional<Finding> disallowed(const Schedule& schedule, const Observation& run) {
  std::vector<OpId> run_ops(kFirstNodeSlot + schedule.graph.flat().size());
  run_ops[slot_of(kEntry)] = kEntry;
  run_ops[slot_of(kExit)] = kExit;
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    const Op& op = schedule.ops[id];
    if (op.kind != OpKind::kRun || schedule.graph.flat().silent(op.target)) continue;
    run_ops[slot_of(op.target)] = id;
    if (!run.ran(op.target)) {
      return Finding{.kind = FindingKind::kMismatch,
                     .detail = fmt::format("{} never ran on the GPU", schedule.node_name(op.target))};
    }
  }
  const std::vector<Observation::Event> events = run.events();
  std::vector<Step> steps;
  steps.reserve(events.size());
  for (const auto [node, finishes] : events) steps.push_back({run_ops[slot_of(node)], finishes});
  const size_t allowed = allowed_run_steps(schedule, steps);
  if (allowed == steps.size()) return std::nullopt;
  return Finding{.kind = FindingKind::kMismatch,
                 .detail = fmt::format("on the GPU, {} started sooner than the simulator allows",
                                       schedule.node_name(events[allowed].node))};
}

Schedule as_observed(const Graph& graph, const Observation& run) {
  // A stream for each node that is running at one time. A start waits for the latest end on every other stream.
  struct Lane {
    NodeId running = kNoNode;
    // Ends are events, numbered from 1: its own latest, and the latest of all when it last started a node.
    EventId ended = 0;
    EventId seen = 0;
  };
  Schedule schedule{.graph = graph, .launch_stream = 0};
  std::vector<Lane> lanes(1);
  EventId ends = 0;
  for (const auto [node, finishes] : run.events()) {
    if (finishes && node == kExit) continue;
    // Stream 0 is left to kEntry and kExit, which are its two ends.
    const auto lane =
        node >= kEntry ? lanes.begin()
                       : std::ranges::find(lanes.begin() + 1, lanes.end(), finishes ? node : kNoNode, &Lane::running);
    const StreamId stream = lane - lanes.begin();
    if (lane == lanes.end()) lanes.emplace_back();
    lanes[stream].running = finishes ? kNoNode : node;
    if (finishes) {
      schedule.ops.push_back(Op::record(stream, lanes[stream].ended = ++ends));
      continue;
    }
    for (StreamId other = 0; other < lanes.size(); ++other) {
      if (other != stream && lanes[other].ended > lanes[stream].seen)
        schedule.ops.push_back(Op::wait(stream, lanes[other].ended));
    }
    lanes[stream].seen = ends;
    if (node < kEntry) schedule.ops.push_back(Op::run(stream, node));
  }
  return schedule;
}

std::unique_ptr<Policy> make_gpu_policy(const HipOptions& options) { return std::make_unique<GpuPolicy>(options); }
std::unique_ptr<Backend> make_gpu_backend(const HipOptions& options) { return std::make_unique<GpuBackend>(options); }

}  // namespace fenceline::hip
