// A report speaks of the flat graph and of single ops, and for a relaunch of a graph that the user never wrote. This
// turns those back into the user's own ids and op positions.
#pragma once

#include <string>
#include <vector>

#include "formats/drawing/op_index.h"
#include "model/finding.h"

namespace fenceline {

class Names {
 public:
  // `report` must outlive it.
  explicit Names(const Report& report);

  const Schedule& schedule() const { return schedule_; }
  const OpIndex& index() const { return index_; }

  // The id as written, "@entry" or "@exit".
  std::string_view id(NodeId node) const;
  // The child nodes around a node, outermost first.
  std::vector<NodeId> holders(NodeId node) const;
  // 1 or 2 in a report on two launches, otherwise 0.
  int launch_of_node(NodeId node) const;
  int launch_of_op(OpId op) const;
  // Whether it is the edge from the first launch to the second.
  bool joins_launches(Edge edge) const { return is_relaunch_ && edge == Edge{0, 1}; }

  // These take kEntry and kExit too, which have no position.
  Op op(OpId op) const;
  std::string target(OpId op) const;
  uint32_t position(OpId op) const;

  // Printable, and short whatever the names: "g1 (in G)", "run A", "ops[3] (wait a) on stream 1".
  std::string node_text(NodeId node) const;
  std::string action_text(OpId op) const;
  std::string position_text(OpId op) const;
  std::string op_text(OpId op) const;

 private:
  const Schedule& schedule_;
  OpIndex index_;
  bool is_relaunch_;
  // The first op of the second launch, where the two submit the same ops.
  OpId second_launch_ = kNoOp;
};

// A name of the user's, printable and cut to a length that suits a sentence.
std::string short_name(std::string_view name);
// "1 wait", "2 waits".
std::string counted(size_t count, std::string_view noun);

}  // namespace fenceline
