#include "hip_backend/runtimes/packages.h"

#include <fmt/format.h>

#include <fstream>
#include <map>
#include <sstream>

#include "base/error.h"
#include "base/process.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string debian_mirror() {
  constexpr std::string_view kOtherWays =
      "ROCm 6.1.0 and 6.3.3 come from conda-forge and work on any distribution, and --runtime takes the path of any "
      "installed ROCm. Or fetch it in a Debian container and copy its folder here, since it holds all that it needs";
  if (output_of({{"sh", "-c", "command -v apt-get; true"}}).empty())
    throw Undecided(fmt::format("it comes from Debian's archive, and this machine has no apt. {}", kOtherWays));
  std::string official = first_line(
      output_of({{"apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"}}));
  if (!official.empty()) return official;
  // That knows nothing until `apt-get update` has run once. The archives of Ubuntu and its like have no sid.
  std::istringstream mirrors(output_of({{"apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)",
                                         "Identifier: Packages", "Component: main"}}));
  for (std::string mirror; std::getline(mirrors, mirror);) {
    if (mirror.ends_with("/debian/")) return mirror;
  }
  throw Undecided(fmt::format(
      "it comes from Debian's archive, and apt knows no mirror of that (on Debian, run `apt-get update`). {}",
      kOtherWays));
}

// apt with lists, cache and installed state of its own, so that the system's stay as they are.
class PrivateApt {
 public:
  explicit PrivateApt(fs::path folder) : folder_(std::move(folder)) {
    for (const char* part : {"lists/partial", "parts", "debs/partial"}) fs::create_directories(folder_ / part);
    std::ofstream sources(folder_ / "sources.list");
    const std::string mirror = debian_mirror();
    for (const std::string_view suite : kDebianSuites) {
      sources << "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] " << mirror << ' ' << suite
              << " main\n";
    }
    sources.close();
    run("apt-get", {"update"});
  }

  fs::path debs() const { return folder_ / "debs"; }

  std::string run(const std::string& program, const std::vector<std::string>& arguments) const {
    Command command{.arguments = {program, "-qq"}, .directory = debs()};
    for (const std::string& option :
         {fmt::format("Dir::Etc::SourceList={}/sources.list", folder_.string()),
          fmt::format("Dir::Etc::SourceParts={}/parts", folder_.string()),
          fmt::format("Dir::State::Lists={}/lists", folder_.string()), fmt::format("Dir::Cache={}", folder_.string()),
          std::string("Dir::Cache::archives=debs"), std::string("Dir::State::status=/dev/null"),
          std::string("Debug::NoLocking=1"), std::string("APT::Sandbox::User=root")}) {
      command.arguments.insert(command.arguments.end(), {"-o", option});
    }
    command.arguments.insert(command.arguments.end(), arguments.begin(), arguments.end());
    return output_of(command);
  }

  // Of the HIP runtime, by suite. A row is as in "libamdhip64-dev | 6.4.3-5 | URL sid/main amd64 Packages".
  std::map<std::string, std::string> versions() const {
    std::map<std::string, std::string> found;
    std::istringstream rows(run("apt-cache", {"madison", "libamdhip64-dev"}));
    for (std::string row; std::getline(rows, row);) {
      const size_t start = row.find_first_of("0123456789", row.find('|'));
      if (start == std::string::npos) continue;
      const std::string version = row.substr(start, row.find_first_not_of("0123456789.", start) - start);
      found.try_emplace(row.contains(" experimental/") ? "experimental" : "sid", version);
    }
    return found;
  }

  // Suites move on, so a version is looked up and not assumed.
  std::string suite_with(const std::string& wanted) const {
    std::string offers;
    for (const auto& [suite, version] : versions()) {
      if (version == wanted) return suite;
      offers += fmt::format("; `fenceline runtimes fetch {}` takes {}", suite, version);
    }
    throw Undecided("Debian no longer has it" + offers);
  }

 private:
  fs::path folder_;
};

}  // namespace

void unpack_from_conda(const std::string& version, const fs::path& folder) {
  const std::string client =
      first_line(output_of({{"sh", "-c", "for c in micromamba mamba conda; do command -v $c; done; true"}}));
  if (client.empty()) throw Undecided("install micromamba (or mamba or conda) and put it on PATH");
  output_of({{client, "create", "-qy", "-p", folder, "--override-channels", "-c", "conda-forge",
              "hip-runtime-amd=" + version}});
}

std::string version_in_debian(const std::string& suite, const fs::path& scratch) {
  const std::map<std::string, std::string> versions = PrivateApt(scratch).versions();
  fs::remove_all(scratch);
  if (!versions.contains(suite)) throw Undecided(fmt::format("Debian's {} has no HIP runtime", suite));
  return versions.at(suite);
}

void unpack_from_debian(const std::string& version, const fs::path& folder) {
  const PrivateApt apt(folder / "apt");
  const std::string library = "libamdhip64-" + version.substr(0, version.find('.'));
  const std::string suite = apt.suite_with(version);
  apt.run("apt-get", {"-y", "--download-only", "--no-install-recommends", "-t", suite, "install", library});
  apt.run("apt-get", {"-t", suite, "download", "libamdhip64-dev", "libhsa-runtime-dev"});
  for (const fs::directory_entry& file : fs::directory_iterator(apt.debs())) {
    if (file.path().extension() == ".deb") output_of({{"dpkg-deb", "--extract", file.path(), folder}});
  }
  fs::remove_all(folder / "apt");
}

}  // namespace fenceline
