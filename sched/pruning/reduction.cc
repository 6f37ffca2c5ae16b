#include "sched/pruning/reduction.h"

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <optional>
#include <ranges>
#include <utility>

#include "sched/pruning/detour_search.h"

namespace fenceline {
namespace {

// Settles most long edges at a glance. Without it, a deep graph with a long edge from each block, such as a forward
// and a backward pass, would be swept to its end for each.
//
//     A>B B>C C>D A>D       A, B, C and D lie on one path, and D is three steps down it: A>D is redundant
//     A>B A>C               B is one level below A, so no detour fits in between: A>B is needed
class Landmarks {
 public:
  explicit Landmarks(const Graph& graph) : order_(graph.topological_order()), nodes_(graph.size()) {
    for (const NodeId node : order_) {
      for (const NodeId next : graph.successors(node)) raise(nodes_[next].depth, nodes_[node].depth + 1);
    }
    for (const NodeId node : order_ | std::views::reverse) {
      for (const NodeId next : graph.successors(node)) raise(nodes_[node].height, nodes_[next].height + 1);
    }
    cover_with_paths(graph);
    for (const NodeId node : order_) {
      const uint32_t own = nodes_[node].path == kSpine ? nodes_[node].depth + 1 : nodes_[node].spine_above;
      for (const NodeId next : graph.successors(node)) raise(nodes_[next].spine_above, own);
    }
    for (const NodeId node : order_ | std::views::reverse) {
      const uint32_t own = nodes_[node].path == kSpine ? nodes_[node].depth + 1 : nodes_[node].spine_below;
      for (const NodeId previous : graph.predecessors(node)) {
        nodes_[previous].spine_below = std::min(nodes_[previous].spine_below, own);
      }
    }
  }

  // A detour would put two levels between its ends.
  bool surely_needed(Rank from, Rank to) const {
    return at(from).depth + 1 == at(to).depth || at(from).height == at(to).height + 1;
  }
  // Of an edge that is not surely needed: a detour runs along one path, or through the spine.
  bool surely_redundant(Rank from, Rank to) const {
    return at(from).path == at(to).path || at(from).spine_below <= at(to).spine_above;
  }

 private:
  static constexpr uint32_t kSpine = 0;

  struct Place {
    // The most edges from a root, and to a leaf.
    uint32_t depth = 0;
    uint32_t height = 0;
    uint32_t path = kNoNode;
    // Counting from 1: the spine's last node among the ancestors, and its first among the descendants.
    uint32_t spine_above = 0;
    uint32_t spine_below = kNoNode;
  };

  static void raise(uint32_t& value, uint32_t other) { value = std::max(value, other); }
  const Place& at(Rank rank) const { return nodes_[order_[rank]]; }

  // Each step of a path goes down one in height. The first path, the spine, is a longest one.
  void cover_with_paths(const Graph& graph) {
    uint32_t path = kSpine;
    const auto follow = [&](NodeId node) {
      for (;;) {
        nodes_[node].path = path;
        const auto next = std::ranges::find_if(graph.successors(node), [&](NodeId successor) {
          return nodes_[successor].path == kNoNode && nodes_[successor].height + 1 == nodes_[node].height;
        });
        if (next == graph.successors(node).end()) break;
        node = *next;
      }
      ++path;
    };
    follow(std::ranges::max_element(nodes_, {}, &Place::height) - nodes_.begin());
    for (const NodeId node : order_) {
      if (nodes_[node].path == kNoNode) follow(node);
    }
  }

  std::span<const NodeId> order_;
  std::vector<Place> nodes_;
};

// Works through the blocks from the last to the first, as reduction.h shows. For each block:
//
//     find_open_edges       landmarks settle what they can, which says how far the sweep must go
//     sweep                 rows of bits carry "reached from this source" down to there
//     keep_swept            the block's lists of edges shrink to the needed ones, which speeds up all later sweeps
//     search_while_cheaper  after a long sweep, searches take over for as long as they do less work
class Reducer {
 public:
  explicit Reducer(const Graph& graph) : graph_(graph), needed_(graph.edges().size()) {
    std::vector<Rank> rank(graph.size());
    for (Rank at = 0; at < graph.size(); ++at) rank[graph.topological_order()[at]] = at;
    starts_.resize(graph.size() + 1);
    for (const Edge edge : graph.edges()) ++starts_[rank[edge.from] + 1];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    ends_ = starts_;
    arcs_.resize(graph.edges().size());
    uint32_t index = 0;
    for (const Edge edge : graph.edges()) arcs_[ends_[rank[edge.from]]++] = {rank[edge.to], index++};
  }

