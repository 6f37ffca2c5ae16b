// Runs the outside tools that our output is held against.
#pragma once

#include <array>
#include <cstdio>
#include <stdexcept>
#include <string>

namespace fenceline {

// What `command` prints when run in `folder`. Throws if it fails, as it does when its tool is not installed.
inline std::string shell(const std::string& folder, const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): the commands are our own.
  FILE* pipe = popen(("cd '" + folder + "' && (" + command + ") 2>&1").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  std::string output;
  std::array<char, 4096> buffer = {};
  while (std::feof(pipe) == 0 && std::ferror(pipe) == 0)
    output.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), pipe));
  if (pclose(pipe) != 0) throw std::runtime_error(command + " failed:\n" + output);
  return output;
}

}  // namespace fenceline
