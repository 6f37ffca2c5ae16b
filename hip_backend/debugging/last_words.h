// What a worker wrote to standard error while its runtime crashed or hung, sorted out for a report.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace fenceline::hip {

struct LastWords {
  explicit LastWords(std::string_view error_output);

  // Lines to follow a finding's first, each after a newline. Empty if there is nothing to tell.
  std::string text() const;

  // Innermost first, as in "hipGraphLaunch at hip_graph.cpp:120".
  std::vector<std::string> frames;
  // The runtime's own lines.
  std::vector<std::string> printed;
  // An HSA call that failed because the virtual GPU lacks it. The runtime is then not to blame for what followed.
  std::string lacking_call;
};

}  // namespace fenceline::hip
