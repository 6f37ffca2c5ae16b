#include "model/timing/bounds.h"

#include <algorithm>
#include <limits>
#include <ranges>
#include <tuple>
#include <utility>

#include "model/owed.h"

namespace fenceline {
namespace {

constexpr double kNever = std::numeric_limits<double>::infinity();

// A working ancestor of a join. It starts no sooner than `head_us`, and ends at least `tail_us` before the join starts.
struct Job {
  double head_us;
  double run_us;
  double tail_us;

  double through_us() const { return head_us + run_us + tail_us; }
};

// Each of these gives a time before which a join cannot start.
class JoinRules {
 public:
  JoinRules(uint32_t streams, const Timing& timing) : streams_(std::max(streams, 1U)), timing_(timing) {}

  // Work that cannot be done in the first `a` or the last `b` microseconds has to fit in between. The best a and b are
  // sought in turn. Heads count from the entry.
  double by_capacity(std::vector<Job>& jobs) {
    double margin_us = 0;
    double bound_us = 0;
    for (int round = 0; round < 4; ++round) {
      margin_us = best_head_margin(jobs, margin_us, bound_us);
      for (Job& job : jobs) std::swap(job.head_us, job.tail_us);
    }
    return bound_us;
  }

  // Whatever is not on the join's stream is a signal late. Reorders the jobs.
  double by_arrival(std::vector<Job>& jobs) {
    std::ranges::sort(jobs, std::greater(), &Job::through_us);
    double bound_us = jobs.front().through_us() + timing_.handover_us();
    own_.clear();
    for (size_t count = 1; count <= jobs.size(); ++count) {
      own_.insert(std::ranges::upper_bound(own_, jobs[count - 1].head_us, {}, &Job::head_us), jobs[count - 1]);
      const double others_us = count < jobs.size() ? jobs[count].through_us() + timing_.handover_us() : 0;
      if (others_us >= bound_us - kTieUs) continue;
      const double own_us = one_after_another(own_);
      bound_us = std::min(bound_us, std::max(own_us, others_us));
      if (own_us >= others_us) break;
    }
    return bound_us;
  }

  // For the jobs between a fork and the join, with heads that count from the fork's end and hold runs only.
  double by_round_trip(std::vector<Job>& jobs, bool ends_share_a_stream) const {
    std::ranges::sort(jobs, std::greater(), &Job::through_us);
    const double longest_us = jobs.front().through_us();
    // The fork and the join are on one stream, or on two. What is on neither makes the round trip.
    double on_one_us = longest_us + timing_.handover_us(2);
    double on_two_us = on_one_us;
    double work_us = 0;
    for (size_t count = 1; count <= jobs.size(); ++count) {
      work_us += jobs[count - 1].run_us;
      const bool all = count == jobs.size();
      const double others_us = all ? 0 : jobs[count].through_us() + timing_.handover_us(2);
      on_one_us = std::min(on_one_us, std::max(work_us + (all ? 0 : timing_.waiting_us()), others_us));
      on_two_us = std::min(on_two_us, std::max(std::max(work_us / 2, longest_us) + timing_.handover_us(), others_us));
    }
    return ends_share_a_stream ? on_one_us : std::min(on_one_us, on_two_us);
  }

  // The least time in which the streams can do `work_us`, if all but one lose `loss_us` to signals.
  double shared_out(double work_us, double loss_us) const {
    return std::min(work_us, (work_us + (streams_ - 1) * loss_us) / streams_);
  }

 private:
  // Jobs on one stream, by head. Each and those after it run before the shortest of their tails.
  static double one_after_another(std::span<const Job> jobs) {
    double bound_us = 0;
    double work_us = 0;
    double tail_us = kNever;
    for (const Job& job : jobs | std::views::reverse) {
      work_us += job.run_us;
      tail_us = std::min(tail_us, job.tail_us);
      bound_us = std::max(bound_us, job.head_us + work_us + tail_us);
    }
    return bound_us;
  }

