#include "model/checking/analysis.h"

#include "model/checking/clocks.h"
#include "model/checking/signal_binding.h"

namespace fenceline::checking {
namespace {

struct PairChecker : ClockVisitor {
  const Program& program;
  const Demands& demands;
  std::vector<Edge> broken;

  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  [[gnu::always_inline]] void run(Tick tick, NodeId node, Clock clock) {
    for (const NodeId before : demands.before(node)) {
      if (clock.misses(program.place(before)) && program.place(node).tick == tick) [[unlikely]] {
        broken.push_back({before, node});
      }
    }
  }
};

}  // namespace

Analysis::Analysis(const Schedule& schedule, uint32_t max_search_states) : program_(schedule) {
  if (!program_.has_signals()) return;
  if (program_.has_choices()) bind_ordered_signals(program_, neighbours());
  Heads(program_, neighbours(), Queues::kIgnored).advance_past_choices(order_);
  order_search_.emplace(program_, neighbours(), Queues::kIgnored, max_search_states);
  if (program_.shares_queues()) queue_search_.emplace(program_, neighbours(), Queues::kHonoured, max_search_states);

  const auto judge_if_it_starts = [&](NodeId node) {
    const Tick tick = program_.place(node).tick;
    if (!progress_search()->can_execute(tick)) program_.stop_judging(node);
  };
  for (NodeId node = 0; node < program_.flat().size(); ++node) judge_if_it_starts(node);
  judge_if_it_starts(kExit);
}

const Neighbours& Analysis::neighbours() const {
  if (!neighbours_) neighbours_.emplace(program_);
  return *neighbours_;
}

std::vector<Edge> Analysis::broken(const Demands& demands, Relation relation) const {
  PairChecker checker{.program = program_, .demands = demands};
  ClockSweep(program_, relation).visit(order_, checker);
  if (order_search_) {
    std::erase_if(checker.broken, [&](Edge pair) {
      return order_search_->guarantees(relation, program_.place(pair.from), program_.place(pair.to));
    });
  }
  return std::move(checker.broken);
}

}  // namespace fenceline::checking
