#include "hip_backend/debugging/gdb.h"

#include <fmt/format.h>

#include <boost/scope/scope_exit.hpp>
#include <cstdlib>
#include <filesystem>

#include "base/file.h"
#include "hip_backend/debugging/conventions.h"

namespace fenceline::hip {

void run_under_gdb(const DebuggedWorker& debugged, std::string_view request) {
  namespace fs = std::filesystem;
  std::string name = fs::temp_directory_path() / "fenceline-gdb-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw InputError("cannot make the folder " + name);
  const fs::path folder = name;
  const boost::scope::scope_exit remove_folder([&] { fs::remove_all(folder); });
  const fs::path worker = folder / "fenceline-worker";
  write_file(worker, debugged.worker);
  fs::permissions(worker, fs::perms::owner_all);
  write_file(folder / kVirtualGpuFile, debugged.virtual_gpu);
  write_file(folder / kRequestFile, request);

  Command gdb{.arguments = {"gdb", "-quiet"}};
  const auto add = [&](const std::string& command) {
    gdb.arguments.append_range(std::array<std::string, 2>{"-ex", command});
  };
  // The runtime is loaded only once the worker runs.
  add("set breakpoint pending on");
  // gdb keeps the user's environment, and the worker gets the one that it always has.
  add("with confirm off -- unset environment");
  for (const auto& [variable, value] : debugged.environment) add(fmt::format("set environment {}={}", variable, value));
  add("run");
  gdb.arguments.emplace_back("--args");
  gdb.arguments.append_range(debugged.loader);
  gdb.arguments.append_range(std::array<std::string, 4>{worker, "virtual", debugged.library, folder});
  run_interactively(gdb);
}

}  // namespace fenceline::hip