  // Raises `bound_us` to the best that any head margin gives with this tail margin, and returns that margin.
  double best_head_margin(std::span<const Job> jobs, double tail_margin_us, double& bound_us) {
    starts_.clear();
    ends_.clear();
    for (const Job& job : jobs) {
      const double run_us = job.run_us - std::max(0.0, tail_margin_us - job.tail_us);
      if (run_us <= 0) continue;
      starts_.push_back(job.head_us);
      ends_.push_back(job.head_us + run_us);
    }
    std::ranges::sort(starts_, std::greater());
    std::ranges::sort(ends_, std::greater());
    const auto loss = [&](double margin_us) { return std::max(0.0, timing_.handover_us() - margin_us); };
    double best_margin_us = 0;
    double best_us = 0;
    // Sweeps the margin down. Past it lies each job from its start or the margin, whichever is later.
    double work_us = 0;
    double previous_us = 0;
    for (size_t started = 0, ended = 0; started < starts_.size(); ++started) {
      const double margin_us = starts_[started];
      work_us += static_cast<double>(ended - started) * (previous_us - margin_us);
      for (; ended < ends_.size() && (ends_[ended] > margin_us || ended == started); ++ended)
        work_us += ends_[ended] - margin_us;
      previous_us = margin_us;
      const double us = margin_us + tail_margin_us + shared_out(work_us, loss(margin_us) + loss(tail_margin_us));
      // A tie goes to the wider margin, from which the next round may find more.
      if (us > best_us + kTieUs) std::tie(best_us, best_margin_us) = std::pair(us, margin_us);
    }
    bound_us = std::max(bound_us, best_us);
    return best_margin_us;
  }

  uint32_t streams_;
  Timing timing_;
  std::vector<double> starts_;
  std::vector<double> ends_;
  std::vector<Job> own_;
};

class EarliestTimes {
 public:
  EarliestTimes(const Graph& owed, uint32_t streams, const Timing& timing)
      : graph_(owed), timing_(timing), rules_(streams, timing), finish_us_(owed.size()) {}

  double of_exit() {
    const auto joins = std::ranges::count_if(graph_.topological_order(), [&](NodeId node) { return is_join(node); });
    const size_t window = std::min(kMaxWindow, kMaxVisits / (joins + 1));
    if (window >= kMinWindow) visits_.resize(graph_.size());
    std::vector<NodeId> leaves;
    double work_us = 0;
    double exit_us = 0;
    uint32_t rank = 0;
    for (const NodeId node : graph_.topological_order()) {
      double start_us = 0;
      for (const NodeId other : graph_.predecessors(node)) start_us = std::max(start_us, finish_us_[other]);
      if (!visits_.empty()) {
        visits_[node].rank = rank++;
        if (is_join(node))
          start_us = std::max(start_us, join_start(graph_.predecessors(node), window, /*is_exit=*/false));
        if (graph_.successors(node).empty()) leaves.push_back(node);
      }
      finish_us_[node] = start_us + timing_.run_us(graph_, node);
      work_us += timing_.run_us(graph_, node);
      exit_us = std::max(exit_us, finish_us_[node]);
    }
    return std::max({exit_us, rules_.shared_out(work_us, timing_.handover_us(2)),
                     join_start(leaves, kMaxExitWindow, /*is_exit=*/true)});
  }

 private:
  // Ancestors looked at: for all joins together, for one, and for the exit.
  static constexpr size_t kMaxVisits = 100'000;
  static constexpr size_t kMaxWindow = 128;
  static constexpr size_t kMinWindow = 8;
  static constexpr size_t kMaxExitWindow = 4096;
  static constexpr int kMaxForks = 4;

  struct Visit {
    uint32_t rank = 0;
    // The latest join to have it as an ancestor, and its edges towards that join.
    uint32_t join = 0;
    uint32_t branches = 0;
    double tail_us = 0;
    // The latest fork to have it as a descendant, and the time from that fork's end to its own.
    uint32_t fork = 0;
    double since_fork_us = 0;
  };

  bool is_join(NodeId node) const {
    const std::span<const NodeId> before = graph_.predecessors(node);
    return !graph_.silent(node) && (before.size() > 1 || (before.size() == 1 && graph_.silent(before[0])));
  }

  // The latest to finish come first, so each comes before its own ancestors.
  void find_ancestors(std::span<const NodeId> predecessors, size_t window) {
    ++join_;
    ancestors_.clear();
    frontier_.clear();
    const auto order = [&](NodeId node) { return std::pair(finish_us_[node], visits_[node].rank); };
    const auto reach = [&](NodeId node, double tail_us) {
      Visit& visit = visits_[node];
      if (std::exchange(visit.join, join_) != join_) {
        visit.branches = 0;
        visit.tail_us = 0;
        frontier_.push_back(node);
        std::ranges::push_heap(frontier_, {}, order);
      }
      ++visit.branches;
      visit.tail_us = std::max(visit.tail_us, tail_us);
    };
    for (const NodeId node : predecessors) reach(node, 0);
    for (size_t edges = 0; !frontier_.empty() && ancestors_.size() < window;) {
      std::ranges::pop_heap(frontier_, {}, order);
      const NodeId node = ancestors_.emplace_back(frontier_.back());
      frontier_.pop_back();
      edges += graph_.predecessors(node).size();
      if (edges > 4 * window) {
        ancestors_.pop_back();
        break;
      }
      // All that is left comes before this one, and has had its say there.
      if (frontier_.empty() && ancestors_.size() > 1 && !met_root_) break;
      met_root_ |= graph_.predecessors(node).empty();
      for (const NodeId other : graph_.predecessors(node))
        reach(other, visits_[node].tail_us + timing_.run_us(graph_, node));
    }
  }

