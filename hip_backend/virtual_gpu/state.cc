#include "hip_backend/virtual_gpu/state.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <format>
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

int refuse_call(std::string_view name) {
  const Lock lock = enter();
  if (!std::ranges::contains(state().lacking.calls, name)) {
    state().lacking.calls.emplace_back(name);
    std::fputs(std::format("{}{}\n", kLackingCallMarker, name).c_str(), stderr);
  }
  return HSA_STATUS_ERROR;
}

hsa_status_t unknown_attribute(std::string_view call, int attribute) {
  const Lock lock = enter();
  const std::string text = std::format("attribute {:#x} of {}", attribute, call);
  if (!std::ranges::contains(state().lacking.attributes, text)) state().lacking.attributes.push_back(text);
  return HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

bool is_asleep(pid_t thread) {
  std::string status;
  std::getline(std::ifstream("/proc/self/task/" + std::to_string(thread) + "/stat"), status);
  return status.substr(status.rfind(')') + 1).starts_with(" S");
}

uint64_t now_ns() { return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count(); }

}  // namespace fenceline::virtual_gpu
