// One kernel launch, well formed or not, and what comes of it.
#pragma once

#include <array>
#include <cstdint>

namespace fenceline {

struct Launch {
  enum class Kernel : uint8_t { kFourWords, kNoArguments, kNull };
  // The `extra` list. Well formed, it is {buffer tag, buffer, size tag, &size, end tag}.
  enum class Extra : uint8_t { kNone, kWellFormed, kSizeFirst, kNoEndTag, kNullBuffer, kNullSize };

  // hipExtModuleLaunchKernel, which takes the flags and events, and not hipModuleLaunchKernel.
  bool extended = false;
  Kernel kernel = Kernel::kFourWords;
  // In x. The other dimensions are 1.
  uint32_t blocks = 1;
  uint32_t threads_per_block = 1;
  uint32_t shared_bytes = 0;
  bool kernel_params = true;
  Extra extra = Extra::kNone;
  uint32_t extra_bytes = 16;
  // Passed by whichever of the two ways is given.
  std::array<uint32_t, 4> words = {1, 2, 3, 4};
  uint32_t flags = 0;
  bool start_event = false;
  bool stop_event = false;
};

struct LaunchOutcome {
  static constexpr uint32_t kCrash = ~0U;

  // A hipError_t, or kCrash. Unless it is 0, the rest keep their defaults.
  uint32_t error = 0;
  // As the kernel receives them.
  std::array<uint32_t, 4> words{};
  // The packet lacks the barrier bit.
  bool any_order = false;
  // Packets ahead of the kernel's: the start event is one.
  uint32_t markers_before = 0;
  // The kernel's own packet has a completion signal, and releases to the system: the stop event rides on it.
  bool signals = false;
  bool releases_to_system = false;
  bool operator==(const LaunchOutcome&) const = default;
};

}  // namespace fenceline
