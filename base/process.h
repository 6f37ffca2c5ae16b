// Child processes: long-lived ones that answer requests, and tools that run to their end.
//
// Each child leads a process group of its own, so that Ctrl-C reaches only us and never looks like a crash. That group
// is killed when we end, however we end.
#pragma once

#include <chrono>
#include <cstdint>
#include <exception>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace fenceline {

using Environment = std::map<std::string, std::string>;

struct Command {
  // The first is looked up on our PATH.
  std::vector<std::string> arguments;
  // All of its variables. Without this, it gets ours.
  std::optional<Environment> environment;
  // Become its descriptors 3, 4 and so on.
  std::vector<int> descriptors;
  // Its standard error is ours, unless its end is kept to explain a crash.
  bool keep_errors = false;
  // As under a debugger, it gets the same addresses each time, where the system allows that.
  bool repeats_addresses = false;
  std::string directory;
};

// From that time on, every LineProcess::ask() in this process throws CutOff. No value lifts the cutoff.
// A signal handler may call it.
void set_cutoff(std::optional<std::chrono::steady_clock::time_point> time);

class ScopedCutoff {
 public:
  explicit ScopedCutoff(std::optional<std::chrono::steady_clock::time_point> time) { set_cutoff(time); }
  ScopedCutoff(const ScopedCutoff&) = delete;
  ~ScopedCutoff() { set_cutoff(std::nullopt); }
};

// A child gave no answer. The message says what it did instead, as in "exited with status 3".
class ChildFailure : public std::runtime_error {
 public:
  enum class Cause : uint8_t { kDied, kHung, kFlooded };

  ChildFailure(Cause cause, const std::string& what) : std::runtime_error(what), cause_(cause) {}
  Cause cause() const { return cause_; }

 private:
  Cause cause_;
};

// We stopped waiting for an answer. That says nothing about the child, so it is neither a finding nor a doubt.
class CutOff : public std::exception {
 public:
  const char* what() const noexcept override { return "stopped while waiting for an answer"; }
};

// How long to wait for a child's next answer.
//
// A child that hangs on one graph tends to hang on hundreds, and on most steps of shrinking. Once a hang has had the
// whole time-out, the run has failed anyway, so one that hurries waits only a few times as long as any answer took.
class Patience {
 public:
  Patience(std::chrono::milliseconds timeout, bool hurries_after_a_hang)
      : timeout_(timeout), hurries_(hurries_after_a_hang) {}

  void set_timeout(std::chrono::milliseconds timeout) { timeout_ = timeout; }

  // Both take the length of the request.
  std::chrono::milliseconds timeout(size_t bytes) const;
  void note_answer(size_t bytes, std::chrono::steady_clock::duration took);
  void note_hang() { ++hangs_; }
  bool has_had_an_answer() const { return slowest_.has_value(); }

 private:
  std::chrono::milliseconds timeout_;
  bool hurries_;
  std::optional<std::chrono::milliseconds> slowest_;
  size_t longest_request_ = 1;
  uint64_t hangs_ = 0;
};

// A child that answers each line with a line.
class LineProcess {
 public:
  // Throws InputError if the program cannot be started.
  explicit LineProcess(const Command& command);
  LineProcess(const LineProcess&) = delete;
  // Closes its input, gives it a moment to leave unless the cutoff has come, and kills its group.
  ~LineProcess();

  // `line` has no newline, nor has the answer. Throws CutOff; or ChildFailure if the child ends first, is too slow, or
  // answers out of all proportion to `line`. After either the child is gone, and a new LineProcess is needed.
  std::string ask(std::string_view line, std::chrono::milliseconds timeout);
  // Whether it has written more than the answers asked for, which would put later answers out of step.
  bool has_unread_output() const { return unread_.find_first_not_of(" \t\r\n") != std::string::npos; }
  // What it wrote to a kept standard error since the latest ask() began: all of it, or the last megabyte.
  std::string error_output();
  std::string last_error_line();

 private:
  struct Connection;

  // Returns the wait status.
  int stop(std::chrono::milliseconds grace);
  void read_errors();

  std::unique_ptr<Connection> connection_;
  std::string unread_;
  std::string last_errors_;
};

// As in "was killed by signal 11 (Segmentation fault)" or "exited with status 3".
std::string describe_exit(int wait_status);

// Runs it to its end, with no input, and returns its standard output. Throws Undecided if it fails, cannot be started
// or prints without end.
std::string output_of(const Command& command);

// Runs it to its end on our terminal and in our process group, as a debugger needs. Ctrl-C is for it alone meanwhile.
// Throws InputError if it cannot be started.
void run_interactively(const Command& command);

}  // namespace fenceline
