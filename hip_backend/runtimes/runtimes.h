// Where HIP runtimes come from: the pinned environment, the user's cache, or a path.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

struct Runtime {
  // Its version, or the path that the user gave.
  std::string name;
  // The libamdhip64 file.
  std::filesystem::path library;
  // For a runtime unpacked with a newer C library than the system's, the dynamic loader that came with it.
  std::optional<std::filesystem::path> loader;
  // The folder that holds hip/, if it came with headers.
  std::optional<std::filesystem::path> headers;
};

struct RuntimeInfo {
  std::string version;
  // "pinned", "conda-forge" or "Debian".
  std::string source;
  // Absent until it is fetched.
  std::optional<Runtime> runtime;
};

inline constexpr std::string_view kPinnedRuntime = "6.3.3";

// The releases that fenceline is tested with.
std::vector<RuntimeInfo> list_runtimes();
// Those that the user took from a suite of Debian.
std::vector<RuntimeInfo> list_other_fetched_runtimes();
// Whether it is the version of one of either.
bool is_release(std::string_view name);

// Takes a version, a libamdhip64 file, or the folder of a ROCm install or build. Empty means the pinned version, which
// a release archive fetches on first use. Throws Undecided if it is not there.
Runtime find_runtime(const std::string& version_or_path);

// The ROCm install that drives this machine's own AMD GPU: at ROCM_PATH, or without that at /opt/rocm. Throws
// Undecided if it is not there, since any other runtime would be tested under its name.
Runtime installed_runtime();

// Unpacks it into the user's cache, unless it is there. Installs nothing. `name` is a version, or "sid" or
// "experimental" for the one that Debian has there. Throws InputError for an unknown name and Undecided if it cannot be
// had.
Runtime fetch_runtime(const std::string& name);

}  // namespace fenceline
