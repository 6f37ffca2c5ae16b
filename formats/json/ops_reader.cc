#include "formats/json/ops_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "base/text.h"
#include "formats/json/child_runs.h"
#include "formats/limits.h"

namespace fenceline {
namespace {

// The keys of an op. Those that name an action stand in the order of OpKind, after the two that do not.
constexpr std::array<std::string_view, 11> kOpKeys = {"stream", "any_order", "run",   "record", "wait",   "set",
                                                      "reset",  "await",     "fence", "sync",   "acquire"};
constexpr size_t kFirstAction = 2;

// Digits, with no zero in front of others.
std::optional<uint32_t> canonical_number(std::string_view digits) {
  uint32_t number = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
  if (error != std::errc() || end != digits.end() || (digits.size() > 1 && digits[0] == '0')) return std::nullopt;
  return number;
}

Scope read_scope(JsonValue value) {
  for (const Scope scope : {Scope::kNone, Scope::kDevice, Scope::kSystem}) {
    if (lower_case(value.string()) == to_string(scope)) return scope;
  }
  value.fail(fmt::format("unknown scope {}: expected none, device or system", in_quotes(value.string())));
}

DeviceId read_device(JsonValue value) {
  if (!value.is_string()) return value.uint32(kMaxDevice);
  const std::string name = lower_case(value.string());
  if (name != "host" && name != "dma") value.fail(R"(expected a device's number, "host" or "dma")");
  return name == "host" ? kHostThread : kCopyEngine;
}

// Takes an object whose keys are streams.
std::vector<std::pair<StreamId, JsonValue>> by_stream(JsonValue object) {
  std::vector<std::pair<StreamId, JsonValue>> entries;
  std::set<StreamId> seen;
  for (const auto [key, value] : object.members()) {
    const std::optional<uint32_t> stream = canonical_number(key);
    if (!stream) value.fail(fmt::format("expected a stream's number as the key, found {}", in_quotes(key)));
    if (!seen.insert(*stream).second) value.fail("this key is given twice");
    entries.emplace_back(*stream, value);
  }
  return entries;
}

// Events, or signals. Names such as "e7", which writers make up, give back the ids that they were made from.
class MarkerNames {
 public:
  explicit MarkerNames(char prefix) : prefix_(prefix) {}

  void use(std::string_view name, OpId op) { uses_.emplace_back(name, op); }

  // Sets the ops' targets, and returns the names to keep.
  std::vector<std::string> number(std::vector<Op>& ops) const {
    const auto take_made_up = [&](const auto& use) {
      const auto id = use.first.starts_with(prefix_) ? canonical_number(use.first.substr(1)) : std::nullopt;
      ops[use.second].target = id.value_or(0);
      // Tables are as long as the highest id.
      return id && *id < 4 * ops.size() + 1024;
    };
    std::vector<std::string> names;
    if (std::ranges::all_of(uses_, take_made_up)) return names;
    NameIndex ids(uses_.size() / 2);
    for (const auto& [name, op] : uses_) {
      ops[op].target = ids.add(name, names.size());
      if (ops[op].target == names.size()) names.emplace_back(name);
    }
    return names;
  }

 private:
  char prefix_;
  std::vector<std::pair<std::string_view, OpId>> uses_;
};

class OpsReader {
 public:
  OpsReader(Schedule& schedule, NameIndex ids, NodeId indexed)
      : schedule_(schedule), ids_(std::move(ids)), children_(schedule.graph) {
    const Graph& flat = schedule.graph.flat();
    for (NodeId node = indexed; node < flat.size(); ++node) ids_.add(flat.name(node), node);
  }

  void read(JsonValue ops) {
    schedule_.ops.reserve(ops.size());
    for (const JsonValue op : ops.items()) {
      read_op(op);
      if (schedule_.ops.size() > kMaxOps) op.fail(fmt::format("more ops than the limit of {}", kMaxOps));
    }
    schedule_.event_names = events_.number(schedule_.ops);
    schedule_.signal_names = signals_.number(schedule_.ops);
  }

 private:
  static size_t only_action(JsonValue op, std::span<const std::optional<JsonValue>> fields) {
    size_t action = 0;
    for (size_t key = kFirstAction; key < fields.size(); ++key) {
      if (!fields[key]) continue;
      if (action != 0) {
        op.fail(fmt::format(R"(an op does one thing, but this has both "{}" and "{}")", kOpKeys[action], kOpKeys[key]));
      }
      action = key;
    }
    if (action == 0) op.fail("an op needs one of run, record, wait, set, reset, await, fence, acquire and sync");
    return action;
  }

