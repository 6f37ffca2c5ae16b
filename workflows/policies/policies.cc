#include "workflows/policies/policies.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "formats/json/json.h"
#include "proptests/differential.h"
#include "proptests/judge.h"
#include "sched/policies.h"
#include "workflows/policies/exec_policy.h"

namespace fenceline {
namespace {

const BuiltinPolicy& builtin_named(const std::string& name) {
  if (const BuiltinPolicy* builtin = find_builtin_policy(name)) return *builtin;
  std::vector<std::string_view> names = {kRuntimePolicy};
  for (const BuiltinPolicy& builtin : builtin_policies()) names.push_back(builtin.name);
  const std::optional<std::string_view> meant = meant_word(name, names);
  throw InputError(fmt::format("unknown policy {}{}; `fenceline policies` lists them, and exec:COMMAND runs your own",
                               in_quotes(name), meant ? fmt::format(" (did you mean {}?)", *meant) : ""));
}

PolicyOptions options_for(const Case& tried, PolicyOptions options) {
  options.streams = tried.streams;
  return options;
}

}  // namespace

std::string_view to_string(BackendKind backend) {
  constexpr std::array kNames = {"sim", "virtual", "gpu"};
  return kNames[static_cast<size_t>(backend)];
}

Setup Setup::of_reference() const {
  Setup reference = *this;
  reference.runtime = against_runtime.value_or(runtime);
  return reference;
}

HipOptions hip_options(const Setup& setup) {
  auto settings = setup.runtime_settings;
  settings.insert_range(setup.options.settings);
  return {.runtime = setup.runtime,
          .device = setup.on == BackendKind::kGpu ? HipDevice::kGpu : HipDevice::kVirtual,
          .architecture = setup.architecture,
          .timeout = setup.timeout.value_or(HipOptions().timeout),
          .hurries_after_a_hang = setup.hurries_after_a_hang,
          .settings = std::move(settings),
          .is_under_gdb = setup.is_under_gdb};
}

std::unique_ptr<Policy> make_policy(const std::string& name, const Setup& setup) {
  if (name == kRuntimePolicy) return make_hip_policy(hip_options(setup));
  if (!name.starts_with(kCommandPrefix))
    return std::make_unique<SchedulerPolicy>(builtin_named(name).scheduler, /*has_own_stream_count=*/true);
  return make_exec_policy({.command = name.substr(kCommandPrefix.size()),
                           .timeout = setup.timeout,
                           .hurries_after_a_hang = setup.hurries_after_a_hang});
}

Backends::Backends(const Setup& setup, std::string_view policy) {
  owned_.push_back(std::make_unique<SimulatorBackend>());
  if (setup.on != BackendKind::kSim && !traits_of(policy).schedules_natively)
    owned_.push_back(make_hip_backend(hip_options(setup)));
  for (const std::unique_ptr<Backend>& backend : owned_) all_.push_back(backend.get());
}

TrialMaker trials_of(const std::string& policy, const Setup& setup) {
  return [=]() -> Trial {
    const std::shared_ptr<Policy> planner = make_policy(policy, setup);
    const auto backends = std::make_shared<Backends>(setup, policy);
    return [planner, backends, options = setup.options](const Case& tried, const CheckOptions& check) {
      return judge(*planner, tried, options, check, backends->all());
    };
  };
}

TrialMaker differential_trials_of(const std::string& policy, const std::string& against, const Setup& setup) {
  return [=]() -> Trial {
    const std::shared_ptr<Policy> first = make_policy(policy, setup);
    const std::shared_ptr<Policy> second = make_policy(against, setup.of_reference());
    // Two runtimes are both called hip.
    const std::string first_name = policy == against ? describe_policy(policy, setup) : policy;
    const std::string second_name = policy == against ? describe_policy(against, setup.of_reference()) : against;
    return [=](const Case& tried, const CheckOptions&) {
      return judge_against({first_name, *first, traits_of(policy).schedules_natively},
                           {second_name, *second, traits_of(against).schedules_natively}, tried.graph,
                           options_for(tried, setup.options));
    };
  };
}

FeatureSet default_features(const std::string& policy, const std::string& against) {
  const FeatureSet shared = traits_of(policy).features.shared_with(traits_of(against).features);
  if (traits_of(policy).schedules_natively == (traits_of(against).schedules_natively)) return shared;
  // What a runtime does around these depends on its memory pool, on timing, or on the engine that made a copy.
  return shared.without(NodeKind::kAlloc).without(NodeKind::kFree).without(NodeKind::kEventRecord);
}

bool is_safe_to_run(const std::string& policy, const std::string& runtime) {
  if (!traits_of(policy).schedules_natively) return find_builtin_policy(policy) != nullptr;
  return runtime.empty() || std::ranges::contains(list_runtimes(), runtime, &RuntimeInfo::version);
}

std::vector<std::string> unread_settings(std::span<const std::string> policies, const Setup& setup) {
  std::vector<std::string> unread;
  for (const auto& [name, value] : setup.options.settings) {
    const auto reads = [&](const std::string& policy) {
      return traits_of(policy).reads_every_setting || std::ranges::contains(builtin_named(policy).settings, name);
    };
    // A backend's runtime gets them too.
    if (setup.on == BackendKind::kSim && std::ranges::none_of(policies, reads)) unread.push_back(name);
  }
  return unread;
}

std::string describe_policy(const std::string& policy, const Setup& setup) {
  if (!traits_of(policy).schedules_natively) return printable(policy);
  return fmt::format("hip ({})", describe_runtime(setup));
}

std::string describe_runtime(const Setup& setup) {
  if (setup.runtime.empty() && setup.on == BackendKind::kGpu) return "the installed runtime";
  const std::string runtime = setup.runtime.empty() ? std::string(kPinnedRuntime) : setup.runtime;
  return (is_release(runtime) ? "ROCm " + runtime : printable(runtime)) +
         (setup.architecture.empty() ? "" : ", " + setup.architecture);
}

std::string policy_options_text(const std::string& policy, const Setup& setup) {
  std::string text = "--policy " + shell_word(policy);
  if (!setup.runtime.empty()) text += " --runtime " + shell_word(setup.runtime);
  if (!setup.architecture.empty()) text += " --device " + setup.architecture;
  for (const auto& [name, value] : setup.options.settings) text += " --set " + shell_word(name + "=" + value);
  if (!setup.options.limits_streams) text += " --streams any";
  return text;
}

std::string timing_option_text(const Timing& timing) {
  if (timing == Timing::h100()) return "";
  if (timing == Timing::ideal()) return " --timing ideal";
  JsonWriter json(JsonLayout::kOneLine);
  write_timing_fields(json.begin_object(), timing);
  return fmt::format(" --timing <(echo {})", shell_word(trimmed(std::move(json.end()).finish())));
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("%+,-./:=@_").contains(letter);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return word + "'";
}

}  // namespace fenceline
