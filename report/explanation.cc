#include "report/explanation.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"

namespace fenceline {
namespace {

using Lines = std::vector<std::string>;

// The start of a long list sets the scene and its end shows the fault, so the middle goes.
Lines abridged(size_t count, size_t head, size_t tail, std::string_view noun, const auto& line_at) {
  Lines lines;
  for (size_t index = 0; index < count; ++index) {
    if (index == head && count > head + tail + 1) {
      lines.push_back(fmt::format("... {} more {} ...", count - head - tail, noun));
      index = count - tail;
    }
    lines.push_back(line_at(index));
  }
  return lines;
}

std::string buffer_text(const Names& names, const Finding& finding) {
  if (!finding.buffer) return "a buffer";
  return "buffer " + short_name(names.schedule().graph.flat().buffer_name(*finding.buffer));
}

std::string unordered_headline(const Names& names, const Finding& finding) {
  const std::string before = names.node_text(finding.before);
  const std::string after = names.node_text(finding.after);
  if (finding.before == kEntry)
    return after + " can start before earlier work on the launch stream (@entry) has finished";
  if (finding.after == kExit)
    return "later work on the launch stream (@exit) can start before " + before + " has finished";
  return fmt::format("{} can start before {} has finished", after, before);
}

std::string lifetime_headline(const Names& names, const Finding& finding) {
  const std::string use = fmt::format("{} touches {}", names.node_text(finding.node), buffer_text(names, finding));
  if (finding.before != kNoNode) return fmt::format("{} after {} has freed it", use, names.node_text(finding.before));
  if (finding.after != kNoNode)
    return fmt::format("{} before {} has allocated it", use, names.node_text(finding.after));
  return use + " while it is not allocated";
}

Lines detail_lines(const Finding& finding) {
  constexpr size_t kMaxLineLength = 400;
  std::vector<std::string_view> lines;
  for (const auto line : std::views::split(trimmed(finding.detail), '\n')) lines.emplace_back(line);
  // A backtrace and a sanitizer's report are of use only whole.
  const bool is_of_a_process = finding.kind == FindingKind::kCrash || finding.kind == FindingKind::kTimeout;
  return abridged(lines.size(), is_of_a_process ? 150 : 4, is_of_a_process ? 150 : 12, "lines",
                  [&](size_t index) { return printable(lines[index], kMaxLineLength); });
}

std::string detail_headline(const Names& names, const Finding& finding) {
  if (const Lines lines = detail_lines(finding); !lines.empty()) return lines.front();
  if (finding.before == kNoNode || finding.after == kNoNode) return "no cause was given";
  return fmt::format("the judges disagree on whether {} is ordered before {}", names.node_text(finding.before),
                     names.node_text(finding.after));
}

std::string access_text(const Names& names, NodeId node, BufferId buffer) {
  const Graph& flat = names.schedule().graph.flat();
  const std::span<const Access> accesses = flat.accesses(node);
  const auto access = std::ranges::find(accesses, buffer, &Access::buffer);
  const char* verb = access != accesses.end() && access->writes ? " writes" : " reads";
  if (flat.kind(node) == NodeKind::kAlloc) verb = " allocates";
  if (flat.kind(node) == NodeKind::kFree) verb = " frees";
  return short_name(names.id(node)) + verb;
}

Lines owed_lines(const Names& names, const Finding& finding) {
  if (finding.owed_by == OwedBy::kEntry)
    return {"the launch: no root may start before earlier work on its stream is done"};
  if (finding.owed_by == OwedBy::kExit && !finding.buffer) return {"the launch: its stream must wait for every leaf"};
  if (finding.buffer && finding.before < kEntry && finding.after < kEntry) {
    return {fmt::format("{}, which {} and {}", buffer_text(names, finding),
                        access_text(names, finding.before, *finding.buffer),
                        access_text(names, finding.after, *finding.buffer))};
  }
  if (finding.edges.empty()) return {};
  const Lines edges = abridged(finding.edges.size(), 3, 3, "edges", [&](size_t index) {
    const Edge edge = finding.edges[index];
    if (names.joins_launches(edge)) return std::string("launch 1 -> launch 2");
    return short_name(names.id(edge.from)) + " -> " + short_name(names.id(edge.to));
  });
  if (edges.size() > 1) return {fmt::format("the edges {}, through nodes that do no work", fmt::join(edges, ", "))};
  if (names.joins_launches(finding.edges[0])) return {"the relaunch: the second launch must follow the first"};
  return {"the edge " + edges[0]};
}

Lines op_lines(const Names& names, const Finding& finding) {
  std::vector<OpId> ops;
  for (const NodeId node : {finding.before, finding.node, finding.after}) {
    if (node < kEntry && names.index().run_of(node) != kNoOp) ops.push_back(names.index().run_of(node));
  }
  if (cause_of(finding) == FindingKind::kRepeated && !ops.empty()) {
    const std::vector<Op>& all = names.schedule().ops;
    for (OpId op = ops[0] + 1; op < all.size(); ++op) {
      if (all[op].kind == OpKind::kRun && all[op].target == finding.node) ops.push_back(op);
    }
  }
  return abridged(ops.size(), 3, 1, "runs", [&](size_t index) {
    const NodeId node = names.op(ops[index]).target;
    const std::string_view label = names.schedule().graph.flat().label(node);
    return names.op_text(ops[index]) + (label.empty() ? "" : ": " + short_name(label));
  });
}

std::string witness_ending(const Names& names, const Finding& finding) {
  if (cause_of(finding) == FindingKind::kDeadlock) return "now no stream can move";
  if (finding.before == kNoNode) return "";
  const std::string before = names.node_text(finding.before);
  if (finding.lacks_only_acquire) return fmt::format("but its device has not acquired the write of {}", before);
  if (cause_of(finding) == FindingKind::kStale)
    return fmt::format("but no fence on the device of {} has released that write", before);
  const OpId run = finding.before == kEntry ? kEntry : names.index().run_of(finding.before);
  const bool started = std::ranges::contains(finding.witness, run, &Step::op);
  return "but " + before + (started ? " is still running" : " has not run yet");
}

Lines witness_lines(const Names& names, const Finding& finding) {
  const std::vector<Move> moves = moves_of(names, finding.witness);
  const size_t digits = std::to_string(moves.size()).size();
  const auto stream_of = [&](OpId op) { return stream_text(names.schedule(), names.op(op).stream); };
  size_t width = std::string_view("stream 10").size();
  for (const auto [op, verb] : moves) width = std::max(width, stream_of(op).size());
  Lines lines = abridged(moves.size(), 3, 9, "steps", [&](size_t index) {
    const auto [op, verb] = moves[index];
    const std::string action = fmt::format("{} {}", verb, short_name(names.target(op)));
    const std::string line = fmt::format("{:>{}}. {:<{}} {:<24} {}", index + 1, digits, stream_of(op), width, action,
                                         names.position_text(op));
    return line.substr(0, line.find_last_not_of(' ') + 1);
  });
  if (const std::string ending = witness_ending(names, finding); !lines.empty() && !ending.empty()) {
    lines.push_back(ending);
  }
  return lines;
}

std::string blocked_line(const Names& names, Blocked blocked) {
  const std::string stuck = names.op_text(blocked.op);
  if (blocked.behind == kNoOp) return stuck + " waits for a signal that nothing is left to set";
  if (blocked.behind == blocked.op) return stuck + " waits for a later op of its own stream";
  return fmt::format("{} is stuck behind {}", stuck, names.op_text(blocked.behind));
}

Lines blocked_lines(const Names& names, const Finding& finding) {
  Lines lines = abridged(finding.blocked.size(), 6, 4, "blocked ops",
                         [&](size_t index) { return blocked_line(names, finding.blocked[index]); });
  const std::vector<SharedQueue>& queues = names.schedule().queues;
  if (lines.empty() || queues.empty()) return lines;
  const Lines shared = abridged(queues.size(), 3, 1, "pairs", [&](size_t index) {
    return fmt::format("{} and {}", queues[index].host_stream, queues[index].stream);
  });
  lines.push_back(fmt::format("streams that share a hardware queue block each other: {}", fmt::join(shared, "; ")));
  return lines;
}

Lines repair_clauses(const Names& names, const Repair& repair) {
  const std::string consumer = (repair.before == kExit ? "at " : "before ") + names.op_text(repair.before);
  const std::string producer = (repair.after == kEntry ? "at " : "after ") + names.op_text(repair.after);
  const std::string fence = fmt::format("add a {} fence {}", to_string(repair.scope), producer);
  const std::string acquire = fmt::format("a {} acquire {}", to_string(repair.scope), consumer);
  if (repair.kind == Repair::Kind::kFence) return {fence};
  if (repair.kind == Repair::Kind::kAcquire) return {"add " + acquire};
  if (repair.kind == Repair::Kind::kFenceAndAcquire) return {fence + ",", "and " + acquire};
  Lines clauses = {"record an event " + producer + ",", "and wait for it " + consumer};
  if (repair.kind == Repair::Kind::kWaitAndSubmit)
    clauses.emplace_back("(the record has to be submitted before the wait)");
  return clauses;
}

Lines cause_lines(const Names& names, const Finding& finding) {
  if (!finding.misbound_wait) return {};
  const auto [wait, meant, bound] = *finding.misbound_wait;
  const std::string head = fmt::format("{} does not bind to {}:", names.op_text(wait), names.op_text(meant));
  if (meant < wait) return {head, fmt::format("the event was recorded again in between, by {}", names.op_text(bound))};
  return {head, bound == kNoOp ? "the event is not recorded yet when the wait is submitted"
                               : "that record is not submitted yet, so it binds to " + names.op_text(bound)};
}

Lines repair_lines(const Names& names, const Finding& finding) {
  if (finding.repair) return repair_clauses(names, *finding.repair);
  if (cause_of(finding) != FindingKind::kUnordered || finding.witness.empty()) return {};
  return {"no one wait helps, since the schedule forces the opposite order"};
}

}  // namespace

std::vector<Move> moves_of(const Names& names, std::span<const Step> witness) {
  std::vector<Move> moves;
  for (const Step step : witness) {
    if (step.finishes && !moves.empty() && moves.back().op == step.op) {
      moves.back().verb = "run";
    } else {
      const OpKind kind = names.op(step.op).kind;
      moves.push_back({step.op, kind != OpKind::kRun ? to_string(kind) : step.finishes ? "finish" : "start"});
    }
  }
  return moves;
}

std::string headline(const Names& names, const Finding& finding) {
  switch (cause_of(finding)) {
    case FindingKind::kUnordered:
      return unordered_headline(names, finding);
    case FindingKind::kStale:
      return fmt::format("{} may not see what {} wrote to {}", names.node_text(finding.after),
                         names.node_text(finding.before), buffer_text(names, finding));
    case FindingKind::kDeadlock:
      return finding.certain ? "the schedule can never finish" : "under some timings the schedule never finishes";
    case FindingKind::kMissing:
      return "no op runs " + names.node_text(finding.node);
    case FindingKind::kRepeated:
      return "more than one op runs " + names.node_text(finding.node);
    case FindingKind::kLifetime:
      return lifetime_headline(names, finding);
    case FindingKind::kMisplaced:
      return finding.node == kNoNode ? finding.detail + "; --streams any lifts the limit"
                                     : names.node_text(finding.node) + " " + finding.detail;
    default:
      return detail_headline(names, finding);
  }
}

std::string repair_text(const Names& names, const Repair& repair) {
  return fmt::to_string(fmt::join(repair_clauses(names, repair), " "));
}

std::string cause_text(const Names& names, const Finding& finding) {
  return fmt::to_string(fmt::join(cause_lines(names, finding), " "));
}

Explanation explain(const Names& names, const Finding& finding) {
  Explanation explanation{.headline = headline(names, finding)};
  const auto add = [&](std::string_view title, Lines lines) {
    if (!lines.empty()) explanation.parts.push_back({title, std::move(lines)});
  };
  Lines detail = detail_lines(finding);
  std::erase(detail, explanation.headline);
  if (cause_of(finding) != FindingKind::kMisplaced) add("detail", std::move(detail));
  add("owed by", owed_lines(names, finding));
  add("ops", op_lines(names, finding));
  add("witness", witness_lines(names, finding));
  add("blocked", blocked_lines(names, finding));
  add("cause", cause_lines(names, finding));
  add("repair", repair_lines(names, finding));
  return explanation;
}

std::vector<const Finding*> telling_findings(const Report& report, size_t count) {
  std::set<std::pair<FindingKind, OwedBy>> seen;
  std::vector<const Finding*> firsts;
  std::vector<const Finding*> others;
  for (const Finding& finding : report.findings) {
    (seen.emplace(cause_of(finding), finding.owed_by).second ? firsts : others).push_back(&finding);
  }
  firsts.insert(firsts.end(), others.begin(), others.end());
  firsts.resize(std::min(firsts.size(), count));
  return firsts;
}

std::string verdict_line(const Report& report) {
  if (report.verdict == Verdict::kOk) return "OK: every owed pair is ordered, under every timing";
  if (report.verdict == Verdict::kInconclusive) return "INCONCLUSIVE: no fault was found, but none is ruled out";
  std::map<FindingKind, size_t> counts;
  for (const Finding& finding : report.findings) ++counts[finding.kind];
  Lines kinds;
  for (const auto [kind, count] : counts) kinds.push_back(fmt::format("{} {}", count, to_string(kind)));
  return fmt::format("FAULT: {}", fmt::join(kinds, ", "));
}

}  // namespace fenceline
