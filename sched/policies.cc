#include "sched/policies.h"

#include <algorithm>

#include "sched/baselines.h"
#include "sched/segmented.h"

namespace fenceline {

std::span<const BuiltinPolicy> builtin_policies() {
  static const std::vector<BuiltinPolicy> policies = {
      {"segmented", "ROCm's segment design made correct, with no redundant wait", schedule_segmented},
      {"serial", "everything on one stream", schedule_serial},
  };
  return policies;
}

const BuiltinPolicy* find_builtin_policy(std::string_view name) {
  const auto found = std::ranges::find(builtin_policies(), name, &BuiltinPolicy::name);
  return found == builtin_policies().end() ? nullptr : &*found;
}

}  // namespace fenceline
