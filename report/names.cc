#include "report/names.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"

namespace fenceline {

Names::Names(const Report& report)
    : schedule_(report.subject()), index_(report.subject()), is_relaunch_(report.both_launches.has_value()) {
  if (!is_relaunch_) return;
  const std::span<const Op> ops = schedule_.ops;
  const auto alike = [&](const Op& first, const Op& second) {
    return first.kind == second.kind && first.stream == second.stream &&
           (first.kind != OpKind::kRun || (launch_of_node(first.target) == 1 && launch_of_node(second.target) == 2));
  };
  if (std::ranges::equal(ops.first(ops.size() / 2), ops.subspan(ops.size() / 2), alike))
    second_launch_ = ops.size() / 2;
}

int Names::launch_of_node(NodeId node) const {
  if (!is_relaunch_) return 0;
  return node == kEntry || node == 0 || (node != 1 && node < schedule_.graph.end_marker(1)) ? 1 : 2;
}

int Names::launch_of_op(OpId op) const {
  if (this->op(op).kind == OpKind::kRun) return launch_of_node(this->op(op).target);
  return second_launch_ == kNoOp ? 0 : op < second_launch_ ? 1 : 2;
}

std::string_view Names::id(NodeId node) const {
  const Graph& both = schedule_.graph;
  if (!is_relaunch_ || node >= kEntry || both.parent(node) == kNoNode) return schedule_.node_name(node);
  const NodeId launch = launch_of_node(node) - 1;
  return both.child(launch).flat().name(node - both.inner_base(launch));
}

std::vector<NodeId> Names::holders(NodeId node) const {
  std::vector<NodeId> holders;
  if (node >= kEntry) return holders;
  while ((node = schedule_.graph.parent(node)) != kNoNode) holders.push_back(node);
  if (is_relaunch_ && !holders.empty()) holders.pop_back();
  std::ranges::reverse(holders);
  return holders;
}

Op Names::op(OpId op) const {
  return op < kEntry ? schedule_.ops[op] : Op::run(schedule_.launch_stream.value_or(0), op);
}

std::string Names::target(OpId op) const {
  const Op found = this->op(op);
  return found.kind == OpKind::kRun ? std::string(id(found.target)) : target_name(schedule_, found);
}

uint32_t Names::position(OpId op) const {
  return index_.position(op) - (op >= second_launch_ ? index_.position(second_launch_) : 0);
}

std::string Names::node_text(NodeId node) const {
  std::string where;
  for (const NodeId holder : holders(node)) where += (where.empty() ? "in " : " > ") + short_name(id(holder));
  if (is_relaunch_ && node < kEntry)
    where += fmt::format("{}launch {}", where.empty() ? "" : ", ", launch_of_node(node));
  return short_name(id(node)) + (where.empty() ? "" : " (" + where + ")");
}

std::string Names::action_text(OpId op) const {
  const std::string name = short_name(target(op));
  return fmt::format("{}{}{}", to_string(this->op(op).kind), name.empty() ? "" : " ", name);
}

std::string Names::position_text(OpId op) const {
  if (op >= kEntry) return "";
  const std::string text = fmt::format("ops[{}]", position(op));
  return second_launch_ == kNoOp ? text : fmt::format("launch {} {}", op < second_launch_ ? 1 : 2, text);
}

std::string Names::op_text(OpId op) const {
  const StreamId stream = this->op(op).stream;
  if (op >= kEntry) return fmt::format("the {} of stream {}", op == kEntry ? "start" : "end", stream);
  return fmt::format("{} ({}) on {}", position_text(op), action_text(op), stream_text(schedule_, stream));
}

std::string short_name(std::string_view name) { return printable(name, /*max_characters=*/72); }

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

}  // namespace fenceline
