// Random schedules, for testing whatever judges, executes or stores them: right ones, damaged ones and arbitrary ones.
#pragma once

#include <array>
#include <optional>

#include "model/random.h"
#include "model/schedule.h"
#include "proptests/feature_set.h"

namespace fenceline {

// Which ops and settings a schedule may use besides run, record and wait.
struct ScheduleFeatures {
  bool any_order = true;
  bool reused_events = true;
  // Sets and awaits.
  bool signals = true;
  bool resets = true;
  // Fences and acquires, and nodes that release or acquire less than system scope.
  bool fences = true;
  bool syncs = true;
  bool queues = true;
  // Nodes run twice or never.
  bool wrong_runs = true;
  bool no_launch_stream = true;

  static ScheduleFeatures events_only() { return {false, false, false, false, false, false, false, false, false}; }
};

// A correct schedule with nodes on random streams, in a random topological order, and a wait for each edge that
// crosses streams, needed or not. It takes more than `streams` only to give each device one. With `signals`, about half
// of the waits are awaits, so it is correct for one launch.
Schedule right_schedule(const Graph& graph, uint32_t streams, Random& random, bool signals = false);

enum class Damage : uint8_t {
  kDropWait,      // Or an await.
  kDropRecord,    // Or a set.
  kMoveOp,        // To another place in submission order.
  kChangeStream,  // Of one op.
  kRetargetWait,  // To another event or signal.
  kReuseEvent,    // Two events, or two signals, become one.
  kAnyOrder,      // One run loses its barrier.
  kDropRun,
  kRepeatRun,
  kAddAwait,
  kAddReset,
  kAddFence,       // Or an acquire.
  kWeakenRelease,  // Or the acquire, by one scope.
  kAddSync,
  kShareQueue,
};
inline constexpr int kDamageCount = 15;

// One change, which may be harmless. Absent if the schedule has nothing that it applies to.
std::optional<Schedule> damaged(const Schedule& schedule, Damage damage, Random& random);
// One change of any kind that `features` allows, or none if none applies.
Schedule damaged(const Schedule& schedule, Random& random, const ScheduleFeatures& features = {});

struct ScheduleOptions {
  // Of the outermost graph. The defaults keep simulate_all() quick.
  uint32_t max_nodes = 5;
  uint32_t max_streams = 3;
  FeatureSet graph_features = FeatureSet::all().with(Feature::kConflicts);
  ScheduleFeatures features;
};

// A right schedule with from none to many changes. With child graphs, the working nodes number at most
// `max_nodes` + 2.
Schedule random_schedule(Random& random, const ScheduleOptions& options = {});

}  // namespace fenceline
