#include "model/notation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sstream>

namespace fenceline {
namespace {

constexpr std::string_view kSuffixMarks = ":=@?!";

// Removes and returns the text up to the first of `stops`.
std::string take_until(std::string_view& text, std::string_view stops) {
  const std::string taken(text.substr(0, text.find_first_of(stops)));
  text.remove_prefix(taken.size());
  return taken;
}

void apply_suffix(Node& node, char mark, const std::string& value) {
  if (mark == '=') node.cost_us = std::stod(value);
  if (mark == '@') node.device = std::stoul(value);
  if (mark == '?') node.reads.push_back(value);
  if (mark == '!') node.writes.push_back(value);
  if (mark != ':') return;
  if (value == "disabled") {
    node.enabled = false;
  } else if (const auto kind = node_kind_named(value)) {
    node.kind = *kind;
  } else {
    throw InputError("unknown node kind " + value);
  }
}

// Reads up to and including a closing brace, or to the end.
Graph read_graph(std::string_view& text) {
  constexpr std::string_view kStops = ":=@?!{}> \n";
  std::vector<Node> nodes;
  GraphBuilder builder;
  NodeId previous = kNoNode;
  bool after_arrow = false;
  while (!text.empty()) {
    const char next = text.front();
    if (!kStops.contains(next)) {
      const std::string id = take_until(text, kStops);
      const NodeId node = std::ranges::find(nodes, id, &Node::id) - nodes.begin();
      if (node == nodes.size()) nodes.push_back({.id = id});
      if (std::exchange(after_arrow, false)) builder.add_edge(previous, node);
      previous = node;
      continue;
    }
    text.remove_prefix(1);
    if (next == '}') break;
    after_arrow = next == '>';
    if (kSuffixMarks.contains(next)) apply_suffix(nodes.at(previous), next, take_until(text, kStops));
    if (next == '{') {
      nodes.at(previous).kind = NodeKind::kChild;
      nodes[previous].graph = read_graph(text);
    }
  }
  for (const Node& node : nodes) builder.add_node(node);
  return std::move(builder).build();
}

uint32_t intern(std::vector<std::string>& names, const std::string& name) {
  if (!std::ranges::contains(names, name)) names.push_back(name);
  return std::ranges::find(names, name) - names.begin();
}

Op read_op(Schedule& schedule, StreamId stream, const std::string& verb, const std::string& object) {
  if (verb == "record") return Op::record(stream, intern(schedule.event_names, object));
  if (verb == "wait") return Op::wait(stream, intern(schedule.event_names, object));
  if (verb == "set") return Op::set(stream, intern(schedule.signal_names, object));
  if (verb == "reset") return Op::reset(stream, intern(schedule.signal_names, object));
  if (verb == "await") return Op::await(stream, intern(schedule.signal_names, object));
  if (verb == "sync") return Op::sync(stream);
  for (const Scope scope : {Scope::kNone, Scope::kDevice, Scope::kSystem}) {
    if (verb == "fence" && object == to_string(scope)) return Op::fence(stream, scope);
    if (verb == "acquire" && object == to_string(scope)) return Op::acquire(stream, scope);
  }
  for (NodeId node = 0; node < schedule.graph.flat().size(); ++node) {
    if (schedule.node_name(node) != object) continue;
    if (verb == "run") return Op::run(stream, node);
    if (verb == "any") return Op::run_any_order(stream, node);
  }
  throw InputError(fmt::format("cannot read the op '{} {}'", verb, object));
}

std::string op_text(const Schedule& schedule, const Op& op) {
  const std::string_view verb = op.any_order ? "any" : to_string(op.kind);
  if (op.kind == OpKind::kRun) return fmt::format("{} {}", verb, schedule.node_name(op.target));
  if (op.uses_event()) return fmt::format("{} {}", verb, schedule.event_name(op.target));
  if (op.uses_signal()) return fmt::format("{} {}", verb, schedule.signal_name(op.target));
  if (op.has_scope()) return fmt::format("{} {}", verb, to_string(op.scope()));
  return std::string(verb);
}

}  // namespace

Graph graph_of(std::string_view text) { return read_graph(text); }

std::string graph_text(const Graph& graph) {
  std::string text;
  const auto out = std::back_inserter(text);
  for (NodeId id = 0; id < graph.size(); ++id) {
    const Node node = graph.node(id);
    text += node.id;
    if (node.kind != NodeKind::kKernel && node.kind != NodeKind::kChild)
      fmt::format_to(out, ":{}", to_string(node.kind));
    if (!node.enabled) text += ":disabled";
    if (node.cost_us != 1) fmt::format_to(out, "={}", node.cost_us);
    if (node.device != 0) fmt::format_to(out, "@{}", node.device);
    for (const std::string& buffer : node.reads) text += "?" + buffer;
    for (const std::string& buffer : node.writes) text += "!" + buffer;
    if (node.kind == NodeKind::kChild) text += "{" + graph_text(node.graph) + "}";
    text += ' ';
  }
  for (const auto [from, to] : graph.edges()) fmt::format_to(out, "{}>{} ", graph.name(from), graph.name(to));
  if (!text.empty()) text.pop_back();
  return text;
}

Schedule schedule_of(const Graph& graph, std::string_view text) {
  Schedule schedule{.graph = graph, .launch_stream = 0};
  StreamId stream = 0;
  std::istringstream ops{std::string(text)};
  for (std::string op; std::getline(ops, op, ';');) {
    std::istringstream words(op);
    std::string verb;
    std::string object;
    if (!(words >> verb)) continue;
    if (verb.ends_with(':')) {
      stream = std::stoul(verb);
      words >> verb;
    }
    words >> object;
    schedule.ops.push_back(read_op(schedule, stream, verb, object));
  }
  return schedule;
}

std::string ops_text(const Schedule& schedule) {
  std::vector<std::string> parts;
  std::optional<StreamId> stream;
  for (const Op& op : schedule.ops) {
    const bool same_stream = std::exchange(stream, op.stream) == op.stream;
    parts.push_back((same_stream ? "" : fmt::format("{}: ", op.stream)) + op_text(schedule, op));
  }
  return fmt::to_string(fmt::join(parts, "; "));
}

std::string findings_text(const Schedule& schedule, std::span<const Finding> findings) {
  std::vector<std::string> parts;
  for (const Finding& finding : findings) {
    std::string text(to_string(finding.kind));
    if (finding.kind == FindingKind::kRelaunch) text += fmt::format(" {}", to_string(finding.relaunch_kind));
    if (finding.node != kNoNode) {
      text += fmt::format(" {}", schedule.node_name(finding.node));
    } else if (finding.before != kNoNode) {
      text += fmt::format(" {}>{}", schedule.node_name(finding.before), schedule.node_name(finding.after));
    }
    if (finding.lacks_only_acquire) text += " unacquired";
    if (finding.kind == FindingKind::kDeadlock || finding.relaunch_kind == FindingKind::kDeadlock) {
      text += finding.certain ? " certain" : " possible";
    }
    parts.push_back(std::move(text));
  }
  std::ranges::sort(parts);
  return parts.empty() ? "ok" : fmt::to_string(fmt::join(parts, ", "));
}

}  // namespace fenceline
