#include "proptests/suites/sched/reference.h"

#include <algorithm>
#include <boost/dynamic_bitset.hpp>
#include <boost/graph/adjacency_list.hpp>
#include <boost/graph/max_cardinality_matching.hpp>
#include <boost/graph/topological_sort.hpp>
#include <boost/graph/transitive_reduction.hpp>
#include <ranges>

#include "model/boost_graph.h"
#include "model/random.h"

namespace fenceline {
namespace {

bool covers(const Graph& graph, const std::vector<std::vector<NodeId>>& lists, NodeId from, NodeId to, uint32_t depth) {
  if (from == to) return true;
  return depth > 0 && std::ranges::any_of(lists[from], [&](NodeId next) {
           return !graph.complete(next) && covers(graph, lists, next, to, depth - 1);
         });
}

// Places nodes in the order of their starts, so that each schedule is met once.
class BruteForce {
 public:
  BruteForce(const Graph& graph, uint32_t streams, const Timing& timing)
      : graph_(graph), timing_(timing), entry_(graph.size()), nodes_(graph.size() + 1), last_(streams, kNoNode) {
    last_[0] = entry_;
    for (NodeId node = 0; node < graph.size(); ++node) {
      for (const NodeId other : graph.predecessors(node)) nodes_[node].needs |= 1U << other;
      nodes_[node].needs |= 1U << entry_;
      best_us_ += timing.run_us(graph, node);
    }
    for (const NodeId node : graph.topological_order() | std::views::reverse) {
      for (const NodeId next : graph.successors(node))
        nodes_[node].tail_us = std::max(nodes_[node].tail_us, nodes_[next].tail_us);
      nodes_[node].tail_us += timing.run_us(graph, node);
    }
    extend(1U << entry_, 0);
  }

  double best_us() const { return best_us_; }

 private:
  // Sets of nodes are bit masks.
  struct State {
    uint32_t needs = 0;
    uint32_t after = 0;
    double finish_us = 0;
    double tail_us = 0;
  };

  // When a stream is past its waits for `needs`, and all that it is then known to come after.
  std::pair<double, uint32_t> wait_for(uint32_t needs, StreamId stream) const {
    const NodeId last = last_[stream];
    uint32_t after = last == kNoNode ? 0 : nodes_[last].after | 1U << last;
    for (NodeId node = 0; node <= entry_; ++node) after |= (needs >> node & 1) != 0 ? nodes_[node].after : 0;
    std::vector<double> recorded;
    for (NodeId node = 0; node <= entry_; ++node) {
      if (((needs & ~after) >> node & 1) != 0) recorded.push_back(nodes_[node].finish_us);
    }
    std::ranges::sort(recorded);
    double clock_us = last == kNoNode ? 0 : nodes_[last].finish_us;
    for (const double us : recorded) clock_us = timing_.after_wait(clock_us, us);
    return {clock_us, after | needs};
  }

  void extend(uint32_t placed, double latest_start_us) {
    if (placed + 1 == 2U << entry_) best_us_ = std::min(best_us_, wait_for(placed, 0).first);
    for (NodeId node = 0; node < entry_; ++node) {
      if ((placed >> node & 1) != 0 || (nodes_[node].needs & ~placed) != 0) continue;
      // Streams that are still unused are all alike.
      for (StreamId stream = 0; stream < last_.size() && (stream == 0 || last_[stream - 1] != kNoNode); ++stream) {
        const auto [start_us, after] = wait_for(nodes_[node].needs, stream);
        if (start_us < latest_start_us || start_us + nodes_[node].tail_us >= best_us_) continue;
        nodes_[node].after = after;
        nodes_[node].finish_us = start_us + timing_.run_us(graph_, node);
        const NodeId before = std::exchange(last_[stream], node);
        extend(placed | 1U << node, start_us);
        last_[stream] = before;
      }
    }
  }

