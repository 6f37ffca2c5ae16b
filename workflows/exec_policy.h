// A user's program as a policy. It is started once and kept running, and answers each line with a line:
//
//     in    {"nodes": [...], "edges": [...], "streams": 4}
//     out   {"launch_stream": 0, "ops": [...]}
//
// If it dies, hangs or answers with something else, that is a finding about the graph, and it is started again.
#pragma once

#include <chrono>
#include <memory>
#include <string>

#include "model/policy.h"

namespace fenceline {

struct ExecOptions {
  // For bash.
  std::string command;
  std::chrono::milliseconds timeout = std::chrono::seconds(10);
  // A program that hangs on every other graph would make a run last hours. With this, once it has hung for the whole
  // time-out, it gets only a few times as long as its slowest answer took. Confirm such a hang with a new policy.
  bool hurries_after_a_hang = false;
};

// Planning throws InputError if the shell cannot find or run the command.
std::unique_ptr<Policy> make_exec_policy(ExecOptions options);

}  // namespace fenceline
