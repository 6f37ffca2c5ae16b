// Schedule -> backend. A backend executes a schedule that the checker has judged, and holds what it sees against that.
#pragma once

#include "model/finding.h"

namespace fenceline {

// Not shared between threads: each makes its own.
class Backend {
 public:
  virtual ~Backend() = default;
  // Executes `report.schedule`. Adds a mismatch, crash, timeout or rejected finding where the run disagrees with the
  // report, and leaves the report undecided where it cannot tell. Throws Undecided only if it can run nothing at all.
  virtual void confirm(Report& report) = 0;
};

// The reference simulator as a backend: seeded interleavings, and a replay of the witnesses.
class SimulatorBackend final : public Backend {
 public:
  void confirm(Report& report) override;
};

}  // namespace fenceline
