// The launch rules against each real runtime, and the Cycles queue over them.
#include <fmt/ranges.h>
#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <boost/pfr/core.hpp>
#include <set>

#include "hip_backend/hip_backend.h"
#include "hip_backend/models/cycles_queue.h"
#include "hip_backend/models/launch_rules.h"
#include "hip_backend/protocol/worker_client.h"
#include "model/checker.h"
#include "model/random.h"
#include "proptests/suites/hip/each_runtime.h"

namespace fenceline {

auto format_as(Launch::Kernel kernel) { return fmt::underlying(kernel); }
auto format_as(Launch::Extra extra) { return fmt::underlying(extra); }

namespace {

using testing::ElementsAre;

// Each field is usually right, so that most launches break one rule or none.
Launch random_launch(Random& random) {
  const auto sometimes = [&](uint32_t usual, std::initializer_list<uint32_t> odd) {
    return random.one_in(5) ? random.pick(odd) : usual;
  };
  Launch launch{.extended = random.one_in(2),
                .kernel = static_cast<Launch::Kernel>(sometimes(0, {1, 1, 2})),
                .blocks = sometimes(random.between(1, 100), {0, 65'537, 1U << 21}),
                .threads_per_block = sometimes(random.between(1, 256), {0, 257, 1024, 1025}),
                .shared_bytes = sometimes(0, {1024, 65'536, 65'537}),
                .extra = static_cast<Launch::Extra>(random.one_in(2) ? 0 : sometimes(1, {2, 3, 4, 5})),
                .extra_bytes = random.one_in(2) ? 16 : random.pick(std::array{0U, 4U, 6U, 8U, 15U, 64U}),
                .flags = random.below(4),
                .start_event = random.one_in(3),
                .stop_event = random.one_in(3)};
  if (!launch.extended && random.one_in(30)) launch.blocks = 1U << 30;
  launch.kernel_params = (launch.extra == Launch::Extra::kNone) != random.one_in(10);
  for (uint32_t& word : launch.words) word = random.between(1, 1000);
  return launch;
}

class Launches : public EachRuntime {};

TEST_P(Launches, FollowTheModel) {
  hip::WorkerClient probe(options());
  std::set<uint32_t> errors;
  EXPECT_TRUE(rc::check([&] {
    Random random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>())));
    const Launch launch = random_launch(random);
    RC_LOG() << fmt::format("launch: {}", boost::pfr::structure_to_tuple(launch));
    const LaunchOutcome real = probe.launch(launch);
    const LaunchOutcome modelled = modelled_launch(launch, release());
    errors.insert(real.error);
    RC_ASSERT(fmt::to_string(boost::pfr::structure_to_tuple(real)) ==
              fmt::to_string(boost::pfr::structure_to_tuple(modelled)));
  }));
  EXPECT_GE(errors.size(), 5U) << "the launches reached too few rules";
}

FOR_EACH_RUNTIME(Launches);

using cycles::Check;
using Variant = cycles::Device::Variant;
constexpr cycles::Kernel kPlain;
constexpr cycles::Kernel kIntersect{.intersects = true};

cycles::Driver modelled_driver(std::function<bool()> allocate = [] { return true; }) {
  return {[](const Launch& launch) { return modelled_launch(launch, kPinnedRuntime); }, std::move(allocate)};
}

std::vector<Check> broken_by(Variant variant, const std::function<void(cycles::Device&)>& calls,
                             const cycles::Driver& driver = modelled_driver()) {
  cycles::Device device(variant, driver);
  calls(device);
  return broken_checks(device.history(), device.schedule(), driver.stack_threads);
}

void expect_broken_only_as_built(Check check, const std::function<void(cycles::Device&)>& calls,
                                 const cycles::Driver& driver = modelled_driver()) {
  EXPECT_THAT(broken_by(Variant::kAsBuilt, calls, driver), ElementsAre(check));
  EXPECT_THAT(broken_by(Variant::kRepaired, calls, driver), ElementsAre());
}

TEST(CyclesQueue, NoWorkLaunchesAnEmptyGrid) {
  expect_broken_only_as_built(Check::kGrid, [](cycles::Device& device) { device.enqueue(0, kPlain, 0, {}); });
}

TEST(CyclesQueue, MoreThreadsThanTheStackCovers) {
  expect_broken_only_as_built(Check::kStack,
                              [](cycles::Device& device) { device.enqueue(0, kIntersect, 1 << 22, {}); });
}

TEST(CyclesQueue, TheStackIsOneArgumentTooMany) {
  expect_broken_only_as_built(Check::kArguments, [](cycles::Device& device) {
    device.enqueue(0, kIntersect, 1, std::vector<int>(cycles::kMaxArguments));
  });
}

TEST(CyclesQueue, AFailedStackSkipsAKernelUnseen) {
  const auto calls = [](cycles::Device& device) {
    device.enqueue(0, kIntersect, 1, {});
    device.synchronize(0);
  };
  expect_broken_only_as_built(Check::kSkipsVisible, calls, modelled_driver([] { return false; }));
}

TEST(CyclesQueue, TwoQueuesRaceOnTheStack) {
  expect_broken_only_as_built(Check::kHiddenWrite, [](cycles::Device& device) {
    for (const StreamId queue : {0, 1}) device.enqueue(queue, kIntersect, 1, {});
  });
}

TEST(CyclesQueue, TheFirstErrorSticksAndStopsEveryQueue) {
  cycles::Device device(Variant::kAsBuilt, modelled_driver());
  device.copy(0, /*failure=*/700);
  device.copy(0, /*failure=*/701);
  EXPECT_FALSE(device.enqueue(1, kPlain, 1, {}));
  EXPECT_FALSE(device.synchronize(1));
  std::vector<cycles::Call> history = device.history();
  EXPECT_THAT(broken_checks(history, device.schedule(), 0), ElementsAre());
  history.back().sticky_error = 701;
  EXPECT_THAT(broken_checks(history, device.schedule(), 0), ElementsAre(Check::kStickyError));
}

TEST(CyclesQueue, RepairedItPassesEveryCheckOnTheRealRuntime) {
  hip::WorkerClient probe({});
  const auto backend = make_hip_backend();
  EXPECT_TRUE(rc::check([&] {
    Random random(*rc::gen::noShrink(rc::gen::resize(100, rc::gen::arbitrary<uint64_t>())));
    const cycles::Driver driver{[&](const Launch& launch) { return probe.launch(launch); },
                                [&] { return !random.one_in(8); }};
    cycles::Device device(Variant::kRepaired, driver);
    for (uint32_t calls = random.below(10); calls > 0; --calls) {
      const StreamId queue = random.below(3);
      const int work = random.one_in(8) ? random.pick(std::array{0, -1, INT32_MAX}) : random.between(1, 5000);
      if (random.one_in(6)) device.copy(queue, random.one_in(6) ? 700 : 0);
      const std::vector<int> arguments(random.below(21));
      device.enqueue(queue, {random.one_in(2), 32U << random.below(4)}, work, arguments);
      if (random.one_in(4)) device.synchronize(queue);
    }
    RC_ASSERT(broken_checks(device.history(), device.schedule(), driver.stack_threads).empty());
    Report report = check(device.schedule());
    report = confirmed(*backend, std::move(report));
    RC_ASSERT(report.verdict == Verdict::kOk);
  }));
}

}  // namespace
}  // namespace fenceline
