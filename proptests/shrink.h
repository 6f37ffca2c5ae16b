// Shrinking: from a graph that fails to a smallest one that fails in the same way.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/graph.h"

namespace fenceline {

// The graphs one step simpler than a given one, boldest first: without some nodes or edges, with two nodes merged, with
// a child graph unfolded or shrunk, with plainer nodes, or in a more natural order. No chain of steps is endless.
class Simplifications {
 public:
  explicit Simplifications(const Graph& graph);
  size_t size() const { return steps_.size(); }
  // Absent if the step would close a cycle, or ask of a scheduler what the graph did not: to order a buffer's uses that
  // no edge orders, or to use a buffer outside its lifetime.
  std::optional<Graph> at(size_t index) const;

 private:
  struct Draft;
  using Step = std::function<void(Draft&)>;

  void add_removals();
  void add_child_steps();
  void add_plainer_nodes();
  void add_merges();
  void add_reorderings();

  Graph graph_;
  bool has_conflicts_;
  bool keeps_lifetimes_;
  std::vector<Step> steps_;
};

inline constexpr uint32_t kDefaultDetours = 300;
using GraphPredicate = std::function<bool(const Graph&)>;

// Takes simplifications while `fails` holds, until none is left. A smaller graph may fail only in another order or with
// an edge elsewhere, so it then tries up to `detours` such variations, and goes on from any that leads further down.
// If `must_stop` turns true, it returns the smallest so far.
Graph shrink(
    Graph graph, const GraphPredicate& fails, uint32_t detours = kDefaultDetours,
    const std::function<bool()>& must_stop = [] { return false; });

// With the nodes named as the generators name them, and the buffers "b0", "b1" and so on.
Graph renumbered(const Graph& graph);

// By nodes, those of child graphs included, and then by edges.
bool is_smaller(const Graph& graph, const Graph& other);

}  // namespace fenceline