  void read_op(JsonValue op) {
    const auto fields = op.fields(kOpKeys);
    const size_t action = only_action(op, fields);
    const auto kind = static_cast<OpKind>(action - kFirstAction);
    const JsonValue target = *fields[action];
    const std::optional<JsonValue>& stream = fields[0];
    const std::optional<JsonValue>& any_order = fields[1];

    if (!stream && kind != OpKind::kSync) op.fail("the key \"stream\" is missing");
    Op made{.kind = kind, .stream = (kind == OpKind::kSync ? target : *stream).uint32()};
    if (stream && stream->uint32() != made.stream) stream->fail("\"stream\" and \"sync\" name different streams");
    made.any_order = any_order && any_order->boolean();
    if (made.any_order && kind != OpKind::kRun) any_order->fail("only a run can be any-order");
    if (!after_whole_child_.empty() && kind != OpKind::kSync && after_whole_child_.erase(made.stream) > 0 &&
        made.any_order) {
      any_order->fail("ambiguous after the run of a whole child graph: run the child's nodes one by one");
    }

    if (kind == OpKind::kRun) return read_run(made, target);
    if (kind == OpKind::kWait && target.is_array()) return read_wait_list(made, target);
    if (made.has_scope()) made.target = static_cast<uint32_t>(read_scope(target));
    if (made.uses_event() || made.uses_signal()) return add_marker(made, target);
    schedule_.ops.push_back(made);
  }

  void add_marker(Op op, JsonValue name) {
    if (name.string().empty()) name.fail("a name must not be empty");
    (op.uses_event() ? events_ : signals_).use(name.string(), schedule_.ops.size());
    schedule_.ops.push_back(op);
  }

  void read_wait_list(Op op, JsonValue list) {
    for (const JsonValue event : list.items()) {
      add_marker(op, event);
      op.continues = true;
    }
    if (op.continues) return;
    // An empty list is a wait for the event without a name, which nothing can record.
    events_.use("", schedule_.ops.size());
    schedule_.ops.push_back(op);
  }

  void read_run(Op op, JsonValue name) {
    bool alone = false;
    op.target = ids_.find(name.string());
    if (op.target == NameIndex::kAbsent) {
      const ChildRuns::Alias& alias = find_alias(name);
      op.target = alias.node;
      alone = alias.alone;
    }
    const std::span<const NodeId> contents = children_.contents(op.target);
    if (alone || contents.empty()) return schedule_.ops.push_back(op);
    if (contents.size() > 1) {
      if (op.any_order) name.fail("\"any_order\" is ambiguous for a whole child graph: run its nodes one by one");
      after_whole_child_.insert(op.stream);
    }
    for (const NodeId node : contents) {
      op.target = node;
      schedule_.ops.push_back(op);
      op.continues = true;
    }
  }

  const ChildRuns::Alias& find_alias(JsonValue name) {
    if (aliases_.empty()) {
      aliases_ = children_.aliases();
      for (uint32_t index = 0; index < aliases_.size(); ++index) alias_ids_.add(aliases_[index].name, index);
    }
    const uint32_t index = alias_ids_.find(name.string());
    if (index != NameIndex::kAbsent) return aliases_[index];
    const std::string last_part = "/" + std::string(name.string());
    const auto inner =
        std::ranges::find_if(aliases_, [&](const auto& alias) { return alias.name.ends_with(last_part); });
    name.fail(fmt::format("unknown node {}{}", in_quotes(name.string()),
                          inner == aliases_.end() ? "" : ": give its whole path, as in " + in_quotes(inner->name)));
  }

  Schedule& schedule_;
  NameIndex ids_;
  ChildRuns children_;
  std::vector<ChildRuns::Alias> aliases_;
  NameIndex alias_ids_;
  MarkerNames events_{'e'};
  MarkerNames signals_{'g'};
  std::set<StreamId> after_whole_child_;
};

}  // namespace

Schedule read_ops(const OpsFields& fields, const Graph& graph, NameIndex ids, NodeId indexed) {
  Schedule schedule{.graph = graph};
  if (fields.launch_stream && !fields.launch_stream->is_null()) schedule.launch_stream = fields.launch_stream->uint32();
  if (fields.queues) {
    for (const auto& [stream, host] : by_stream(*fields.queues)) schedule.queues.push_back({stream, host.uint32()});
  }
  if (fields.release) schedule.release = read_scope(*fields.release);
  if (fields.acquire) schedule.acquire = read_scope(*fields.acquire);
  if (fields.stream_devices) {
    for (const auto& [stream, device] : by_stream(*fields.stream_devices))
      schedule.stream_devices[stream] = read_device(device);
  }
  OpsReader(schedule, std::move(ids), indexed).read(fields.ops);
  return schedule;
}

}  // namespace fenceline
