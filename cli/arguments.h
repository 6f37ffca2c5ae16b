// A command line, parsed. Each command reads the fields that it has options for.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <vector>

#include "model/finding.h"
#include "workflows/policies/policies.h"

namespace fenceline {

enum class Exit : uint8_t { kHolds = 0, kFault = 1, kBadInput = 2, kUndecided = 3 };
Exit exit_for(Verdict verdict);

struct Arguments {
  // Common to all commands.
  bool json = false;
  std::string output = "-";
  std::optional<uint32_t> streams;
  bool takes_any_streams = false;
  std::optional<std::string> timing;
  std::optional<uint32_t> jobs;
  std::string runtime;
  std::string device;
  std::optional<std::string> on;
  std::vector<std::string> settings;
  std::optional<std::string> timeout;

  std::string file;
  std::vector<std::string> files;
  std::optional<std::string> policy;
  std::vector<std::string> policies;
  std::optional<std::string> against;
  std::optional<std::string> against_runtime;
  bool gdb = false;

  // Which cases, and how they are split.
  std::optional<uint64_t> seed;
  std::optional<uint64_t> cases;
  std::optional<uint64_t> only_case;
  std::optional<std::string> kinds;
  std::optional<uint32_t> min_nodes;
  std::optional<uint32_t> max_nodes;
  std::optional<uint32_t> exhaustive;
  bool parents_first = false;
  std::optional<std::string> time;
  std::optional<std::string> shard;
  std::vector<std::string> merge;

  std::optional<uint32_t> depth;
  std::string to;
  std::string baseline;
  bool update = false;
  std::vector<std::string> tolerances;
  std::string action;
  std::string version;

  // Outputs beside the main one.
  std::optional<std::string> out_directory;
  bool csv = false;
  std::optional<std::string> junit;
  std::optional<std::string> markdown;
  std::optional<std::string> html;

  std::string chosen_policy() const { return policy.value_or(std::string(kDefaultPolicy)); }
  // What it is held against. --against-runtime alone means hip.
  std::optional<std::string> reference_policy() const;
  uint32_t threads() const;
  // These throw InputError. The first warns of settings that none of `users` reads.
  Setup setup(std::span<const std::string> users, BackendKind default_backend = BackendKind::kSim) const;
  Timing chosen_timing() const;
  std::optional<FeatureSet> features() const;
  // Before a long job, so that its result is not lost to a mistyped path.
  void require_output_folders() const;
  // A report in place of an input, or of another report, would lose it. The first takes all that the options name.
  void refuse_to_overwrite_inputs() const;
  void refuse_to_overwrite(const std::string& input) const;
};

// As in "90", "500ms", "30s", "10m" or "2h". Throws InputError, which names `option`.
std::chrono::milliseconds parse_duration(std::string_view option, std::string_view text);

// Standard error is no part of a result, so text that cannot be written there is dropped.
void write_to_stderr(std::string_view text) noexcept;
// A line on standard error, after our name.
void tell(std::string_view message);

}  // namespace fenceline