  std::vector<uint8_t> reduce() && {
    for (Rank end = graph_.size(); end > 0;) {
      const Rank begin = end - std::min(end, kBlock);
      if (!landmarks_ && visits_ > setup_visits()) landmarks_.emplace(graph_);
      const uint64_t visits_before = visits_;
      sweep(begin, end, find_open_edges(begin, end));
      keep_swept(begin, end);
      end = landmarks_ ? search_while_cheaper(begin, visits_ - visits_before) : begin;
    }
    return std::move(needed_);
  }

 private:
  // A row's two sets of bits then fill two cache lines.
  static constexpr uint32_t kBlock = 512;
  using Lanes = uint64_t __attribute__((vector_size(16)));

  // A bit for each node of the block.
  struct Bits {
    std::array<Lanes, kBlock / 128> lanes;

    void flip_if(uint32_t bit, bool flip) { lanes[bit / 128][bit / 64 % 2] ^= uint64_t{flip} << (bit % 64); }
    void add(const Bits& other) {
#pragma GCC unroll 4
      for (size_t lane = 0; lane < lanes.size(); ++lane) lanes[lane] |= other.lanes[lane];
    }
    bool any() const {
      const Lanes all = lanes[0] | lanes[1] | lanes[2] | lanes[3];
      return (all[0] | all[1]) != 0;
    }
    bool test(uint32_t bit) const { return ((lanes[bit / 128][bit / 64 % 2] >> (bit % 64)) & 1) != 0; }
  };

  // All clear between blocks.
  struct alignas(64) Row {
    Bits by_detour;
    Bits by_edge;
  };

  struct Arc {
    Rank to;
    uint32_t edge;
  };

  // Setting up landmarks, or a search, costs at most about as much as this many visits.
  uint64_t setup_visits() const { return uint64_t{4} * (graph_.size() + arcs_.size()); }

  std::span<Arc> arcs_of(Rank node) { return {arcs_.data() + starts_[node], arcs_.data() + ends_[node]}; }

  // An edge is open if landmarks do not settle it. Returns the farthest rank that the block's sweep must reach.
  Rank find_open_edges(Rank begin, Rank end) {
    Rank farthest = end - 1;
    if (!landmarks_) {
      for (uint32_t arc = starts_[begin]; arc < starts_[end]; ++arc) farthest = std::max(farthest, arcs_[arc].to);
      open_until_.fill(farthest);
      return farthest;
    }
    retiring_.clear();
    for (Rank from = begin; from < end; ++from) {
      Rank& until = open_until_[from - begin] = end - 1;
      for (const Arc arc : arcs_of(from)) {
        if (arc.to <= until || landmarks_->surely_needed(from, arc.to)) continue;
        if (!landmarks_->surely_redundant(from, arc.to)) until = arc.to;
      }
      retiring_.push_back(from - begin);
      farthest = std::max(farthest, until);
    }
    std::ranges::sort(retiring_, std::greater(), [&](uint32_t index) { return open_until_[index]; });
    return farthest;
  }

  // Takes the edges that have a detour out of the row, and returns those of `wanted` that reach its node.
  static Bits settle(Row& row, const Bits& wanted) {
    Bits ancestors;
#pragma GCC unroll 4
    for (size_t lane = 0; lane < ancestors.lanes.size(); ++lane) {
      const Lanes by_detour = std::exchange(row.by_detour.lanes[lane], Lanes{});
      ancestors.lanes[lane] = (by_detour | row.by_edge.lanes[lane]) & wanted.lanes[lane];
      row.by_edge.lanes[lane] &= ~by_detour;
    }
    return ancestors;
  }

  // Leaves in `by_edge` the edges that have no detour. Rows count from `begin`, and one spare row takes what goes past
  // `farthest`.
  void sweep(Rank begin, Rank end, Rank farthest) {
    const uint32_t spare = farthest + 1 - begin;
    if (rows_.size() <= spare) {
      rows_.reserve(graph_.size() + 1);
      rows_.resize(spare + 1);
      reached_.resize(spare / 64 + 1);
    }
    Row* const rows = rows_.data();
    uint64_t* const reached = reached_.data();
    const auto pass_on = [&](const Bits& ancestors, Arc arc) -> Row& {
      const uint32_t to = std::min(arc.to - begin, spare);
      reached[to / 64] |= uint64_t{1} << (to % 64);
      rows[to].by_detour.add(ancestors);
      return rows[to];
    };
    // The block's nodes that still have an open edge ahead.
    Bits wanted;
    wanted.lanes.fill(~Lanes{});
    const uint32_t block_size = end - begin;
    for (uint32_t index = 0; index < block_size; ++index) {
      const Bits ancestors = settle(rows[index], wanted);
      for (const Arc arc : arcs_of(begin + index)) {
        Bits& by_edge = pass_on(ancestors, arc).by_edge;
        by_edge.flip_if(index, (arc.to <= open_until_[index]) & !by_edge.test(index));
      }
    }
    for (uint32_t word = 0; word <= spare / 64; ++word) {
      while (reached[word] != 0) {
        const uint32_t index = word * 64 + std::countr_zero(reached[word]);
        reached[word] &= reached[word] - 1;
        if (index < block_size || index == spare) continue;
        for (; !retiring_.empty() && open_until_[retiring_.back()] < begin + index; retiring_.pop_back()) {
          wanted.flip_if(retiring_.back(), true);
        }
        const Bits ancestors = settle(rows[index], wanted);
        if (!ancestors.any()) continue;
        for (const Arc arc : arcs_of(begin + index)) pass_on(ancestors, arc);
        ++visits_;
      }
    }
    rows[spare] = {};
  }

