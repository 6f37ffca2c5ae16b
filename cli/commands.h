// One function for each command. To add one, declare it here and give it a block in command_line.cc.
// They throw InputError or Undecided, which main() turns into a message and an exit status.
#pragma once

#include "cli/arguments.h"
#include "formats/document.h"

namespace fenceline {

Exit run_schedule(const Arguments& arguments);
Exit run_check(const Arguments& arguments);
Exit run_prune(const Arguments& arguments);
Exit run_convert(const Arguments& arguments);
Exit run_view(const Arguments& arguments);
Exit run_fuzz(const Arguments& arguments);
Exit run_compare(const Arguments& arguments);
Exit run_calibrate(const Arguments& arguments);
Exit run_gate(const Arguments& arguments);
Exit run_policies(const Arguments& arguments);
Exit run_runtimes(const Arguments& arguments);

// Reads a file, and passes its warnings on to the user.
Document read_input(const std::string& path);

// Parses a command line and runs its command.
Exit run_command_line(int argc, const char* const* argv);

}  // namespace fenceline
