#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "cli/commands.h"

namespace {

// The next file that we open would take a closed descriptor's number, and get our messages. Closed outputs discard what
// is written. A closed input is opened for writing, so that reading it stays an error and not an empty file.
void fill_closed_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    // open() takes the lowest free number, which is this one.
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", O_WRONLY);
  }
}

// `bazel run` starts a program in its runfiles, and says where the user was. A script that it starts inherits the
// variable, but has a directory of its own choosing.
void return_to_the_users_directory() {
  const char* directory = std::getenv("BUILD_WORKING_DIRECTORY");
  if (directory != nullptr && std::filesystem::current_path().parent_path().filename() == "fenceline.runfiles") {
    std::filesystem::current_path(directory);
  }
}

}  // namespace

int main(int argc, char** argv) {
  using fenceline::Exit;
  fill_closed_standard_descriptors();
  // If our caller ignored it, the kernel would discard how each child ended.
  std::signal(SIGCHLD, SIG_DFL);
  Exit status = Exit::kUndecided;
  try {
    return_to_the_users_directory();
    status = fenceline::run_command_line(argc, argv);
  } catch (const fenceline::InputError& error) {
    fenceline::tell(error.what());
    status = Exit::kBadInput;
  } catch (const fenceline::PolicyFailure& failure) {
    fenceline::tell(std::string(to_string(failure.finding().kind)) + ": " + failure.what());
    status = Exit::kFault;
  } catch (const std::filesystem::filesystem_error& error) {
    fenceline::tell(error.what());
    status = Exit::kBadInput;
  } catch (const std::exception& error) {
    // Undecided, or the likes of running out of memory: no verdict either way.
    fenceline::tell(error.what());
  }
  return static_cast<int>(status);
}
