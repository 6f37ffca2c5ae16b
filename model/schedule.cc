#include "model/schedule.h"

#include <algorithm>
#include <array>
#include <utility>

namespace fenceline {
namespace {

std::string name_or_number(const std::vector<std::string>& names, char prefix, uint32_t id) {
  if (id < names.size()) return names[id];
  std::string name = prefix + std::to_string(id);
  while (std::ranges::contains(names, name)) name += '\'';
  return name;
}

uint32_t count_targets(const std::vector<Op>& ops, bool (Op::*uses)() const) {
  uint32_t count = 0;
  for (const Op& op : ops) {
    if ((op.*uses)()) count = std::max(count, op.target + 1);
  }
  return count;
}

}  // namespace

std::string Schedule::event_name(EventId event) const { return name_or_number(event_names, 'e', event); }
std::string Schedule::signal_name(SignalId signal) const { return name_or_number(signal_names, 'g', signal); }

std::string_view Schedule::node_name(NodeId node) const {
  if (node == kEntry) return "@entry";
  if (node == kExit) return "@exit";
  return graph.flat().name(node);
}

uint32_t Schedule::event_count() const { return count_targets(ops, &Op::uses_event); }
uint32_t Schedule::signal_count() const { return count_targets(ops, &Op::uses_signal); }

std::string_view to_string(OpKind kind) {
  constexpr std::array kNames = {"run", "record", "wait", "set", "reset", "await", "fence", "sync", "acquire"};
  return kNames[static_cast<size_t>(kind)];
}

std::string_view to_string(Scope scope) {
  constexpr std::array kNames = {"none", "device", "system"};
  return kNames[static_cast<size_t>(scope)];
}

Schedule twice(const Schedule& schedule) {
  Schedule both = schedule;
  both.graph = twice(schedule.graph);
  both.ops.clear();
  for (const NodeId launch : {0U, 1U}) {
    const NodeId base = both.graph.inner_base(launch);
    for (Op op : schedule.ops) {
      if (op.kind == OpKind::kRun) op.target += base;
      both.ops.push_back(op);
    }
  }
  return both;
}

Schedule without_ops(const Schedule& schedule, std::span<const OpId> removed) {
  std::vector<bool> is_removed(schedule.ops.size());
  for (const OpId op : removed) is_removed[op] = true;
  Schedule rest = schedule;
  rest.ops.clear();
  bool written_op_started = false;
  for (OpId id = 0; id < schedule.ops.size(); ++id) {
    Op op = schedule.ops[id];
    written_op_started &= op.continues;
    if (is_removed[id]) continue;
    op.continues = std::exchange(written_op_started, true);
    rest.ops.push_back(op);
  }
  return rest;
}

}  // namespace fenceline
