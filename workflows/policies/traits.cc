#include "workflows/policies/traits.h"

#include "sched/policies.h"

namespace fenceline {

PolicyTraits traits_of(std::string_view policy) {
  if (policy.starts_with(kCommandPrefix)) return {.runs_a_command = true, .reads_every_setting = true};
  if (policy == kRuntimePolicy) {
    // Before ROCm 7, a native graph cannot span devices.
    return {.features = FeatureSet::all().without(Feature::kDevices),
            .schedules_natively = true,
            .sweeps_streams = false,
            .has_steady_allocation_costs = false,
            .reads_every_setting = true};
  }
  const BuiltinPolicy* builtin = find_builtin_policy(policy);
  if (builtin == nullptr) return {};
  return {.features = builtin->orders_buffers ? FeatureSet::all().with(Feature::kConflicts) : FeatureSet::all()};
}

}  // namespace fenceline