  // Lists the jobs among the first `count` ancestors that descend from `fork`, or from the entry if that is kNoNode.
  void list_jobs_after(NodeId fork, size_t count) {
    ++fork_;
    jobs_.clear();
    if (fork != kNoNode) std::tie(visits_[fork].fork, visits_[fork].since_fork_us) = std::pair(fork_, 0.0);
    for (const NodeId node : std::span(ancestors_).first(count) | std::views::reverse) {
      double head_us = fork == kNoNode ? 0 : -1;
      for (const NodeId other : graph_.predecessors(node)) {
        if (visits_[other].fork == fork_) head_us = std::max(head_us, visits_[other].since_fork_us);
      }
      if (head_us < 0) continue;
      const double run_us = timing_.run_us(graph_, node);
      std::tie(visits_[node].fork, visits_[node].since_fork_us) = std::pair(fork_, head_us + run_us);
      if (!graph_.silent(node)) jobs_.push_back({head_us, run_us, visits_[node].tail_us});
    }
  }

  double join_start(std::span<const NodeId> predecessors, size_t window, bool is_exit) {
    met_root_ = is_exit;
    find_ancestors(predecessors, window);
    jobs_.clear();
    for (const NodeId node : ancestors_) {
      const double run_us = timing_.run_us(graph_, node);
      if (!graph_.silent(node)) jobs_.push_back({finish_us_[node] - run_us, run_us, visits_[node].tail_us});
    }
    if (jobs_.empty()) return 0;
    double start_us = std::max(rules_.by_capacity(jobs_), rules_.by_arrival(jobs_));

    int forks = 0;
    for (size_t index = 0; index < ancestors_.size() && forks < kMaxForks; ++index) {
      const NodeId fork = ancestors_[index];
      if (visits_[fork].branches < 2 || graph_.silent(fork)) continue;
      if (finish_us_[fork] + visits_[fork].tail_us + timing_.handover_us(2) <= start_us) continue;
      ++forks;
      list_jobs_after(fork, index);
      if (!jobs_.empty()) start_us = std::max(start_us, finish_us_[fork] + rules_.by_round_trip(jobs_, false));
    }
    if (met_root_) {
      list_jobs_after(kNoNode, ancestors_.size());
      start_us = std::max(start_us, rules_.by_round_trip(jobs_, /*ends_share_a_stream=*/is_exit));
    }
    return start_us;
  }

  const Graph& graph_;
  Timing timing_;
  JoinRules rules_;
  // For each node. `visits_` is empty if joins are too many to look into.
  std::vector<double> finish_us_;
  std::vector<Visit> visits_;
  uint32_t join_ = 0;
  uint32_t fork_ = 0;
  // Whether the entry is a fork of the join at hand.
  bool met_root_ = false;
  std::vector<NodeId> frontier_;
  std::vector<NodeId> ancestors_;
  std::vector<Job> jobs_;
};

}  // namespace

double critical_path_us(const Graph& graph, const Timing& timing) {
  const Graph owed = with_buffer_edges(graph);
  std::vector<double> finish(owed.size());
  double longest = 0;
  for (const NodeId node : owed.topological_order()) {
    for (const NodeId predecessor : owed.predecessors(node)) finish[node] = std::max(finish[node], finish[predecessor]);
    finish[node] += timing.run_us(owed, node);
    longest = std::max(longest, finish[node]);
  }
  return longest;
}

double lower_bound_us(const Graph& graph, uint32_t streams, const Timing& timing) {
  const Graph owed = with_buffer_edges(graph);
  return EarliestTimes(owed, streams, timing).of_exit();
}

double lower_bound_us(const Schedule& schedule, uint32_t streams, const Timing& timing) {
  if (std::ranges::any_of(schedule.ops, &Op::any_order)) return critical_path_us(schedule.graph, timing);
  const bool pays_for_order = schedule.launch_stream && !std::ranges::contains(schedule.ops, OpKind::kSync, &Op::kind);
  return lower_bound_us(schedule.graph, streams, pays_for_order ? timing : timing.with_free_markers());
}

}  // namespace fenceline
