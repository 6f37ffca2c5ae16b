// What a check finds, as data. report/ puts it into words.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/schedule.h"

namespace fenceline {

enum class Verdict : uint8_t { kOk, kFault, kInconclusive };

enum class FindingKind : uint8_t {
  kUnordered,  // `after` can start before `before` has finished.
  kStale,      // They are ordered, but `after` may not see what `before` wrote to `buffer`.
  kDeadlock,   // The ops in `blocked` can wait for ever.
  kMissing,    // No op runs `node`.
  kRepeated,   // Several do.
  kLifetime,   // The graph itself has `node` touch `buffer` before its alloc (`after`) or after its free (`before`).
  kRelaunch,   // One launch is clean, but two in a row show `relaunch_kind`.
  kCrash,      // The policy or runtime died.
  kTimeout,    // It hung.
  kRejected,   // It refused the graph, or its answer was not a schedule.
  kMismatch,   // Two judges disagree, about `before` and `after` if they are set.
};

// The names used in files: "ok", "unordered" and so on.
std::string_view to_string(Verdict verdict);
std::string_view to_string(FindingKind kind);

// Why a pair must be ordered.
enum class Debt : uint8_t { kNone, kEdge, kBuffer, kEntry, kExit };

// One move of an interleaving. A run takes two, its start and its finish; every other op takes one.
struct Step {
  // Or kEntry or kExit, for their runs.
  OpId op;
  bool finishes = false;
  bool operator==(const Step&) const = default;
};

// The one marker that would put a pair right.
struct Repair {
  enum class Kind : uint8_t {
    kWait,           // Record an event after op `after`, and wait for it before op `before`.
    kWaitAndSubmit,  // The same, once `after` is submitted first: a wait cannot bind to a later record.
    kFence,          // A system fence before op `before`.
  };
  Kind kind;
  // Either may be kEntry or kExit.
  OpId after;
  OpId before;
  bool operator==(const Repair&) const = default;
};

// An op that cannot execute, and the blocked op that it is stuck behind. kNoOp: nothing is left that could release it.
struct Blocked {
  OpId op;
  OpId behind;
  bool operator==(const Blocked&) const = default;
};

// Nodes are those of the flat graph. Fields that do not apply to a kind keep their defaults.
struct Finding {
  FindingKind kind;
  FindingKind relaunch_kind = FindingKind::kRelaunch;
  NodeId before = kNoNode;
  NodeId after = kNoNode;
  NodeId node = kNoNode;
  Debt debt = Debt::kNone;
  std::optional<BufferId> buffer;
  // For Debt::kEdge, the edges as the user wrote them: one, which may name child nodes, or a chain through silent
  // nodes.
  std::vector<Edge> edges;
  // The shortest interleaving that shows it. The last step starts `after`, or leaves every stream blocked.
  std::vector<Step> witness;
  // Absent where no one marker helps, as when the schedule forces the opposite order.
  std::optional<Repair> repair;
  // Each is behind the next, and the last behind an earlier one (a cycle) or behind nothing.
  std::vector<Blocked> blocked;
  // Of a deadlock: no interleaving avoids it.
  bool certain = false;
  // The cause in words, for the kinds that have no data: crash, timeout, rejected and mismatch.
  std::string detail;

  bool operator==(const Finding&) const = default;
};

struct Stats {
  // Of the graph as written. A repeated edge counts once.
  uint32_t nodes = 0;
  uint32_t edges = 0;
  // Streams that hold an op.
  uint32_t streams = 0;
  // Events waited for.
  uint32_t waits = 0;
  uint32_t redundant_waits = 0;
  // Signals waited for.
  uint32_t awaits = 0;
  // Edges between two working nodes on different streams.
  uint32_t cross_stream_edges = 0;
  // AQL dispatch packets, if a real runtime took part. Barriers are left out: how many a runtime adds for its own
  // housekeeping depends on what it ran before.
  uint64_t packets = 0;
  // These are 0 for a schedule that cannot finish.
  double makespan_us = 0;
  // The longest chain of owed pairs, at the cost of runs alone.
  double critical_path_us = 0;
  // No correct schedule on `streams` streams is shorter.
  double lower_bound_us = 0;
  // The share of makespan times streams that is spent in runs.
  double stream_use = 0;
};

struct Report {
  Verdict verdict = Verdict::kOk;
  // What the findings' nodes and ops refer to. For relaunch findings, it holds both launches.
  Schedule schedule;
  std::vector<Finding> findings;
  // Waits that can all be removed together, ascending. Empty beside relaunch findings, though `stats` counts them.
  std::vector<OpId> redundant_waits;
  // Of one launch.
  Stats stats;
  // Why the verdict is inconclusive, and any limit that was reached.
  std::vector<std::string> notes;

  void add(Finding finding) {
    findings.push_back(std::move(finding));
    verdict = Verdict::kFault;
  }
  // A fault that was found stands.
  void leave_undecided(std::string why) {
    notes.push_back(std::move(why));
    if (verdict == Verdict::kOk) verdict = Verdict::kInconclusive;
  }
};

// `schedule` with the marker added.
Schedule repaired(const Schedule& schedule, const Repair& repair);

}  // namespace fenceline
