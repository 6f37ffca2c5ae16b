// A schedule as HIP streams, events and launches.
#pragma once

#include <map>
#include <vector>

#include "hip_backend/worker/submission.h"

namespace fenceline::hip {

// A HIP stream belongs to one device, so a stream of the schedule that changes device becomes a chain of HIP streams
// tied by events. A node that cannot be recognised itself is its HIP call followed by a kernel that stands for it.
class StreamSubmission final : public Submission {
 public:
  // Throws Undecided if the schedule uses signals.
  StreamSubmission(const Schedule& schedule, Workload& workload);

  void submit_entry() override;
  void submit() override;
  void submit_exit() override;
  hipStream_t launch_stream() const override;
  void finish() override;
  bool leaves_trace(NodeId /*node*/) const override { return true; }

 private:
  struct Part {
    hipStream_t stream;
    // Passes the stream's order on to its part on another device, and serves as its fence.
    hipEvent_t marker;
  };
  struct Lane {
    // By device.
    std::map<int, Part> parts;
    // An any-order run comes next to an op that must first see the stream drained.
    bool drain_due = false;
    int device = -1;
    const Part& current() const { return parts.at(device); }
  };

  void add_part(StreamId stream, uint32_t device);
  hipStream_t move_to(Lane& lane, uint32_t device);
  void run(Lane& lane, const Op& op);

  const Schedule& schedule_;
  Workload& workload_;
  std::map<StreamId, Lane> lanes_;
  std::map<int, size_t> streams_taken_;
  // By event and device, since an event too belongs to one device; and the one that each was last recorded as.
  std::map<int, std::vector<hipEvent_t>> events_;
  std::vector<hipEvent_t> recorded_as_;
  std::vector<void*> allocations_;
};

}  // namespace fenceline::hip
