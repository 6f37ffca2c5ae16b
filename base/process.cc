#include "base/process.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/personality.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cmath>
#include <cstring>
#include <stdexcept>
#include <system_error>
#include <thread>
#include <utility>

#include "base/error.h"
#include "base/invariant.h"

namespace fenceline {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

constexpr size_t kMiB = size_t{1} << 20;
constexpr size_t kMaxToolOutput = 64 * kMiB;
constexpr size_t kKeptErrorBytes = kMiB;
constexpr size_t kMaxErrorLineBytes = 400;
constexpr unsigned long kQueryPersonality = 0xffffffff;

std::atomic<steady_clock::time_point> cutoff = steady_clock::time_point::max();
static_assert(decltype(cutoff)::is_always_lock_free, "signal handlers set it");

bool is_cut_off() { return steady_clock::now() >= cutoff.load(); }

// A schedule takes some ten times the bytes of its graph. Far past that, the child is printing in a loop.
size_t max_answer_bytes(size_t request_bytes) { return std::min(64 * kMiB + 64 * request_bytes, 1024 * kMiB); }

int checked(int result, const char* call) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), call);
  return result;
}

class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() {
    if (is_open()) close(number_);
  }

  int get() const { return number_; }
  bool is_open() const { return number_ >= 0; }

 private:
  int number_;
};

struct Pipe {
  Descriptor reader;
  Descriptor writer;
};

Pipe make_pipe() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "pipe2");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// Unlike a pipe, it can be written to after its reader has died without raising SIGPIPE.
Pipe make_socket_pair() {
  std::array<int, 2> ends{};
  checked(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()), "socketpair");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

std::vector<char*> c_strings(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

// `standard` holds the child's descriptors 0 to 2, or -1 to share ours. Throws InputError.
pid_t spawn(const Command& command, std::array<int, 3> standard, bool leads_a_group = true) {
  std::vector<int> sources(standard.begin(), standard.end());
  sources.append_range(command.descriptors);
  // Copies above every target, so that no source is overwritten before its turn.
  std::vector<Descriptor> copies;
  copies.reserve(sources.size());
  for (const int source : sources) {
    copies.emplace_back(source < 0 ? -1 : checked(fcntl(source, F_DUPFD_CLOEXEC, sources.size()), "fcntl"));
  }
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (size_t target = 0; target < copies.size(); ++target) {
    if (copies[target].is_open()) posix_spawn_file_actions_adddup2(&actions, copies[target].get(), target);
  }
  // Signals that our caller blocked or ignored work again: the runtime's worker times itself with one.
  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(
      &attributes, (leads_a_group ? POSIX_SPAWN_SETPGROUP : 0) | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);

  std::vector<std::string> arguments = command.arguments;
  if (!command.directory.empty()) arguments.insert(arguments.begin(), {"env", "-C", command.directory});
  std::vector<std::string> variables;
  for (const auto& [name, value] : command.environment.value_or(Environment())) {
    variables.push_back(fmt::format("{}={}", name, value));
  }
  // A child inherits the personality of the thread that starts it.
  const int ours = personality(kQueryPersonality);
  if (command.repeats_addresses) personality(ours | ADDR_NO_RANDOMIZE);
  pid_t pid = -1;
  const int error = posix_spawnp(&pid, arguments.front().c_str(), &actions, &attributes, c_strings(arguments).data(),
                                 command.environment ? c_strings(variables).data() : environ);
  personality(ours);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw InputError(fmt::format("cannot start {}: {}", command.arguments.front(), strerror(error)));
  return pid;
}

// A child and all that it starts, none of which outlives this object or our process.
//
// No handler of ours runs on SIGKILL, and PR_SET_PDEATHSIG reaches no grandchild. So the kernel does the killing: when
// one end of a pipe closes, it signals the owner of the other end if that has O_ASYNC. The owner can be a process group
// and the signal can be SIGKILL (see fcntl(2)). We alone hold both ends, and arm both, since either may close first.
class ProcessGroup {
 public:
  ProcessGroup(const Command& command, std::array<int, 3> standard) : leader_(spawn(command, standard)) {
    for (const int end : {lifeline_.reader.get(), lifeline_.writer.get()}) {
      fcntl(end, F_SETOWN, -leader_);
      fcntl(end, F_SETSIG, SIGKILL);
      fcntl(end, F_SETFL, O_ASYNC);
    }
  }
  ProcessGroup(const ProcessGroup&) = delete;
  ~ProcessGroup() { kill_all(); }

  // These leave the leader unreaped, so that no other group can take its number before kill_all().
  bool leader_has_ended() const { return has_ended(WNOHANG); }
  void wait_for_leader() const { has_ended(/*options=*/0); }

  // Returns the leader's wait status.
  int kill_all() {
    if (is_reaped_) return status_;
    kill(-leader_, SIGKILL);
    // It may have moved to another group.
    kill(leader_, SIGKILL);
    TEMP_FAILURE_RETRY(waitpid(leader_, &status_, 0));
    is_reaped_ = true;
    return status_;
  }
  bool is_killed() const { return is_reaped_; }

 private:
  bool has_ended(int options) const {
    siginfo_t info{};
    return is_reaped_ || TEMP_FAILURE_RETRY(waitid(P_PID, leader_, &info, WEXITED | WNOWAIT | options)) != 0 ||
           info.si_pid != 0;
  }

  Pipe lifeline_ = make_pipe();
  pid_t leader_;
  bool is_reaped_ = false;
  int status_ = 0;
};

// Takes up to a full pipe. False at the end of the file.
bool read_some(const Descriptor& from, std::string& into) {
  std::array<char, 65536> block;
  const ssize_t count = read(from.get(), block.data(), block.size());
  if (count > 0) into.append(block.data(), count);
  return count > 0 || (count < 0 && (errno == EINTR || errno == EAGAIN));
}

}  // namespace

