#include "hip_backend/runtimes/runtimes.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <pwd.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/error.h"
#include "hip_backend/runtimes/packages.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

struct Release {
  std::string_view version;
  std::string_view source;
  void (*unpack)(const std::string& version, const fs::path& folder);
};

constexpr std::array<Release, 4> kReleases = {{{"6.1.0", "conda-forge", unpack_from_conda},
                                               {kPinnedRuntime, "pinned", unpack_from_conda},
                                               {"6.4.3", "Debian", unpack_from_debian},
                                               {"7.2.4", "Debian", unpack_from_debian}}};
constexpr std::string_view kKnownVersions = "6.1.0, 6.3.3, 6.4.3 and 7.2.4";

const Release* release_named(std::string_view version) {
  const auto* found = std::ranges::find(kReleases, version, &Release::version);
  return found == kReleases.end() ? nullptr : found;
}

std::string variable(const char* name) {
  const char* value = getenv(name);
  return value == nullptr ? "" : value;
}

fs::path cache_folder() {
  if (const std::string cache = variable("XDG_CACHE_HOME"); !cache.empty())
    return fs::path(cache) / "fenceline/runtimes";
  // Bazel points a test's HOME at a scratch folder.
  const std::string home = variable("TEST_TMPDIR").empty() ? variable("HOME") : "";
  // Asked once, since getpwuid is not for several threads.
  static const std::string account_home = [] {
    const passwd* user = getpwuid(getuid());
    return user == nullptr ? "" : user->pw_dir;
  }();
  return fs::path(home.empty() ? account_home : home) / ".cache/fenceline/runtimes";
}

Runtime runtime_of_library(std::string name, const fs::path& library) {
  Runtime runtime{.name = std::move(name), .library = fs::absolute(library)};
  const fs::path folder = runtime.library.parent_path();
  if (fs::exists(folder / "ld-linux-x86-64.so.2")) runtime.loader = folder / "ld-linux-x86-64.so.2";
  for (const fs::path& headers : {folder / "../include", folder / "../../include"}) {
    if (fs::exists(headers / "hip/hip_runtime_api.h")) runtime.headers = headers.lexically_normal();
  }
  return runtime;
}

std::optional<Runtime> runtime_in(const std::string& name, const fs::path& root) {
  for (const char* folder : {".", "lib", "lib64", "hipamd/lib", "lib/x86_64-linux-gnu", "usr/lib/x86_64-linux-gnu"}) {
    for (const char* file : {"libamdhip64.so", "libamdhip64.so.7", "libamdhip64.so.6"}) {
      const fs::path library = (root / folder / file).lexically_normal();
      if (std::error_code error; fs::exists(library, error)) return runtime_of_library(name, library);
    }
  }
  return std::nullopt;
}

// A program built in the pinned environment loads its libraries from there.
fs::path own_library_folder() {
  Dl_info info{};
  void (*in_libfmt)(FILE*, fmt::string_view, fmt::format_args) = fmt::vprintln;
  dladdr(reinterpret_cast<void*>(in_libfmt), &info);
  return fs::path(info.dli_fname).parent_path();
}

std::optional<Runtime> locate(const std::string& version) {
  if (version == kPinnedRuntime) {
    if (std::optional<Runtime> pinned = runtime_in(version, own_library_folder())) return pinned;
  }
  if (version.find_first_not_of("0123456789.") != std::string::npos || version.starts_with('.')) return std::nullopt;
  const fs::path folder = cache_folder() / version;
  std::error_code error;
  return fs::exists(folder / ".complete", error) ? runtime_in(version, folder) : std::nullopt;
}

class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder) : descriptor_(open(folder.c_str(), O_RDONLY | O_CLOEXEC)) {
    flock(descriptor_, LOCK_EX);
  }
  FolderLock(const FolderLock&) = delete;
  ~FolderLock() { close(descriptor_); }

 private:
  int descriptor_;
};

}  // namespace

