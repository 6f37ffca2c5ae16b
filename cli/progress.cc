#include "cli/progress.h"

#include <fmt/format.h>
#include <unistd.h>

#include "cli/arguments.h"

namespace fenceline {

Progress::Progress(std::chrono::seconds quiet_time)
    : is_terminal_(isatty(STDERR_FILENO) != 0), quiet_until_(Clock::now() + quiet_time) {}

Progress::~Progress() {
  if (is_terminal_) write_to_stderr("\r\x1b[K");
}

void Progress::show(uint64_t done, std::optional<uint64_t> total, std::string_view rest) {
  const Clock::time_point now = Clock::now();
  const auto pause = is_terminal_ ? std::chrono::milliseconds(100) : std::chrono::minutes(1);
  const bool ends_a_quarter = total && done * 4 / *total != (done - 1) * 4 / *total;
  const bool ends_the_quiet = shown_ < quiet_until_;
  if (now < quiet_until_ || (!ends_a_quarter && !ends_the_quiet && now < shown_ + pause)) return;
  shown_ = now;
  write_to_stderr(fmt::format("{}{}{} {}{}", is_terminal_ ? "\r" : "", done, total ? fmt::format(" of {}", *total) : "",
                              rest, is_terminal_ ? "" : "\n"));
}

}  // namespace fenceline
