// Child processes: long-lived ones that answer requests, and tools that run to their end.
#pragma once

#include <sys/types.h>

#include <chrono>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

struct Command {
  // The first is looked up on PATH.
  std::vector<std::string> arguments;
  // Changes to our own environment. No value removes the variable.
  std::map<std::string, std::optional<std::string>> environment;
  // Become its descriptors 3, 4 and so on.
  std::vector<int> descriptors;
  // Its standard error is ours, unless it is kept to explain a crash.
  bool keep_errors = false;
  // As under a debugger, it gets the same addresses each time, where the system allows that.
  bool repeats_addresses = false;
  std::string directory;
};

// A child that answers each line with a line. It has a process group of its own, so that Ctrl-C reaches only us and
// never looks like a crash.
class LineProcess {
 public:
  // Throws InputError if the program cannot be started.
  explicit LineProcess(const Command& command);
  LineProcess(const LineProcess&) = delete;
  // Closes its input, gives it a moment to leave, and kills its group.
  ~LineProcess();

  // `line` has no newline, nor has the answer. Throws PolicyFailure: kCrash if the child ends first, kTimeout, or
  // kRejected for an answer past 1 GiB. The child is then gone, and a new LineProcess is needed.
  std::string ask(std::string_view line, std::chrono::milliseconds timeout);
  // Whether it has written more than the answers asked for, which would put later answers out of step.
  bool has_unread_output() const { return unread_.find_first_not_of(" \t\r\n") != std::string::npos; }
  // The last line that it wrote to a kept standard error since the latest ask().
  std::string last_error_line() const;

 private:
  // Returns the wait status.
  int stop(std::chrono::milliseconds grace);

  pid_t pid_ = -1;
  int socket_ = -1;
  int output_ = -1;
  int errors_ = -1;
  std::string unread_;
};

// As in "was killed by signal 11 (Segmentation fault)" or "exited with status 3".
std::string describe_exit(int wait_status);

// Runs it to its end and returns its standard output. Throws Undecided if it fails or cannot be started.
std::string output_of(const Command& command);

}  // namespace fenceline