  const Graph& graph_;
  Timing timing_;
  NodeId entry_;
  std::vector<State> nodes_;
  std::vector<NodeId> last_;
  double best_us_ = 0;
};

}  // namespace

std::vector<Edge> boost_reduction(const Graph& graph) {
  // Boost's indexes an empty vector then.
  if (graph.size() == 0) return {};
  using Reduced = boost::adjacency_list<>;
  Reduced reduced;
  std::vector<Reduced::vertex_descriptor> counterpart(graph.size());
  boost::transitive_reduction(WithNestedTypes{graph}, reduced, counterpart.data(), get(boost::vertex_index, graph));
  std::vector<NodeId> original(graph.size());
  for (NodeId node = 0; node < graph.size(); ++node) original[counterpart[node]] = node;
  std::vector<Edge> kept;
  for (const auto edge : boost::make_iterator_range(edges(reduced))) {
    kept.push_back({original[source(edge, reduced)], original[target(edge, reduced)]});
  }
  std::ranges::sort(kept);
  return kept;
}

std::vector<Edge> reduction_by_closure(const Graph& graph) {
  std::vector descendants(graph.size(), boost::dynamic_bitset<>(graph.size()));
  std::vector<Edge> kept;
  for (const NodeId from : graph.topological_order() | std::views::reverse) {
    for (const NodeId to : graph.successors(from)) descendants[from] |= descendants[to];
    for (const NodeId to : graph.successors(from)) {
      if (!descendants[from].test_set(to)) kept.push_back({from, to});
    }
  }
  std::ranges::sort(kept);
  return kept;
}

std::vector<uint32_t> boost_levels(const Graph& graph) {
  std::vector<NodeId> reversed;
  boost::topological_sort(graph, std::back_inserter(reversed));
  std::vector<uint32_t> level(graph.size());
  for (const NodeId node : reversed | std::views::reverse) {
    for (const Edge edge : boost::make_iterator_range(in_edges(node, graph)))
      level[node] = std::max(level[node], level[edge.from] + 1);
  }
  return level;
}

uint32_t boost_matching_size(const Graph& graph) {
  using Sides = boost::adjacency_list<boost::vecS, boost::vecS, boost::undirectedS>;
  Sides sides(size_t{2} * graph.size());
  for (const auto [from, to] : graph.edges()) add_edge(from, graph.size() + to, sides);
  std::vector<Sides::vertex_descriptor> mates(num_vertices(sides));
  boost::edmonds_maximum_cardinality_matching(sides, mates.data());
  return boost::matching_size(sides, mates.data());
}

std::vector<std::vector<bool>> reachability(const Graph& graph) {
  std::vector reaches(graph.size(), std::vector<bool>(graph.size()));
  for (const NodeId from : graph.topological_order() | std::views::reverse) {
    for (const NodeId next : graph.successors(from)) {
      for (NodeId to = 0; to < graph.size(); ++to)
        reaches[from][to] = reaches[from][to] || to == next || reaches[next][to];
    }
  }
  return reaches;
}

std::vector<std::vector<NodeId>> requirements_by_every_path(const Graph& graph, uint32_t depth) {
  std::vector<std::vector<NodeId>> lists(graph.size());
  for (const NodeId node : graph.topological_order()) {
    for (const Edge edge : graph.edges()) {
      if (edge.to != node) continue;
      if (std::ranges::any_of(lists[node],
                              [&](NodeId listed) { return covers(graph, lists, listed, edge.from, depth); }))
        continue;
      std::erase_if(lists[node], [&](NodeId listed) { return covers(graph, lists, edge.from, listed, depth); });
      lists[node].push_back(edge.from);
    }
  }
  return lists;
}

double brute_force_makespan_us(const Graph& graph, uint32_t streams, const Timing& timing) {
  return BruteForce(graph, streams, timing).best_us();
}

Graph window_graph(uint32_t nodes, uint32_t parents, uint32_t window, uint64_t seed) {
  Random random(seed);
  GraphBuilder builder;
  for (NodeId node = 0; node < nodes; ++node) {
    builder.add_numbered_kernel(random.between(10, 200) / 10.0);
    for (uint32_t edge = 0; edge < parents && node > 0; ++edge)
      builder.add_edge(node - 1 - random.below(std::min(node, window)), node);
  }
  return std::move(builder).build();
}

}  // namespace fenceline
