#include "hip_backend/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <system_error>
#include <thread>
#include <utility>

#include "model/policy.h"

namespace fenceline {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr size_t kMaxLine = size_t{1} << 30;
constexpr unsigned long kQueryPersonality = 0xffffffff;

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

std::vector<std::string> environment_of(const Command& command) {
  std::vector<std::string> entries;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (!command.environment.contains(std::string(*entry, strcspn(*entry, "=")))) entries.emplace_back(*entry);
  }
  for (const auto& [name, value] : command.environment) {
    if (value) entries.push_back(name + "=" + *value);
  }
  return entries;
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// `standard` holds the child's descriptors 0 to 2, or -1 to share ours. Returns 0 or an errno.
int spawn(const Command& command, std::array<int, 3> standard, bool own_group, pid_t& pid) {
  std::vector<int> sources(standard.begin(), standard.end());
  sources.insert(sources.end(), command.descriptors.begin(), command.descriptors.end());
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t target = 0; target < sources.size(); ++target) {
    if (sources[target] < 0) continue;
    // Copies above every target, so that no source is overwritten before its turn.
    sources[target] = checked(fcntl(sources[target], F_DUPFD_CLOEXEC, sources.size()), "fcntl");
    posix_spawn_file_actions_adddup2(&actions, sources[target], target);
  }
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  if (own_group) posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

  std::vector<std::string> arguments = command.arguments;
  if (!command.directory.empty()) arguments.insert(arguments.begin(), {"env", "-C", command.directory});
  std::vector<std::string> environment = environment_of(command);
  // A child inherits the personality of the thread that starts it.
  const int ours = personality(kQueryPersonality);
  if (command.repeats_addresses) personality(ours | ADDR_NO_RANDOMIZE);
  const int error = posix_spawnp(&pid, arguments.front().c_str(), &actions, &attributes, c_strings(arguments).data(),
                                 c_strings(environment).data());
  personality(ours);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  for (const int source : sources) close(source);
  return error;
}

// False at the end of the file.
bool read_some(int descriptor, std::string& into) {
  std::array<char, 65536> block;
  const ssize_t count = read(descriptor, block.data(), block.size());
  if (count > 0) into.append(block.data(), count);
  return count > 0 || (count < 0 && errno == EINTR);
}

bool has_ended(pid_t pid) {
  siginfo_t info{};
  return waitid(P_PID, pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

int wait_status_of(pid_t pid) {
  int status = 0;
  TEMP_FAILURE_RETRY(waitpid(pid, &status, 0));
  return status;
}

}  // namespace

std::string describe_exit(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

LineProcess::LineProcess(const Command& command) {
  // Its input is a socket, since writing to a dead child's pipe would raise SIGPIPE.
  std::array<int, 2> input{};
  std::array<int, 2> output{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, input.data()), "socketpair");
  checked(pipe2(output.data(), O_CLOEXEC), "pipe2");
  socket_ = input[0];
  output_ = output[0];
  if (command.keep_errors) errors_ = checked(memfd_create("errors", MFD_CLOEXEC), "memfd_create");
  const int error = spawn(command, {input[1], output[1], errors_}, /*own_group=*/true, pid_);
  close(input[1]);
  close(output[1]);
  if (error == 0) return;
  for (const int descriptor : {socket_, output_, errors_}) close(descriptor);
  throw InputError(fmt::format("cannot start {}: {}", command.arguments.front(), strerror(error)));
}

LineProcess::~LineProcess() {
  stop(milliseconds(500));
  for (const int descriptor : {socket_, output_, errors_}) close(descriptor);
}

int LineProcess::stop(milliseconds grace) {
  if (pid_ < 0) return 0;
  shutdown(socket_, SHUT_WR);
  for (const auto end = steady_clock::now() + grace; !has_ended(pid_) && steady_clock::now() < end;) {
    std::this_thread::sleep_for(milliseconds(1));
  }
  kill(-pid_, SIGKILL);
  return wait_status_of(std::exchange(pid_, -1));
}

std::string LineProcess::ask(std::string_view line, milliseconds timeout) {
  if (errors_ >= 0 && lseek(errors_, 0, SEEK_CUR) > 0) {
    checked(ftruncate(errors_, 0), "ftruncate");
    lseek(errors_, 0, SEEK_SET);
  }
  const std::string request = std::string(line) + '\n';
  const auto deadline = steady_clock::now() + timeout;
  size_t sent = 0;
  size_t searched = 0;
  for (bool open = true; open;) {
    if (sent < request.size()) {
      const ssize_t count = send(socket_, request.data() + sent, request.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
      // A child that closed its input may still have answered.
      sent = count >= 0 ? sent + count : errno == EAGAIN || errno == EINTR ? sent : request.size();
    }
    const size_t end = unread_.find('\n', searched);
    if (end != std::string::npos && sent == request.size()) {
      std::string answer = unread_.substr(0, end);
      unread_.erase(0, end + 1);
      return answer;
    }
    searched = std::min(end, unread_.size());
    if (unread_.size() > kMaxLine) {
      stop({});
      throw PolicyFailure(FindingKind::kRejected, "answered with more than 1 GiB");
    }
    if (steady_clock::now() >= deadline) {
      stop({});
      throw PolicyFailure(FindingKind::kTimeout, fmt::format("gave no answer in {:g} s", timeout.count() / 1e3));
    }
    std::array<pollfd, 2> watched = {{{output_, POLLIN}, {sent < request.size() ? socket_ : -1, POLLOUT}}};
    const int ready = poll(watched.data(), watched.size(), /*timeout=*/50);
    // Its own children can keep the pipe open after it has died.
    open = watched[0].revents != 0 ? read_some(output_, unread_)
                                   : ready != 0 || !has_ended(pid_) || poll(watched.data(), 1, 0) > 0;
  }
  throw PolicyFailure(FindingKind::kCrash, describe_exit(stop(milliseconds(1000))));
}

std::string LineProcess::last_error_line() const {
  constexpr off_t kKept = 400;
  std::string tail(kKept, '\0');
  const off_t from = std::max<off_t>(lseek(errors_, 0, SEEK_CUR) - kKept, 0);
  tail.resize(std::max<ssize_t>(pread(errors_, tail.data(), tail.size(), from), 0));
  tail.erase(tail.find_last_not_of('\n') + 1);
  return tail.substr(tail.find_last_of('\n') + 1);
}

std::string output_of(const Command& command) {
  std::array<int, 2> output{};
  checked(pipe2(output.data(), O_CLOEXEC), "pipe2");
  pid_t pid = -1;
  const int error = spawn(command, {-1, output[1], -1}, /*own_group=*/false, pid);
  close(output[1]);
  std::string text;
  while (read_some(output[0], text)) {
  }
  close(output[0]);
  if (error != 0) throw Undecided(fmt::format("cannot start {}: {}", command.arguments.front(), strerror(error)));
  const int status = wait_status_of(pid);
  if (status != 0) throw Undecided(fmt::format("{} {}", command.arguments.front(), describe_exit(status)));
  return text;
}

}  // namespace fenceline
