// The experiments of docs/gpu.md, on a real GPU:  trials TIMING GRAPH...
#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "formats/json/json.h"
#include "formats/read.h"
#include "hip_backend/gpu/gpu_judges.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/timing/bounds.h"
#include "proptests/generators.h"
#include "sched/policies.h"
#include "sched/prune.h"

namespace fenceline {
namespace {

constexpr int kDamagedSchedules = 1000;
// The gaps between the kernels of a native graph on an H100.
constexpr Timing kNativeTiming = {.launch_us = 0.9, .wait_us = 0, .signal_us = 0.15};

Schedule schedule_with(std::string_view policy, const Graph& graph, const PolicyOptions& options = {}) {
  return find_builtin_policy(policy)->scheduler(graph, options);
}

// One of `segmented`'s, all of whose waits are needed, less one of them.
Schedule with_a_wait_dropped(Random& random) {
  for (;;) {
    const Schedule right = schedule_with("segmented", random_graph(random, {.min_nodes = 20, .max_nodes = 200}));
    std::vector<OpId> waits;
    for (OpId op = 0; op < right.ops.size(); ++op) {
      if (right.ops[op].kind == OpKind::kWait) waits.push_back(op);
    }
    if (!waits.empty()) return without_ops(right, {&random.pick(waits), 1});
  }
}

// The oracle is the graph alone: an edge, a root or a leaf that the stamps show broken.
bool breaks_an_owed_pair(const Graph& graph, const Observation& run) {
  return check(hip::as_observed(graph, run), CheckOptions::verdict_only()).verdict == Verdict::kFault;
}

void expose_dropped_waits(Gpu& gpu) {
  int plainly = 0;
  int with_witness = 0;
  int without_witness = 0;
  int disallowed = 0;
  for (int index = 0; index < kDamagedSchedules; ++index) {
    Random random = Random::for_case(/*seed=*/1, index);
    const Schedule schedule = with_a_wait_dropped(random);
    const auto shows = [&](const hip::Pace& pace) {
      const Observation run = gpu.run(schedule, pace);
      disallowed += hip::disallowed(schedule, run) ? 1 : 0;
      return breaks_an_owed_pair(schedule.graph, run);
    };
    plainly += shows(pace_at_cost(schedule.graph)) ? 1 : 0;
    with_witness += shows(pace_stalling(schedule, check(schedule).findings.at(0).before)) ? 1 : 0;
    without_witness += std::ranges::any_of(paces_without_witness(schedule), shows) ? 1 : 0;
  }
  fmt::print("of {} schedules with a needed wait dropped, exposed: {} plainly, {} given the witness, {} without it\n",
             kDamagedSchedules, plainly, with_witness, without_witness);
  fmt::print("runs that the simulator does not allow: {}\n\n", disallowed);
}

void show_rocm_faults(Gpu& gpu) {
  std::string nodes;
  for (int node = 0; node < 14; ++node) nodes += fmt::format("n{} ", node);
  for (const std::string& text : {nodes, nodes + "n14 n15 n4>n2 n13>n2 n15>n3 n15>n6 n15>n12 n15>n14 n15>n13"}) {
    const Report report = check(schedule_with("rocm-7.2", graph_of(text)));
    for (const Finding& finding : report.findings) {
      const Observation run = gpu.run(report.schedule, pace_stalling(report.schedule, finding.before));
      fmt::print("rocm-7.2, {} nodes, {}: {}\n", report.stats.nodes, findings_text(report.schedule, {&finding, 1}),
                 run.overtook(finding.before, finding.after) ? "observed" : "not observed");
    }
  }
}

// The graph whose edges are a schedule's stream order and waits.
Graph rebuilt(const Schedule& schedule) {
  GraphBuilder builder = GraphBuilder::with_nodes_of(schedule.graph);
  std::map<StreamId, std::set<NodeId>> streams;
  std::map<EventId, std::set<NodeId>> events;
  for (const Op& op : schedule.ops) {
    std::set<NodeId>& latest = streams[op.stream];
    if (op.kind == OpKind::kRecord) events[op.target] = latest;
    if (op.kind == OpKind::kWait) latest.insert(events[op.target].begin(), events[op.target].end());
    if (op.kind != OpKind::kRun) continue;
    for (const NodeId before : std::exchange(latest, {op.target})) builder.add_edge(before, op.target);
  }
  return prune(std::move(builder).build());
}

void time_graphs(Gpu& gpu, const Timing& timing, std::span<char*> paths) {
  std::vector<double> errors;
  std::string native_rows;
  fmt::print("\n| Graph | Policy | Predicted | Measured | Error |\n");
  for (const char* path : paths) {
    const Graph graph = read_document(std::string(path)).graph();
    const std::string name = std::filesystem::path(path).stem();
    native_rows += fmt::format("| {} | {:.0f} | {:.0f} |", name, gpu.native_makespan_us(graph),
                               gpu.native_makespan_us(prune(graph)));
    for (const std::string_view policy : {"segmented", "fast", "lean"}) {
      const Report report = check(schedule_with(policy, graph, {.timing = timing}), {.timing = timing});
      const double measured_us = gpu.makespan_us(report.schedule);
      const double error = 100 * (report.stats.makespan_us / measured_us - 1);
      errors.push_back(std::abs(error));
      fmt::print("| {} | {} | {:.0f} | {:.0f} | {:+.1f}% |\n", name, policy, report.stats.makespan_us, measured_us,
                 error);
      if (policy != "segmented")
        native_rows += fmt::format(" {:.0f} |", gpu.native_makespan_us(rebuilt(report.schedule)));
    }
    const Graph wide = rebuilt(schedule_with("fast", graph, {.streams = 16, .timing = kNativeTiming}));
    native_rows +=
        fmt::format(" {:.0f} | {:.0f} |\n", gpu.native_makespan_us(wide), critical_path_us(graph, kNativeTiming));
  }
  std::ranges::sort(errors);
  fmt::print("median error {:.1f}%, worst {:.1f}%\n", errors.at(errors.size() / 2), errors.back());
  fmt::print(
      "\n| Native graph | As given | Pruned | From fast | From lean | From fast, 16 streams | Critical path |\n{}",
      native_rows);
}

}  // namespace
}  // namespace fenceline

int main(int count, char** arguments) {
  if (count < 3) {
    fmt::print(stderr, "usage: trials h100|TIMING_FILE GRAPH...\n");
    return 2;
  }
  fenceline::Gpu gpu;
  fenceline::time_graphs(gpu, fenceline::read_timing(arguments[1]), std::span(arguments, count).subspan(2));
  fenceline::expose_dropped_waits(gpu);
  fenceline::show_rocm_faults(gpu);
}
