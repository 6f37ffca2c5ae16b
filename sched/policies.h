// The built-in policies, by name. To add one, write its function and give it a row in policies.cc.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "model/policy.h"

namespace fenceline {

struct BuiltinPolicy {
  std::string_view name;
  std::string_view summary;
  // Safe to call from several threads. Throws PolicyFailure where the modelled runtime crashes or refuses the graph,
  // InputError for a setting's value that it cannot take, and Undecided past a model's stated limit.
  Scheduler scheduler;
  // The keys of PolicyOptions::settings that it reads.
  std::vector<std::string_view> settings;
  // Whether it orders two nodes that conflict on a buffer but have no path between them.
  bool orders_buffers = true;
  // Whether it keeps faults of the scheduler that it models. The others are right for every graph.
  bool has_faults = false;
  // Whether it stays within PolicyOptions::streams, or within one stream for each device if that is more.
  bool obeys_stream_count = true;
};

// The default comes first.
std::span<const BuiltinPolicy> builtin_policies();
// Null if there is none of that name.
const BuiltinPolicy* find_builtin_policy(std::string_view name);

}  // namespace fenceline
