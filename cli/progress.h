// How far a long job has got, on standard error.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string_view>

namespace fenceline {

// One line that is redrawn on a terminal. In a log, a line for each quarter of the job, and at least one a minute.
class Progress {
 public:
  // It says nothing for the first `quiet_time`.
  explicit Progress(std::chrono::seconds quiet_time = {});
  Progress(const Progress&) = delete;
  ~Progress();

  // As in "500 of 2000 cases, 3 faulty", where `rest` is "cases, 3 faulty".
  void show(uint64_t done, std::optional<uint64_t> total, std::string_view rest);

 private:
  using Clock = std::chrono::steady_clock;

  bool is_terminal_;
  Clock::time_point quiet_until_;
  Clock::time_point shown_ = Clock::now();
};

}  // namespace fenceline