  void keep_arcs_if(Rank from, auto is_needed) {
    uint32_t kept = starts_[from];
    for (const Arc arc : arcs_of(from)) {
      const bool needed = is_needed(arc);
      needed_[arc.edge] = needed;
      arcs_[kept] = arc;
      kept += needed;
    }
    ends_[from] = kept;
  }

  bool is_first_repeat(Rank from, Rank to) {
    last_source_.resize(graph_.size(), kNoNode);
    return std::exchange(last_source_[to], from) != from;
  }

  void keep_swept(Rank begin, Rank end) {
    for (Rank from = begin; from < end; ++from) {
      keep_arcs_if(from, [&](Arc arc) {
        if (arc.to > open_until_[from - begin]) {
          return landmarks_->surely_needed(from, arc.to) && is_first_repeat(from, arc.to);
        }
        // Clearing the bit also drops the edge's repeats.
        Bits& by_edge = rows_[arc.to - begin].by_edge;
        const bool needed = by_edge.test(from - begin);
        by_edge.flip_if(from - begin, needed);
        return needed;
      });
    }
  }

  // Settles the nodes before `end` by searches, for as long as they cost less than sweeps like the last, which took
  // `sweep_visits`. Returns the end of those that are left.
  Rank search_while_cheaper(Rank end, uint64_t sweep_visits) {
    // A shorter sweep's rows, 8 MiB of them, stay in the cache, and searches do not beat it.
    constexpr uint64_t kLongSweep = 65'536;
    // A sweep's visit takes at least as long as this many of a search's steps.
    constexpr uint64_t kStepsPerVisit = 4;
    // Then a sweep is timed again, in case they have become cheap.
    constexpr Rank kMaxNodes = 64 * kBlock;
    if (sweep_visits < kLongSweep || (!search_ && sweep_visits * (end / kBlock) < setup_visits())) return end;
    // Trying after 1, 2, 4 and so on long sweeps wastes little on a graph where searches never pay.
    if (!std::has_single_bit(++sweeps_since_search_paid_)) return end;
    if (!search_) search_.emplace(graph_);
    const uint64_t steps_per_node = sweep_visits * kStepsPerVisit / kBlock;
    // A head start, as some nodes take far more than others.
    uint64_t step_limit = search_->steps() + steps_per_node * kBlock / 4;
    Rank left = end;
    while (left > 0 && end - left < kMaxNodes && search_from(left - 1, step_limit += steps_per_node)) --left;
    if (end - left >= kBlock) sweeps_since_search_paid_ = 0;
    return left;
  }

  // False if it gave up, which leaves the node to a sweep.
  bool search_from(Rank from, uint64_t step_limit) {
    for (const Arc arc : arcs_of(from)) {
      if (search_->steps() > step_limit) return false;
      needed_[arc.edge] = landmarks_->surely_needed(from, arc.to) ||
                          (!landmarks_->surely_redundant(from, arc.to) && !search_->has_detour(from, arc.to));
    }
    keep_arcs_if(from, [&](Arc arc) { return needed_[arc.edge] != 0 && is_first_repeat(from, arc.to); });
    return true;
  }

  const Graph& graph_;
  std::vector<uint8_t> needed_;
  // The edges out of each rank. A list shrinks to the needed ones when its block is done.
  std::vector<Arc> arcs_;
  std::vector<uint32_t> starts_;
  std::vector<uint32_t> ends_;
  std::vector<Row> rows_;
  std::vector<uint64_t> reached_;
  // For each node of the block, the target of its farthest open edge; and those nodes, the farthest first.
  std::array<Rank, kBlock> open_until_;
  std::vector<uint32_t> retiring_;
  uint64_t visits_ = 0;
  std::optional<Landmarks> landmarks_;
  std::optional<DetourSearch> search_;
  uint32_t sweeps_since_search_paid_ = 0;
  // Finds the repeats among edges that no sweep has settled.
  std::vector<Rank> last_source_;
};

}  // namespace

std::vector<uint8_t> needed_edges(const Graph& graph) { return Reducer(graph).reduce(); }

}  // namespace fenceline
