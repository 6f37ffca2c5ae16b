// From the names on a command line to policies, backends and trials.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "hip_backend/hip_backend.h"
#include "model/backend.h"
#include "model/policy.h"
#include "workflows/policies/traits.h"
#include "workflows/policies/trial.h"

namespace fenceline {

// Where schedules are executed. The simulator always takes part.
enum class BackendKind : uint8_t { kSim, kVirtual, kGpu };
// "sim", "virtual" or "gpu".
std::string_view to_string(BackendKind backend);

struct Setup {
  PolicyOptions options;
  BackendKind on = BackendKind::kSim;
  // A version or a path. Empty: the pinned one.
  std::string runtime;
  // The runtime of the policy that another is held against, if it is not that same one.
  std::optional<std::string> against_runtime;
  // See HipOptions.
  std::string architecture;
  bool is_under_gdb = false;
  // For a real runtime alone, beside the user's own settings.
  std::map<std::string, std::string> runtime_settings;
  // For one answer of a user's program or a runtime. Each has its own default.
  std::optional<std::chrono::milliseconds> timeout;
  // See ExecOptions.
  bool hurries_after_a_hang = false;

  // For the policy that another is held against.
  Setup of_reference() const;
};

HipOptions hip_options(const Setup& setup);

// These throw InputError for an unknown name, and Undecided for a runtime or device that is not there.
std::unique_ptr<Policy> make_policy(const std::string& name, const Setup& setup);
TrialMaker trials_of(const std::string& policy, const Setup& setup);
// Trials that report only where the two differ.
TrialMaker differential_trials_of(const std::string& policy, const std::string& against, const Setup& setup);

class Backends {
 public:
  // `policy` is what made the schedules, if anything did. Those of `hip` have been through the runtime already.
  explicit Backends(const Setup& setup, std::string_view policy = {});
  std::span<Backend* const> all() const { return all_; }

 private:
  std::vector<std::unique_ptr<Backend>> owned_;
  std::vector<Backend*> all_;
};

// What random graphs hold for one policy against another: what both handle, and a model can be expected to share with a
// real runtime.
FeatureSet default_features(const std::string& policy, const std::string& against);

// Whether a policy that a data file names may be run unasked: it starts no command and loads no library by path.
bool is_safe_to_run(const std::string& policy, const std::string& runtime);

// The names of the settings that none of the policies reads.
std::vector<std::string> unread_settings(std::span<const std::string> policies, const Setup& setup);

// As in "segmented" or "hip (ROCm 7.2.4)".
std::string describe_policy(const std::string& policy, const Setup& setup);
std::string describe_runtime(const Setup& setup);

// As in "--policy hip --runtime 7.2.4 --set A=1", quoted for a shell.
std::string policy_options_text(const std::string& policy, const Setup& setup);
// What to add to such options, for bash, to get this timing. Empty for the default.
std::string timing_option_text(const Timing& timing);

std::string shell_word(std::string_view text);

}  // namespace fenceline
