#include "model/simulation/obligations.h"

#include <algorithm>
#include <boost/graph/breadth_first_search.hpp>
#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <map>
#include <queue>

namespace fenceline::simulation {

// Each node is two *moments*, its start and its end, and each rule says that one moment precedes another:
//
//     a node that holds none      its start, then its end
//     an edge A -> B              the end of A, then the start of B
//     a first node g inside G     the start of G, then the start of g
//     a last node g inside G      the end of g, then the end of G
class Obligations::Derivation {
 public:
  Derivation(const Graph& graph, Obligations& result) : result_(result) {
    add_nodes(graph, /*holder=*/kNoNode, /*is_enabled=*/true);
    work_left_ = kSpareWork + kWorkPerRule * rules_.size();
    earlier_ = Earlier(boost::edges_are_unsorted_multi_pass, rules_.begin(), rules_.end(), 2 * result_.size());
    if (has_buffers_) {
      visit_in_order(graph, /*first=*/0);
      list_buffer_pairs();
    }
    list_pairs();
  }

 private:
  // Enough for any graph of some thousand nodes, and for any larger one whose pairs are about as many as its edges.
  static constexpr size_t kSpareWork = 4'000'000;
  static constexpr size_t kWorkPerRule = 8;

  using Moment = uint32_t;
  // Its arcs lead from each moment to those directly before it.
  using Earlier = boost::compressed_sparse_row_graph<boost::directedS, boost::no_property, boost::no_property,
                                                     boost::no_property, Moment, uint32_t>;
  struct Use {
    NodeId node;
    bool reads;
    bool writes;
  };

  static Moment start(NodeId node) { return 2 * node; }
  static Moment end(NodeId node) { return 2 * node + 1; }
  void precede(Moment earlier, Moment later) { rules_.emplace_back(later, earlier); }
  NodeKind kind(NodeId node) const { return result_.task(node).kind; }

  bool spend(size_t work) {
    result_.is_complete_ &= work <= work_left_;
    if (result_.is_complete_) work_left_ -= work;
    return result_.is_complete_;
  }

  // Ops number a graph's own nodes first. Then, for each child node, they skip one number and go on inside it.
  void add_nodes(const Graph& graph, NodeId holder, bool is_enabled) {
    std::vector<Task>& tasks = result_.tasks_;
    const NodeId first = tasks.size();
    tasks.resize(first + graph.size());
    rules_.reserve(holder == kNoNode ? graph.size() + graph.edges().size() : 0);
    has_buffers_ |= graph.buffer_count() > 0;
    std::vector<bool> is_first(graph.size(), holder != kNoNode);
    std::vector<bool> is_last(graph.size(), holder != kNoNode);
    for (const auto [from, to] : graph.edges()) {
      precede(end(first + from), start(first + to));
      is_last[from] = is_first[to] = false;
    }
    for (NodeId local = 0; local < graph.size(); ++local) {
      const NodeId node = first + local;
      const NodeKind its_kind = graph.kind(local);
      const bool enabled = is_enabled && graph.enabled(local);
      const bool inherits_device = holder != kNoNode && graph.device(local) == 0;
      tasks[node] = {.works = enabled && its_kind != NodeKind::kEmpty && its_kind != NodeKind::kChild,
                     .kind = its_kind,
                     .device = inherits_device ? tasks[holder].device : graph.device(local)};
      if (its_kind != NodeKind::kChild || graph.child(local).size() == 0) precede(start(node), end(node));
      if (is_first[local]) precede(start(holder), start(node));
      if (is_last[local]) precede(end(node), end(holder));
      if (its_kind != NodeKind::kChild) continue;
      tasks.emplace_back();
      first_inside_[node] = tasks.size();
      add_nodes(graph.child(local), node, enabled);
    }
  }

  // Always takes the earliest ready node, with a child's contents where the child stands.
  void visit_in_order(const Graph& graph, NodeId first) {
    std::vector<uint32_t> unmet(graph.size());
    std::multimap<NodeId, NodeId> successors;
    for (const auto [from, to] : graph.edges()) {
      ++unmet[to];
      successors.emplace(from, to);
    }
    std::priority_queue<NodeId, std::vector<NodeId>, std::greater<>> ready;
    for (NodeId local = 0; local < graph.size(); ++local) {
      if (unmet[local] == 0) ready.push(local);
    }
    while (!ready.empty()) {
      const NodeId local = ready.top();
      ready.pop();
      if (graph.kind(local) == NodeKind::kChild) visit_in_order(graph.child(local), first_inside_.at(first + local));
      if (result_.task(first + local).works) note_uses(graph, local, first + local);
      for (auto [edge, last] = successors.equal_range(local); edge != last; ++edge) {
        if (--unmet[edge->second] == 0) ready.push(edge->second);
      }
    }
  }

