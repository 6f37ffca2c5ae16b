// Schedulers with one deliberate fault each, to show that a default property run finds it. Some faults are those that
// real schedulers have shipped, and others hide behind a threshold.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "model/policy.h"
#include "workflows/policies/trial.h"

namespace fenceline {

enum class Flaw : uint8_t {
  kNone,
  kLateOutEdge,
  kEdgeToEarlierNode,
  kNoBarrier,
  kCopyEngine,
  kNoEntryFence,
  kShallowLeaf,
  kChildNotAwaited,
  kDisabledCutsChain,
  kEmptyLeafHangs,
  kSignalsStaySet,
  kRelaunchOnOldWork,
  kWaitBlocksItsQueue,
  kNoFenceForHost,
  kReaderDisplaced,
  kNoWriteAfterRead,
  kEarlyFree,
  kDeepRecursion,
  kExponentialTime,
  kSixthWait,
  kFourteenSegments,
  kSixteenSegments,
  kLongSegment,
  kEventPoolWraps,
  kByteSizedIds,
  kNinthStream,
  kFifthRoot,
  kRepeatedEdge,
  kOtherDevice,
  kFreeOfCharge,
  kNestedChildTwice,
  kEmptyChild,
  kStreamAwaitedOnce,
  kEmptyGraph,
  kOneStream,
  kSlowProducer,
  kOneStreamTooMany,
  kDevicesShareStreams,
  kSeventhStream,
  kFortiethStream,
  kThousandNodes,
  kStaleCache,
  // For the gate, these show on the same graphs, so that one can hide another.
  kLargeGraphsHang,
  kLargeGraphsRace,
  kLargeGraphsCrash,
  // These keep every order, and only cost more.
  kAllOnOneStream,
  kJoinsTwice,
  kRecordsTwice,
  kSyncsToo,
  kRoundTrips,
};

struct BrokenScheduler {
  Flaw flaw;
  std::string_view name;
  // What a run must report.
  std::string_view symptom;
};

// Those with a fault.
std::span<const BrokenScheduler> broken_schedulers();

// Without flaws, it is right.
std::unique_ptr<Policy> make_flawed_policy(std::vector<Flaw> flaws);
// Judged by the checker and the simulator.
TrialMaker flawed_trials(const std::vector<Flaw>& flaws);

// What `fenceline fuzz` draws by default for a policy that orders buffers, as these do.
inline constexpr GeneratorOptions kEveryFeature = {.features = FeatureSet::all().with(Feature::kConflicts)};

// How many cases a default run with this seed takes to show the symptom, or 0 if it never does.
uint64_t cases_to_catch(const BrokenScheduler& broken, uint64_t seed);

}  // namespace fenceline
