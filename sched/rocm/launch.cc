#include "sched/rocm/launch.h"

namespace fenceline::rocm {

Launch::Launch(const Graph& graph) : flat_(graph.flat()), writer_(graph), commands_(flat_.size()) {}

void Launch::submit(StreamId stream, NodeId node, bool with_signal, bool any_order) {
  // The marker that replaces a disabled node is not the command that others wait for.
  if (disabled(node)) {
    commands_[node] = {stream, kNoMark};
    return;
  }
  const NodeKind kind = flat_.kind(node);
  const bool is_kernel = kind == NodeKind::kKernel;
  const Mark mark = any_order && is_kernel ? writer_.run_any_order(stream, node) : writer_.run(stream, node);
  const bool is_marker = !is_kernel && kind != NodeKind::kMemcpy && kind != NodeKind::kMemset;
  commands_[node] = {stream, is_marker || (is_kernel && with_signal) ? mark : kNoMark};
}

void Launch::wait_for(StreamId stream, std::span<const NodeId> nodes) {
  for (const NodeId node : nodes) {
    if (commands_[node].signal == kNoMark) stand_for(commands_[node].stream, node);
  }
  for (const NodeId node : nodes) writer_.wait_across(stream, commands_[node].signal);
}

void require_queues(const Graph& graph, uint32_t queues) {
  if (queues == 0 && graph.size() > 0) throw PolicyFailure(FindingKind::kCrash, "no graph queues: division by zero");
}

}  // namespace fenceline::rocm
