#include "sched/local_search/anneal.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "model/timing/bounds.h"
#include "sched/local_search/moves.h"

namespace fenceline::local_search {
namespace {

// A try rehearses the rest of its stretch, so its cost grows with this. It must still span a few forks and joins, or
// the estimated tails would decide everything. Each stretch overlaps the last by half, so no move is cut by a border.
constexpr uint32_t kStretch = 40;

struct Pass {
  // The first temperature, as a share of a node's time.
  double heat;
  // The worth of freeing a stream early, beside ending early. It guides the search where the makespan does not change.
  double compaction;
};
// Two warm passes to leave a poor start, and a nearly cold one to settle. The values were tuned on examples/graphs, and
// quality_test holds them to graphs that they were not tuned on.
constexpr std::array<Pass, 3> kPasses = {{{0.15, 0.002}, {0.1, 0.002}, {0.02, 1e-4}}};

class Annealer {
 public:
  Annealer(Draft& draft, Rehearsal& rehearsal, Random& random)
      : graph_(rehearsal.graph()),
        draft_(draft),
        rehearsal_(rehearsal),
        random_(random),
        moves_(graph_, draft, random),
        tails_(graph_.size()),
        clocks_(rehearsal.streams()) {}

  // Returns how much longer the block has got.
  double improve_block(Stretch block, double tries_per_node, double slack_us) {
    block_ = block;
    const double old_us = block_cost().time_us;
    deadline_us_ = old_us + slack_us;
    double best = score(block_cost());
    moves_.save(block, best_block_);
    for (const Pass& pass : kPasses) {
      measure_tails();
      for (Stretch stretch = {block.begin, 0}; stretch.end < block.end; stretch.begin += kStretch / 2) {
        stretch.end = std::min(block.end, stretch.begin + kStretch);
        const uint32_t new_nodes = stretch.size() - (stretch.begin == block.begin ? 0 : kStretch / 2);
        improve_stretch(stretch, pass, tries_per_node * new_nodes / kPasses.size());
      }
      // Tails are estimates, so the block as a whole may have got worse.
      if (const Rehearsal::Cost cost = block_cost();
          score(cost) < best + kTieUs && cost.time_us <= deadline_us_ + kTieUs) {
        best = score(cost);
        moves_.save(block, best_block_);
      } else {
        go_back_to(block.begin, best_block_);
      }
    }
    return block_cost().time_us - old_us;
  }

 private:
  struct Tail {
    // From the node's start.
    double us = 0;
    StreamId stream = 0;
  };

  struct WayOut {
    NodeId node;
    // From the node's finish.
    double tail_us;
  };

  void go_back_to(uint32_t begin, const Moves::Snapshot& snapshot) {
    moves_.restore(begin, snapshot);
    rehearsal_.rewind(begin);
  }

  Rehearsal::Cost block_cost() {
    rehearse(draft_, block_.end, rehearsal_);
    if (block_.end == graph_.size()) return rehearsal_.total();
    return {rehearsal_.finish_us(draft_.order[block_.end - 1]), rehearsal_.waits()};
  }

  double score(Rehearsal::Cost cost) const {
    // Being late costs two waits, and more for each microsecond.
    const double late_us = cost.time_us - deadline_us_;
    return cost.time_us + draft_.wait_price_us * (cost.waits + (late_us > kTieUs ? 2 + late_us : 0));
  }

  // The longest way on along an edge to a node of the block at or past position `first`, or -1 if there is none.
  double tail_after(NodeId node, uint32_t first) const {
    double tail_us = -1;
    for (const NodeId next : graph_.successors(node)) {
      if (moves_.position(next) < first || moves_.position(next) >= block_.end) continue;
      const bool crosses = !graph_.silent(node) && !graph_.silent(next) && tails_[node].stream != tails_[next].stream;
      tail_us = std::max(tail_us, tails_[next].us + (crosses ? rehearsal_.timing().handover_us() : 0));
    }
    return tail_us;
  }

  void measure_tails() {
    rehearse(draft_, block_.end, rehearsal_);
    stream_tails_.assign(rehearsal_.streams(), 0);
    for (uint32_t at = block_.end; at-- > block_.begin;) {
      const NodeId node = draft_.order[at];
      Tail& tail = tails_[node];
      tail.stream = rehearsal_.stream(node);
      tail.us = std::max(0.0, tail_after(node, at));
      if (graph_.silent(node)) continue;
      tail.us = std::max(tail.us, stream_tails_[tail.stream]) + rehearsal_.run_us(node);
      stream_tails_[tail.stream] = tail.us + rehearsal_.timing().waiting_us(rehearsal_.waits_before(node));
    }
  }