  void note_uses(const Graph& graph, NodeId local, NodeId node) {
    if (kind(node) == NodeKind::kAlloc && graph.accesses(local).empty()) unnamed_allocs_.push_back(node);
    for (const Access& access : graph.accesses(local)) {
      uses_[graph.buffer_name(access.buffer)].push_back({node, access.reads, access.writes});
    }
  }

  void list_buffer_pairs() {
    conflicts_.resize(result_.size());
    result_.seen_writers_.resize(result_.size() + 1);
    for (const auto& [buffer, uses] : uses_) {
      if (!spend(uses.size() * uses.size() / 2)) return;
      for (size_t at = 0; at < uses.size(); ++at) {
        const Use& early = uses[at];
        const bool leaves_data =
            early.writes && kind(early.node) != NodeKind::kAlloc && kind(early.node) != NodeKind::kFree;
        if (leaves_data) result_.seen_writers_.back().push_back(early.node);
        for (const Use& late : std::span(uses).subspan(at + 1)) {
          if (early.writes || late.writes) conflicts_[late.node].push_back(early.node);
          if (leaves_data && late.reads) result_.seen_writers_[late.node].push_back(early.node);
        }
        if (!is_alive(uses, at))
          result_.lifetime_faults_.push_back({.kind = FindingKind::kLifetime, .node = early.node});
      }
    }
  }

  bool is_alive(std::span<const Use> uses, size_t at) {
    const auto allocates = [&](const Use& use) { return kind(use.node) == NodeKind::kAlloc; };
    if (std::ranges::none_of(uses.first(at + 1), allocates) && std::ranges::any_of(uses, allocates)) return false;
    for (size_t back = at; !allocates(uses[back]) && back > 0;) {
      if (const NodeId earlier = uses[--back].node; kind(earlier) == NodeKind::kFree) {
        return std::ranges::any_of(
            unnamed_allocs_, [&](NodeId alloc) { return precedes(earlier, alloc) && precedes(alloc, uses[at].node); });
      }
    }
    return true;
  }

  bool precedes(NodeId first, NodeId second) {
    if (!spend(rules_.size())) return false;
    std::vector<boost::default_color_type> colours(num_vertices(earlier_));
    boost::breadth_first_search(earlier_, start(second), boost::color_map(colours.data()));
    return colours[end(first)] != boost::white_color;
  }

  // Goes back from the node's start, and stops at the end of each working node.
  void add_nearest_working_nodes(NodeId node) {
    for (open_.assign(1, start(node)); !open_.empty();) {
      const Moment later = open_.back();
      open_.pop_back();
      if (!spend(out_degree(later, earlier_))) return;
      for (const Moment moment : boost::make_iterator_range(adjacent_vertices(later, earlier_))) {
        if (std::exchange(seen_from_[moment], node) == node) continue;
        const NodeId other = moment / 2;
        result_.task(other).works ? result_.owed_.push_back(other) : open_.push_back(moment);
      }
    }
  }

  void list_pairs() {
    std::vector<NodeId>& owed = result_.owed_;
    owed.reserve(rules_.size());
    result_.owed_starts_.reserve(result_.size() + 2);
    seen_from_.assign(num_vertices(earlier_), kNoNode);
    std::vector<bool> precedes_work(result_.size());
    for (NodeId node = 0; node < result_.size() && result_.is_complete_; ++node) {
      const size_t first = result_.owed_starts_.emplace_back(owed.size());
      if (!result_.task(node).works) continue;
      add_nearest_working_nodes(node);
      for (const NodeId earlier : std::span(owed).subspan(first)) precedes_work[earlier] = true;
      if (owed.size() == first) owed.push_back(kEntry);
      if (has_buffers_) owed.append_range(conflicts_[node]);
    }
    result_.owed_starts_.push_back(owed.size());
    for (NodeId node = 0; node < result_.size(); ++node) {
      if (result_.task(node).works && !precedes_work[node]) owed.push_back(node);
    }
    result_.owed_starts_.push_back(owed.size());
  }

  Obligations& result_;
  std::vector<std::pair<Moment, Moment>> rules_;
  Earlier earlier_;
  std::map<NodeId, NodeId> first_inside_;
  bool has_buffers_ = false;
  // By the buffer's name, which is all that a graph and its child graphs share.
  std::map<std::string_view, std::vector<Use>> uses_;
  std::vector<NodeId> unnamed_allocs_;
  std::vector<std::vector<NodeId>> conflicts_;
  std::vector<Moment> open_;
  std::vector<NodeId> seen_from_;
  size_t work_left_ = 0;
};

Obligations::Obligations(const Graph& graph) { const Derivation derivation(graph, *this); }

std::span<const NodeId> Obligations::owed_before(NodeId node) const {
  return {owed_.data() + owed_starts_[slot(node)], owed_.data() + owed_starts_[slot(node) + 1]};
}

std::span<const NodeId> Obligations::writers_seen_by(NodeId node) const {
  return seen_writers_.empty() ? std::span<const NodeId>() : seen_writers_[slot(node)];
}

}  // namespace fenceline::simulation