std::vector<RuntimeInfo> list_runtimes() {
  std::vector<RuntimeInfo> all;
  all.reserve(kReleases.size());
  for (const Release& release : kReleases) {
    all.push_back({std::string(release.version), std::string(release.source), locate(std::string(release.version))});
  }
  return all;
}

std::vector<RuntimeInfo> list_other_fetched_runtimes() {
  std::vector<RuntimeInfo> others;
  std::error_code error;
  for (const fs::directory_entry& folder : fs::directory_iterator(cache_folder(), error)) {
    const std::string version = folder.path().filename();
    if (release_named(version) == nullptr && locate(version)) others.push_back({version, "Debian", locate(version)});
  }
  std::ranges::sort(others, {}, &RuntimeInfo::version);
  return others;
}

bool is_release(std::string_view name) { return release_named(name) != nullptr || locate(std::string(name)); }

Runtime find_runtime(const std::string& version_or_path) {
  if (version_or_path.empty() || version_or_path == kPinnedRuntime) return fetch_runtime(std::string(kPinnedRuntime));
  if (std::optional<Runtime> runtime = locate(version_or_path)) return *std::move(runtime);
  if (release_named(version_or_path) != nullptr) {
    throw Undecided(fmt::format("ROCm {0} has not been fetched: run `fenceline runtimes fetch {0}`", version_or_path));
  }
  std::error_code error;
  if (fs::is_regular_file(version_or_path, error)) return runtime_of_library(version_or_path, version_or_path);
  if (!fs::is_directory(version_or_path, error)) {
    throw Undecided(fmt::format("no runtime at {}: there is no such path, and the known versions are {}",
                                version_or_path, kKnownVersions));
  }
  if (std::optional<Runtime> runtime = runtime_in(version_or_path, version_or_path)) return *std::move(runtime);
  throw Undecided(fmt::format("no runtime at {}: neither it nor its lib folder holds libamdhip64.so", version_or_path));
}

Runtime installed_runtime() {
  const std::string root = variable("ROCM_PATH").empty() ? "/opt/rocm" : variable("ROCM_PATH");
  if (std::optional<Runtime> runtime = runtime_in(root, root)) return *std::move(runtime);
  throw Undecided(
      fmt::format("no GPU: there is no ROCm at {}; set ROCM_PATH, or give --runtime a path or a version such as {}",
                  root, kPinnedRuntime));
}

Runtime fetch_runtime(const std::string& name) {
  const Release* release = release_named(name);
  const bool is_suite = std::ranges::contains(kDebianSuites, name);
  if (std::optional<Runtime> runtime = locate(name)) return *std::move(runtime);
  if (release == nullptr && !is_suite) {
    throw InputError(fmt::format("unknown runtime {}: there are {}, and whichever Debian has in sid or experimental",
                                 name, kKnownVersions));
  }
  std::string version = name;
  try {
    fs::create_directories(cache_folder());
    const FolderLock lock(cache_folder());
    if (is_suite) version = version_in_debian(name, cache_folder() / ".lookup");
    if (!locate(version)) {
      const fs::path folder = cache_folder() / version;
      // Not fmt::print, which throws if it cannot write.
      std::fputs(fmt::format("fetching ROCm {} into {}\n", version, folder.string()).c_str(), stderr);
      // A conda prefix cannot be moved, so it is made in place and marked when whole.
      fs::remove_all(folder);
      (is_suite ? unpack_from_debian : release->unpack)(version, folder);
      std::ofstream(folder / ".complete").flush();
    }
  } catch (const std::runtime_error& error) {
    throw Undecided(fmt::format("cannot fetch ROCm {}: {}", version, error.what()));
  }
  if (std::optional<Runtime> runtime = locate(version)) return *std::move(runtime);
  throw Undecided(fmt::format("cannot fetch ROCm {}: its packages hold no libamdhip64", version));
}

}  // namespace fenceline