  // From the stretch to the end of the block: along an edge, or along a stream.
  void find_ways_out(Stretch stretch) {
    ways_out_.clear();
    for (uint32_t at = stretch.begin; at < stretch.end; ++at) {
      const double tail_us = tail_after(draft_.order[at], stretch.end);
      if (tail_us >= 0) ways_out_.push_back({draft_.order[at], tail_us});
    }
    std::ranges::fill(stream_tails_, 0);
    // A stream that stays idle for longer than this holds nothing up.
    const uint32_t horizon = std::min(block_.end, stretch.end + 4 * (kStretch + rehearsal_.streams()));
    for (uint32_t at = stretch.end; at < horizon; ++at) {
      const Tail tail = tails_[draft_.order[at]];
      if (!graph_.silent(draft_.order[at])) stream_tails_[tail.stream] = std::max(stream_tails_[tail.stream], tail.us);
    }
    std::ranges::sort(stream_tails_, std::greater());
  }

  double stretch_score(Stretch stretch, const Pass& pass) {
    if (stretch.end == block_.end) return score(block_cost());
    rehearse(draft_, stretch.end, rehearsal_);
    for (StreamId stream = 0; stream < clocks_.size(); ++stream) clocks_[stream] = rehearsal_.clock_us(stream);
    // The rest can be laid on the streams in any way: the one that is free first takes the longest tail.
    std::ranges::sort(clocks_);
    double end_us = 0;
    double busy_us = 0;
    for (size_t rank = 0; rank < clocks_.size(); ++rank) {
      end_us = std::max(end_us, clocks_[rank] + stream_tails_[rank]);
      busy_us += clocks_[rank];
    }
    for (const WayOut way : ways_out_) end_us = std::max(end_us, rehearsal_.finish_us(way.node) + way.tail_us);
    return score({end_us, rehearsal_.waits()}) + pass.compaction * busy_us;
  }

  void improve_stretch(Stretch stretch, const Pass& pass, uint32_t tries) {
    find_ways_out(stretch);
    rehearsal_.rewind(stretch.begin);
    double current = stretch_score(stretch, pass);
    double best = current;
    moves_.save(stretch, best_stretch_);
    double work_us = 0;
    for (const auto& [node, rule] : best_stretch_) work_us += rehearsal_.run_us(node);
    const double hottest = pass.heat * (work_us / stretch.size() + 2 * draft_.wait_price_us);
    for (uint32_t left = tries; left > 0; --left) {
      if (!moves_.propose(stretch)) continue;
      rehearsal_.rewind(moves_.changed_from());
      const double proposed = stretch_score(stretch, pass);
      // A worse score passes below a threshold that is random and falls. Unlike exp(), this rounds alike everywhere.
      const double cooled = static_cast<double>(left) / tries;
      if (proposed > current + kTieUs + hottest * cooled * cooled * random_.below(1024) / 512) {
        moves_.undo();
        rehearsal_.rewind(moves_.changed_from());
        continue;
      }
      current = proposed;
      if (current < best - kTieUs) {
        best = current;
        moves_.save(stretch, best_stretch_);
      }
    }
    go_back_to(stretch.begin, best_stretch_);
  }

  const Graph& graph_;
  Draft& draft_;
  Rehearsal& rehearsal_;
  Random& random_;
  Moves moves_;

  Stretch block_{};
  double deadline_us_ = 0;
  Moves::Snapshot best_block_;
  // For each node.
  std::vector<Tail> tails_;

  Moves::Snapshot best_stretch_;
  std::vector<WayOut> ways_out_;
  // Longest first.
  std::vector<double> stream_tails_;
  std::vector<double> clocks_;
};

}  // namespace

void anneal(Draft& draft, Rehearsal& rehearsal, Random& random, double effort, double slack_us) {
  // These take some 0.4 s for a graph of chains on four streams.
  constexpr double kMostTries = 250'000;
  const Graph& graph = rehearsal.graph();
  std::vector<Stretch> blocks;
  double size = 0;
  uint32_t begin = 0;
  for (const uint32_t end : block_ends(graph)) {
    if (end - begin > 1) size += blocks.emplace_back(begin, end).size();
    begin = end;
  }
  // A try takes longer with more edges and more streams.
  const double weight = std::max(1.0, 1.0 * graph.distinct_edge_count() / std::max(graph.size(), 1U)) *
                        std::ceil(rehearsal.streams() / 4.0);
  const double affordable = kMostTries / std::max(1.0, size * weight);

  rehearsal.rewind(0);
  if (effort * affordable >= 1 && rehearsal.streams() > 1) {
    Annealer annealer(draft, rehearsal, random);
    for (const Stretch block : blocks) {
      slack_us -= annealer.improve_block(block, effort * std::min(affordable, 100.0 + 4.0 * block.size()),
                                         std::max(0.0, slack_us));
    }
  }
  rehearse(draft, graph.size(), rehearsal);
}

}  // namespace fenceline::local_search
