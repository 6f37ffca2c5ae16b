#include "cli/arguments.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "base/text.h"
#include "base/threads.h"
#include "formats/json/json.h"

namespace fenceline {

namespace {

// Through any links, and whether or not it exists yet. Devices and pipes lose nothing.
bool is_same_file(const std::string& one, const std::string& other) {
  namespace fs = std::filesystem;
  if (one.empty() || other.empty() || one == "-" || other == "-" || fs::is_other(one) || fs::is_other(other))
    return false;
  return fs::weakly_canonical(fs::absolute(one)) == fs::weakly_canonical(fs::absolute(other));
}

}  // namespace

Exit exit_for(Verdict verdict) {
  if (verdict == Verdict::kOk) return Exit::kHolds;
  return verdict == Verdict::kFault ? Exit::kFault : Exit::kUndecided;
}

uint32_t Arguments::threads() const { return jobs.value_or(available_cores()); }

std::optional<std::string> Arguments::reference_policy() const {
  if (!against_runtime) return against;
  if (against && !traits_of(*against).schedules_natively)
    throw InputError("--against-runtime is the runtime of --against hip, so it takes no other --against");
  return std::string(kRuntimePolicy);
}

Setup Arguments::setup(std::span<const std::string> users, BackendKind default_backend) const {
  Setup setup{.on = default_backend,
              .runtime = runtime,
              .against_runtime = against_runtime,
              .architecture = device,
              .is_under_gdb = gdb};
  for (const BackendKind backend : {BackendKind::kSim, BackendKind::kVirtual, BackendKind::kGpu}) {
    if (on == to_string(backend)) setup.on = backend;
  }
  if (streams) setup.options.streams = *streams;
  setup.options.limits_streams = !takes_any_streams;
  setup.options.timing = chosen_timing();
  if (timeout) setup.timeout = parse_duration("--timeout", *timeout);
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw InputError("--set takes NAME=VALUE, not " + in_quotes(setting));
    setup.options.settings[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  for (const std::string& name : unread_settings(users, setup)) {
    tell(fmt::format("warning: no policy here reads {}; `fenceline policies` lists the settings of each",
                     in_quotes(name)));
  }
  const bool uses_a_runtime =
      setup.on != BackendKind::kSim || std::ranges::any_of(users, &PolicyTraits::schedules_natively, traits_of);
  if (!runtime.empty() && !uses_a_runtime)
    tell("warning: --runtime has no effect without --policy hip or --on virtual");
  if ((gdb || !device.empty()) && (!uses_a_runtime || setup.on == BackendKind::kGpu)) {
    throw InputError(
        fmt::format("{} is for a runtime on the virtual GPU: it takes --policy hip or --on virtual, and not --on gpu",
                    gdb ? "--gdb" : "--device"));
  }
  return setup;
}

Timing Arguments::chosen_timing() const { return timing ? read_timing(*timing) : Timing(); }

std::optional<FeatureSet> Arguments::features() const { return kinds.transform(FeatureSet::parse); }

void Arguments::require_output_folders() const {
  for (const std::optional<std::string>& path : {std::optional(output), junit, markdown, html}) {
    const std::filesystem::path folder = std::filesystem::path(path.value_or("")).parent_path();
    if (!folder.empty() && !std::filesystem::is_directory(folder)) {
      throw InputError(
          fmt::format("cannot write {}: there is no folder {}", printable(*path), printable(folder.string())));
    }
  }
}

void Arguments::refuse_to_overwrite(const std::string& input) const {
  for (const std::optional<std::string>& path : {std::optional(output), junit, markdown, html}) {
    if (path && is_same_file(*path, input)) {
      throw InputError(fmt::format("cannot write the result to {}: this command needs that file", printable(*path)));
    }
  }
}

void Arguments::refuse_to_overwrite_inputs() const {
  for (const std::string& input : {file, baseline, timing.value_or("")}) refuse_to_overwrite(input);
  for (const std::string& input : files) refuse_to_overwrite(input);
  for (const std::string& input : merge) refuse_to_overwrite(input);
  const std::array outputs = {output, junit.value_or(""), markdown.value_or(""), html.value_or("")};
  for (size_t later = 1; later < outputs.size(); ++later) {
    for (const std::string& earlier : std::span(outputs).first(later)) {
      if (is_same_file(earlier, outputs[later]))
        throw InputError("two results would be written to " + printable(earlier));
    }
  }
}

std::chrono::milliseconds parse_duration(std::string_view option, std::string_view text) {
  constexpr std::array<std::pair<std::string_view, double>, 5> kUnits = {
      {{"ms", 1}, {"", 1e3}, {"s", 1e3}, {"m", 60e3}, {"h", 3600e3}}};
  constexpr double kYearMs = 365 * 24 * 3600e3;
  double number = 0;
  const std::string_view unit(std::from_chars(text.begin(), text.end(), number).ptr, text.end());
  for (const auto& [name, unit_ms] : kUnits) {
    if (unit == name && number > 0 && number * unit_ms < kYearMs) {
      return std::chrono::milliseconds(std::llround(std::ceil(number * unit_ms)));
    }
  }
  throw InputError(fmt::format("{} takes a time such as 500ms, 30s, 10m or 2h, not {}", option, in_quotes(text)));
}

void write_to_stderr(std::string_view text) noexcept {
  // A pipe whose reader has left raises SIGPIPE, which is held back and then discarded.
  sigset_t broken_pipe;
  sigset_t before;
  sigemptyset(&broken_pipe);
  sigaddset(&broken_pipe, SIGPIPE);
  pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
  std::fwrite(text.data(), 1, text.size(), stderr);
  const timespec no_wait{};
  sigtimedwait(&broken_pipe, nullptr, &no_wait);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

void tell(std::string_view message) { write_to_stderr(fmt::format("fenceline: {}\n", message)); }

}  // namespace fenceline