void set_cutoff(std::optional<steady_clock::time_point> time) {
  cutoff = time.value_or(steady_clock::time_point::max());
}

milliseconds Patience::timeout(size_t bytes) const {
  // Until it has answered once, nothing says how long it needs.
  const uint64_t full_waits = slowest_ ? 1 : 3;
  if (!hurries_ || hangs_ < full_waits) return timeout_;
  // A larger request than any before may take longer, and many schedulers are quadratic.
  const double growth = std::pow(std::max(1.0, static_cast<double>(bytes) / longest_request_), 2);
  const auto hurried = milliseconds(50) + 4 * growth * slowest_.value_or(milliseconds(0));
  return hurried < timeout_ ? std::chrono::ceil<milliseconds>(hurried) : timeout_;
}

void Patience::note_answer(size_t bytes, steady_clock::duration took) {
  longest_request_ = std::max(longest_request_, bytes);
  slowest_ = std::max(slowest_.value_or(milliseconds(0)), std::chrono::ceil<milliseconds>(took));
}

std::string describe_exit(int wait_status) {
  if (!WIFSIGNALED(wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(wait_status));
  return fmt::format("was killed by signal {} ({})", WTERMSIG(wait_status), strsignal(WTERMSIG(wait_status)));
}

// The child, and our ends of its standard descriptors.
struct LineProcess::Connection {
  Connection(const Command& command, Pipe in, Pipe out, Pipe err)
      : input(std::move(in.writer)),
        output(std::move(out.reader)),
        errors(std::move(err.reader)),
        group(command, {in.reader.get(), out.writer.get(), err.writer.get()}) {
    if (errors.is_open()) fcntl(errors.get(), F_SETFL, O_NONBLOCK);
  }

  Descriptor input;
  Descriptor output;
  Descriptor errors;
  ProcessGroup group;
};

LineProcess::LineProcess(const Command& command)
    : connection_(std::make_unique<Connection>(command, make_socket_pair(), make_pipe(),
                                               command.keep_errors ? make_pipe() : Pipe())) {}

LineProcess::~LineProcess() { stop(milliseconds(500)); }

int LineProcess::stop(milliseconds grace) {
  shutdown(connection_->input.get(), SHUT_WR);
  const auto end = steady_clock::now() + grace;
  while (!connection_->group.leader_has_ended() && steady_clock::now() < end && !is_cut_off()) {
    read_errors();
    std::this_thread::sleep_for(milliseconds(1));
  }
  return connection_->group.kill_all();
}

void LineProcess::read_errors() {
  Descriptor& errors = connection_->errors;
  if (errors.is_open() && !read_some(errors, last_errors_)) errors = Descriptor();
  if (last_errors_.size() > kKeptErrorBytes) last_errors_.erase(0, last_errors_.size() - kKeptErrorBytes);
}

// One loop sends the request and reads both of the child's outputs. A child may answer, or fill its standard error,
// before it has read all of a long request, so doing those one after another could leave each side blocked on a full
// pipe:
//
//     we     write the request ... blocked        the child is not reading
//     child  write a log line ... blocked         we are not reading
std::string LineProcess::ask(std::string_view line, milliseconds timeout) {
  auto& [input, output, errors, group] = *connection_;
  const auto heed_cutoff = [&] {
    if (!is_cut_off()) return;
    group.kill_all();
    throw CutOff();
  };
  heed_cutoff();
  // Its silence would pass for a crash.
  invariant(!group.is_killed(), "a child that we have killed is not asked again");
  read_errors();
  last_errors_.clear();

  const std::string request = std::string(line) + '\n';
  const size_t max_bytes = max_answer_bytes(request.size());
  const auto deadline = steady_clock::now() + timeout;
  size_t sent = 0;
  size_t searched = 0;
  for (bool open = true; open; heed_cutoff()) {
    if (sent < request.size()) {
      const ssize_t count =
          send(input.get(), request.data() + sent, request.size() - sent, MSG_NOSIGNAL | MSG_DONTWAIT);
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
    if (unread_.size() > max_bytes) {
      group.kill_all();
      throw ChildFailure(ChildFailure::Cause::kFlooded,
                         fmt::format("answered with more than {} MiB", max_bytes / kMiB));
    }
    if (steady_clock::now() >= deadline) {
      group.kill_all();
      throw ChildFailure(ChildFailure::Cause::kHung, fmt::format("gave no answer in {:g} s", timeout.count() / 1e3));
    }
    std::array<pollfd, 3> watched = {
        {{output.get(), POLLIN}, {errors.get(), POLLIN}, {sent < request.size() ? input.get() : -1, POLLOUT}}};
    // It wakes by itself to look at the time-out, the cutoff and the child.
    poll(watched.data(), watched.size(), /*timeout=*/50);
    if (watched[1].revents != 0) read_errors();
    // Its own children can keep the pipe open after it has died.
    open = watched[0].revents != 0 ? read_some(output, unread_)
                                   : !group.leader_has_ended() || poll(watched.data(), 1, 0) != 0;
  }
  const int status = stop(milliseconds(1000));
  heed_cutoff();
  throw ChildFailure(ChildFailure::Cause::kDied, describe_exit(status));
}

std::string LineProcess::error_output() {
  read_errors();
  return last_errors_;
}

std::string LineProcess::last_error_line() {
  std::string text = error_output();
  text.resize(text.find_last_not_of('\n') + 1);
  text.erase(0, text.find_last_of('\n') + 1);
  return text.substr(text.size() - std::min(text.size(), kMaxErrorLineBytes));
}

void run_interactively(const Command& command) {
  const pid_t child = spawn(command, {-1, -1, -1}, /*leads_a_group=*/false);
  const auto on_interrupt = signal(SIGINT, SIG_IGN);
  TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
  signal(SIGINT, on_interrupt);
}

std::string output_of(const Command& command) try {
  const std::string& name = command.arguments.front();
  // Outside the terminal's foreground group, a read of our own input would stop it.
  const Descriptor no_input(checked(open("/dev/null", O_RDONLY | O_CLOEXEC), "open"));
  Pipe output = make_pipe();
  ProcessGroup group(command, {no_input.get(), output.writer.get(), -1});
  output.writer = Descriptor();
  std::string text;
  while (read_some(output.reader, text)) {
    if (text.size() > kMaxToolOutput)
      throw Undecided(fmt::format("{} printed more than {} MiB", name, kMaxToolOutput / kMiB));
  }
  group.wait_for_leader();
  if (const int status = group.kill_all(); status != 0)
    throw Undecided(fmt::format("{} {}", name, describe_exit(status)));
  return text;
} catch (const InputError& error) {
  throw Undecided(error.what());
}

}  // namespace fenceline
