#include "hip_backend/runtimes/packages.h"

#include <fmt/format.h>

#include <fstream>
#include <sstream>

#include "base/error.h"
#include "base/process.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

std::string first_line(const std::string& text) { return text.substr(0, text.find('\n')); }

std::string debian_mirror() {
  const std::string mirror = first_line(output_of({{"apt-get", "indextargets", "--no-release-info", "--format",
                                                    "$(REPO_URI)", "Identifier: Packages", "Component: main"}}));
  const std::string official = first_line(
      output_of({{"apt-get", "indextargets", "--format", "$(REPO_URI)", "Origin: Debian", "Label: Debian"}}));
  // The second is exact, but knows nothing until `apt-get update` has run once.
  if (official.empty() && mirror.empty()) throw Undecided("apt is set up with no Debian mirror");
  return official.empty() ? mirror : official;
}

// apt with lists, cache and installed state of its own, so that the system's stay as they are.
class PrivateApt {
 public:
  explicit PrivateApt(fs::path folder) : folder_(std::move(folder)) {
    for (const char* part : {"lists/partial", "parts", "debs/partial"}) fs::create_directories(folder_ / part);
    std::ofstream sources(folder_ / "sources.list");
    const std::string mirror = debian_mirror();
    for (const char* suite : {"sid", "experimental"}) {
      sources << "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] " << mirror << ' ' << suite
              << " main\n";
    }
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

  // Suites move on, so a version is looked up and not assumed.
  std::string suite_with(const std::string& package, const std::string& version) const {
    std::istringstream rows(run("apt-cache", {"madison", package}));
    for (std::string row; std::getline(rows, row);) {
      if (row.contains(" " + version + "-")) return row.contains("experimental/") ? "experimental" : "sid";
    }
    throw Undecided(fmt::format("Debian's sid and experimental no longer have {} {}", package, version));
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

void unpack_from_debian(const std::string& version, const fs::path& folder) {
  const PrivateApt apt(folder / "apt");
  const std::string library = "libamdhip64-" + version.substr(0, version.find('.'));
  apt.run("apt-get", {"update"});
  const std::string suite = apt.suite_with(library, version);
  apt.run("apt-get", {"-y", "--download-only", "--no-install-recommends", "-t", suite, "install", library});
  apt.run("apt-get", {"-t", suite, "download", "libamdhip64-dev", "libhsa-runtime-dev"});
  for (const fs::directory_entry& file : fs::directory_iterator(apt.debs())) {
    if (file.path().extension() == ".deb") output_of({{"dpkg-deb", "--extract", file.path(), folder}});
  }
  fs::remove_all(folder / "apt");
}

}  // namespace fenceline
