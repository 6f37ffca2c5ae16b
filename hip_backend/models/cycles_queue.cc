#include "hip_backend/models/cycles_queue.h"

#include <set>

#include "hip_backend/api/types.h"
#include "model/checker.h"

namespace fenceline::cycles {
namespace {

// Recorded after each intersection kernel of the repaired queue.
constexpr EventId kStackFree = 0;

uint64_t threads_of(const Launch& launch) { return uint64_t{launch.blocks} * launch.threads_per_block; }

bool keeps_arguments(const Call& call) {
  std::vector<int> expected = call.arguments;
  if (call.kernel.intersects) expected.push_back(kStackArgument);
  return call.arguments_after == call.arguments && call.launched_arguments == expected &&
         expected.size() <= kMaxArguments;
}

bool covers_work_tightly(const Launch& launch, int work) {
  const auto wanted = static_cast<uint64_t>(work);
  return work > 0 && threads_of(launch) >= wanted && threads_of(launch) < wanted + launch.threads_per_block;
}

}  // namespace

bool Device::finish(Call call, bool returned, uint32_t failure) {
  if (sticky_error_ == 0) sticky_error_ = failure;
  call.returned = returned;
  call.failure = failure;
  call.sticky_error = sticky_error_;
  history_.push_back(std::move(call));
  return returned;
}

void Device::run(StreamId queue, Node node) {
  node.id = "n" + std::to_string(nodes_.size());
  const bool takes_turns = variant_ == Variant::kRepaired && !node.writes.empty();
  if (takes_turns) ops_.push_back(Op::wait(queue, kStackFree));
  ops_.push_back(Op::run(queue, nodes_.size()));
  if (takes_turns) ops_.push_back(Op::record(queue, kStackFree));
  nodes_.push_back(std::move(node));
}

bool Device::enqueue(StreamId queue, Kernel kernel, int work, const std::vector<int>& arguments) {
  const bool repaired = variant_ == Variant::kRepaired;
  Call call{.kind = Call::Kind::kEnqueue, .queue = queue, .kernel = kernel, .work = work, .arguments = arguments};
  call.arguments_after = call.launched_arguments = arguments;
  if (sticky_error_ != 0) return finish(call, false);
  if (repaired && work <= 0) return finish(call, true);

  const uint32_t block = kernel.intersects ? kIntersectionBlock : kernel.block;
  const Launch launch{.blocks = static_cast<uint32_t>((int64_t{work} + block - 1) / block), .threads_per_block = block};
  if (kernel.intersects) {
    if (!has_stack_) has_stack_ = call.allocated_stack = driver_.allocate_stack();
    if (!has_stack_) return finish(call, false, repaired ? hip::hipErrorLaunchOutOfResources : hip::hipSuccess);
    call.launched_arguments.push_back(kStackArgument);
  }
  const bool overflows_stack = kernel.intersects && threads_of(launch) > driver_.stack_threads;
  if (repaired && (overflows_stack || call.launched_arguments.size() > kMaxArguments)) {
    return finish(call, false, hip::hipErrorInvalidValue);
  }

  call.launch = launch;
  const uint32_t failure = driver_.launch(launch).error;
  if (failure == 0) run(queue, kernel.intersects ? Node{.writes = {"stack"}} : Node{});
  return finish(call, failure == 0, failure);
}

void Device::copy(StreamId queue, uint32_t failure) {
  if (failure == 0) run(queue, {.kind = NodeKind::kMemcpy});
  finish({.kind = Call::Kind::kCopy, .queue = queue}, failure == 0, failure);
}

bool Device::synchronize(StreamId queue) {
  if (sticky_error_ == 0) ops_.push_back(Op::sync(queue));
  return finish({.kind = Call::Kind::kSynchronize, .queue = queue}, sticky_error_ == 0);
}

Schedule Device::schedule() const {
  GraphBuilder builder;
  for (const Node& node : nodes_) builder.add_node(node);
  return {.graph = std::move(builder).build(), .ops = ops_};
}

std::vector<Check> broken_checks(const std::vector<Call>& history, const Schedule& schedule, uint64_t stack_threads) {
  std::set<Check> broken;
  const auto require = [&](Check which, bool holds) {
    if (!holds) broken.insert(which);
  };
  uint32_t first_failure = 0;
  int stacks = 0;
  std::set<StreamId> queues_with_skips;
  for (const Call& call : history) {
    stacks += call.allocated_stack ? 1 : 0;
    if (call.launch) {
      require(Check::kStickyError, first_failure == 0);
      require(Check::kGrid, covers_work_tightly(*call.launch, call.work));
      require(Check::kStack, !call.kernel.intersects || (stacks == 1 && threads_of(*call.launch) <= stack_threads));
      require(Check::kArguments, keeps_arguments(call));
    }
    if (first_failure == 0) first_failure = call.failure;
    require(Check::kStickyError, call.sticky_error == first_failure);
    if (call.kind == Call::Kind::kEnqueue && call.work > 0 && !call.launch) queues_with_skips.insert(call.queue);
    if (call.kind == Call::Kind::kSynchronize)
      require(Check::kSkipsVisible, !call.returned || !queues_with_skips.contains(call.queue));
  }
  require(Check::kStack, stacks <= 1);
  require(Check::kHiddenWrite, check(schedule, CheckOptions::verdict_only()).verdict == Verdict::kOk);
  return {broken.begin(), broken.end()};
}

}  // namespace fenceline::cycles
