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
  kMisplaced,  // The kernel `node` is on a stream of another device; or, without `node`, a device has too many streams.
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
enum class OwedBy : uint8_t { kNone, kEdge, kBuffer, kEntry, kExit };

// One move of an interleaving. A run takes two, its start and its finish; every other op takes one.
struct Step {
  // Or kEntry or kExit, for their runs.
  OpId op;
  bool finishes = false;
  bool operator==(const Step&) const = default;
};

// The markers that would put a pair right.
struct Repair {
  enum class Kind : uint8_t {
    kWait,             // Record an event after op `after`, and wait for it before op `before`.
    kWaitAndSubmit,    // The same, once `after` is submitted first: a wait cannot bind to a later record.
    kFence,            // A fence after op `after`, the writer's run.
    kAcquire,          // An acquire before op `before`, the reader's run.
    kFenceAndAcquire,  // Both.
  };
  Kind kind;
  // Either may be kEntry or kExit.
  OpId after;
  OpId before;
  // Of a fence or an acquire.
  Scope scope = Scope::kSystem;

  bool adds_fence() const { return kind == Kind::kFence || kind == Kind::kFenceAndAcquire; }
  bool adds_acquire() const { return kind == Kind::kAcquire || kind == Kind::kFenceAndAcquire; }
  bool operator==(const Repair&) const = default;
};

// A wait that would order a pair if it bound to the record `meant`. It binds to `bound` instead: an earlier record if
// `meant` is submitted after the wait, a later one if the event was recorded again, or kNoOp for none.
struct MisboundWait {
  OpId wait;
  OpId meant;
  OpId bound;
  bool operator==(const MisboundWait&) const = default;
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
  OwedBy owed_by = OwedBy::kNone;
  std::optional<BufferId> buffer;
  // Of a stale read: the write is released in time, and only the reader's device fails to acquire it.
  bool lacks_only_acquire = false;
  // For OwedBy::kEdge, the edges as the user wrote them: one, which may name child nodes, or a chain through silent
  // nodes.
  std::vector<Edge> edges;
  // The shortest interleaving that shows it. The last step starts `after`, or leaves every stream blocked.
  std::vector<Step> witness;
  // Absent where no one marker helps, as when the schedule forces the opposite order.
  std::optional<Repair> repair;
  std::optional<MisboundWait> misbound_wait;
  // Each is behind the next, and the last behind an earlier one (a cycle) or behind nothing.
  std::vector<Blocked> blocked;
  // Of a deadlock: no interleaving avoids it.
  bool certain = false;
  // The cause in words, of a crash, timeout, rejected, mismatch or misplaced.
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
  // Events recorded and signals set.
  uint32_t records = 0;
  // Waits of the host for a stream.
  uint32_t syncs = 0;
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
  // Of a schedule read from a profiler's trace: how long it really took.
  std::optional<double> measured_us;
};

struct Report {
  Verdict verdict = Verdict::kOk;
  // One launch.
  Schedule schedule;
  // Two in a row, where the findings are of FindingKind::kRelaunch.
  std::optional<Schedule> both_launches;
  std::vector<Finding> findings;
  // Waits that can all be removed together, ascending. Empty beside relaunch findings, though `stats` counts them.
  std::vector<OpId> redundant_waits;
  // Waits that are submitted before their event's first record, and so wait for nothing. None is called redundant.
  std::vector<OpId> early_waits;
  // Of one launch.
  Stats stats;
  // Why there may be faults that `findings` lacks. With any, the verdict is not ok.
  std::vector<std::string> doubts;
  // What a reader should know that does not bear on the verdict.
  std::vector<std::string> notes;

  // Only if CheckOptions asks for them: see masked_faults.h.
  std::vector<Report> masked;

  // What the findings' nodes and ops refer to.
  const Schedule& subject() const { return both_launches ? *both_launches : schedule; }

  void add(Finding finding) {
    findings.push_back(std::move(finding));
    verdict = Verdict::kFault;
  }
  // A fault that was found stands.
  void leave_undecided(std::string why) {
    doubts.push_back(std::move(why));
    if (verdict == Verdict::kOk) verdict = Verdict::kInconclusive;
  }
  // The doubts and then the notes, as outputs list them.
  std::vector<std::string> remarks() const;
};

// `schedule` with the markers added.
Schedule repaired(const Schedule& schedule, const Repair& repair);

}  // namespace fenceline
