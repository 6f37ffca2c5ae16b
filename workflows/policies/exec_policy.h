// A user's program as a policy. It is started once and kept running, and answers each line with a line:
//
//     in    {"nodes": [...], "edges": [...], "streams": 4}
//     out   {"launch_stream": 0, "ops": [...]}
//
// If it dies, hangs or answers with something else, that is a finding about the graph, and it is started again.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "model/policy.h"

namespace fenceline {

struct ExecOptions {
  // For bash.
  std::string command;
  // Absent: ten seconds, and for a large graph up to ten times that.
  std::optional<std::chrono::milliseconds> timeout;
  // See Patience, in process.h.
  bool hurries_after_a_hang = false;
};

// Planning throws InputError if the shell cannot find or run the command.
std::unique_ptr<Policy> make_exec_policy(ExecOptions options);

}  // namespace fenceline
