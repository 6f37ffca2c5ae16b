// What a policy can do. The jobs ask this, and never look at its name.
#pragma once

#include <string>
#include <string_view>

#include "proptests/feature_set.h"

namespace fenceline {

inline constexpr std::string_view kDefaultPolicy = "segmented";
inline constexpr std::string_view kRuntimePolicy = "hip";
inline constexpr std::string_view kCommandPrefix = "exec:";

struct PolicyTraits {
  // What random graphs hold when `--kinds` is not given: all that it claims to handle.
  FeatureSet features = FeatureSet::kernels();
  // It is given the graph as a native hipGraph, by the runtime that `--runtime` names. So its schedule has been through
  // HIP already, only the graph reproduces its faults, and some of its work runs off its streams.
  bool schedules_natively = false;
  // Another stream count costs it nothing, where a real runtime would have to start again.
  bool sweeps_streams = true;
  // The packets that a real runtime emits for an allocation depend on the addresses in its memory pool.
  bool has_steady_allocation_costs = true;
  // It runs a command of the user's, so it is never started unasked.
  bool runs_a_command = false;
  // Otherwise it reads only those that `fenceline policies` lists.
  bool reads_every_setting = false;
};

// An unknown name has the defaults. make_policy() refuses it.
PolicyTraits traits_of(std::string_view policy);

}  // namespace fenceline
