#include "sched/adaptivecpp/nodes.h"

#include <algorithm>
#include <utility>

namespace fenceline::acpp {

NodeId Nodes::create(std::span<const NodeId> required) {
  std::vector<NodeId> alive(required.begin(), required.end());
  std::erase_if(alive, [&](NodeId other) { return !live(other); });
  states_.emplace_back();
  return requirements_.add_node(alive);
}

void Nodes::add_requirements(NodeId node, std::span<const NodeId> required) {
  std::vector<Requirements::Offer> offers;
  for (const NodeId other : required) {
    if (live(other)) offers.push_back({other});
  }
  requirements_.add(node, offers);
}

std::vector<NodeId> Nodes::look_through_virtual(std::span<const NodeId> first, auto behind) {
  ++walk_;
  std::vector<NodeId> found;
  for (std::vector<NodeId> stack(first.rbegin(), first.rend()); !stack.empty();) {
    const NodeId node = stack.back();
    stack.pop_back();
    ++nodes_walked_;
    if (std::exchange(states_[node].walk, walk_) == walk_) continue;
    if (is_virtual(node)) {
      const std::span<const NodeId> list = behind(node);
      stack.insert(stack.end(), list.rbegin(), list.rend());
    } else {
      found.push_back(node);
    }
  }
  return found;
}

std::vector<NodeId> Nodes::nonvirtual_requirements(NodeId node) {
  const auto open = [&](NodeId user) { return known_complete(user) ? std::span<const NodeId>() : requirements(user); };
  return look_through_virtual(open(node), open);
}

std::vector<NodeId> Nodes::events_of(NodeId node) {
  return look_through_virtual({&node, 1}, [&](NodeId part) { return std::span(states_[part].conjunction); });
}

void Nodes::submit(NodeId node) {
  if (std::exchange(states_[node].submitted, true)) throw std::logic_error("a node is submitted only once");
}

void Nodes::submit_virtually(NodeId node) {
  if (!std::ranges::all_of(requirements(node), [&](NodeId other) { return submitted(other); })) {
    throw std::logic_error("a virtual node's requirements must be submitted before it");
  }
  submit(node);
  states_[node].is_virtual = true;
  states_[node].conjunction.assign(requirements(node).begin(), requirements(node).end());
}

void Nodes::cancel(NodeId node) {
  submit_virtually(node);
  requirements_.flag_complete(node);
  states_[node].cancelled = true;
}

void Nodes::destroy(NodeId node) {
  if (submitted(node) && !known_complete(node)) throw std::logic_error("the runtime still holds this node");
  states_[node].destroyed = true;
  requirements_.expire(node);
}

bool Nodes::poll(NodeId node) {
  if (known_complete(node)) return true;
  if (!submitted(node) || !std::ranges::all_of(events_of(node), [&](NodeId part) { return fired(part); })) return false;
  requirements_.flag_complete(node);
  return true;
}

void Nodes::flag_with_ancestors(NodeId node) {
  for (std::vector<NodeId> stack = {node}; !stack.empty();) {
    const NodeId next = stack.back();
    stack.pop_back();
    if (known_complete(next)) continue;
    requirements_.flag_complete(next);
    stack.insert(stack.end(), requirements(next).begin(), requirements(next).end());
  }
}

}  // namespace fenceline::acpp
