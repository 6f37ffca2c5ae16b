#include "hip_backend/virtual_gpu/state.h"

#include <chrono>
#include <fstream>

namespace fenceline::virtual_gpu {

bool Condition::met() const {
  const int64_t current = signal->abi.value & mask;
  switch (comparison) {
    case HSA_SIGNAL_CONDITION_EQ:
      return current == value;
    case HSA_SIGNAL_CONDITION_NE:
      return current != value;
    case HSA_SIGNAL_CONDITION_LT:
      return current < value;
    default:
      return current >= value;
  }
}

Lock enter() {
  Lock lock(state().mutex);
  ++state().calls;
  return lock;
}

hsa_status_t unsupported(std::string_view what, int attribute) {
  const Lock lock = enter();
  if (state().unsupported.empty()) {
    state().unsupported = std::string(what) + (attribute < 0 ? "" : " for attribute " + std::to_string(attribute));
  }
  return attribute < 0 ? HSA_STATUS_ERROR : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

int refuse_call(std::string_view name) { return unsupported(name); }

bool is_asleep(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.substr(status.rfind(')') + 1).starts_with(" S");
}

uint64_t now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace fenceline::virtual_gpu
