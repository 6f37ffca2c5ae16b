// Schedule -> backend. A backend executes a schedule that the checker has judged, and holds what it sees against that.
#pragma once

#include "model/finding.h"

namespace fenceline {

// What a backend has to add to a report.
struct Confirmation {
  // A mismatch, crash, timeout or rejected, where the run disagrees with the report.
  std::vector<Finding> findings;
  // As in Report.
  std::vector<std::string> doubts;
  std::vector<std::string> notes;
  uint64_t packets = 0;
};

// Not shared between threads: each makes its own.
class Backend {
 public:
  virtual ~Backend() = default;
  // Executes `report.subject()`. Throws Undecided only if it can run nothing at all.
  [[nodiscard]] virtual Confirmation confirm(const Report& report) = 0;
};

// The reference simulator as a backend: seeded interleavings, and a replay of the witnesses.
class SimulatorBackend final : public Backend {
 public:
  Confirmation confirm(const Report& report) override;
};

// `report` with what the backend has to add.
Report confirmed(Backend& backend, Report report);

}  // namespace fenceline
