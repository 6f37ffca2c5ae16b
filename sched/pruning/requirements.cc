#include "sched/pruning/requirements.h"

#include <algorithm>
#include <utility>

namespace fenceline {

NodeId Requirements::add_node(std::span<const NodeId> required) {
  const NodeId node = nodes_.size();
  nodes_.push_back({.required = {required.begin(), required.end()}});
  for (const NodeId other : required) nodes_[other].users.push_back(node);
  return node;
}

void Requirements::expire(NodeId node) {
  for (const NodeId user : std::exchange(nodes_[node].users, {})) std::erase(nodes_[user].required, node);
  for (const NodeId other : std::exchange(nodes_[node].required, {})) std::erase(nodes_[other].users, node);
}

void Requirements::add(NodeId node, std::span<Offer> offers) {
  open_list_ = std::exchange(nodes_[node].required, {});
  suspects_ = open_list_;
  const size_t first_offer = open_list_.size();
  for (uint32_t slot = 0; slot < first_offer; ++slot) {
    nodes_[open_list_[slot]].slot = slot;
    std::erase(nodes_[open_list_[slot]].users, node);
  }
  for (const Offer& offer : offers) {
    const NodeId offered = offer.required;
    if (nodes_[offered].slot != kUnlisted || (offer.may_be_covered && covers(kNoNode, offered))) {
      open_list_.push_back(kNoNode);
      continue;
    }
    drop_those_covered_by(offered);
    nodes_[offered].slot = open_list_.size();
    open_list_.push_back(offered);
    if (offer.may_be_covered) suspects_.push_back(offered);
  }
  for (size_t index = 0; index < offers.size(); ++index)
    offers[index].kept = open_list_[first_offer + index] != kNoNode;
  std::erase(open_list_, kNoNode);
  for (const NodeId kept : open_list_) {
    nodes_[kept].slot = kUnlisted;
    nodes_[kept].users.push_back(node);
  }
  nodes_[node].required = open_list_;
}

// Searches from both ends, always stepping from the cheaper one, so that neither a long list nor a much-used node is
// gone through for each question.
bool Requirements::covers(NodeId source, NodeId target) {
  if (nodes_[target].complete) return false;
  ++search_;
  nodes_[target].seen_from_target = search_;
  from_target_.nodes.assign(1, target);
  from_target_.edges = nodes_[target].users.size();
  const bool listed = source == kNoNode;
  if (!listed) nodes_[source].seen_from_sources = search_;
  std::span<const NodeId> sources = listed ? std::span<const NodeId>(open_list_) : std::span<const NodeId>(&source, 1);
  from_sources_.edges = listed ? open_list_.size() : nodes_[source].required.size();
  for (uint32_t length = 0; length < depth_ && from_target_.edges > 0 && from_sources_.edges > 0; ++length) {
    if (from_target_.edges < from_sources_.edges) {
      if (step_from_target(listed)) return true;
    } else {
      if (step_from_sources(sources)) return true;
      sources = from_sources_.nodes;
    }
  }
  return false;
}

bool Requirements::step_from_target(bool sources_are_listed) {
  next_.nodes.clear();
  next_.edges = 0;
  for (const NodeId node : from_target_.nodes) {
    for (const NodeId user : nodes_[node].users) {
      Entry& entry = nodes_[user];
      if (entry.seen_from_sources == search_ || (sources_are_listed && entry.slot != kUnlisted)) return true;
      if (entry.complete || std::exchange(entry.seen_from_target, search_) == search_) continue;
      next_.nodes.push_back(user);
      next_.edges += entry.users.size();
    }
  }
  std::swap(from_target_, next_);
  return false;
}

bool Requirements::step_from_sources(std::span<const NodeId> sources) {
  next_.nodes.clear();
  next_.edges = 0;
  for (const NodeId node : sources) {
    if (node == kNoNode) continue;
    for (const NodeId required : nodes_[node].required) {
      Entry& entry = nodes_[required];
      if (entry.seen_from_target == search_) return true;
      if (entry.complete || std::exchange(entry.seen_from_sources, search_) == search_) continue;
      next_.nodes.push_back(required);
      next_.edges += entry.required.size();
    }
  }
  std::swap(from_sources_, next_);
  return false;
}

void Requirements::drop(NodeId listed) { open_list_[std::exchange(nodes_[listed].slot, kUnlisted)] = kNoNode; }

void Requirements::drop_those_covered_by(NodeId source) {
  // Past this many, one walk over all that `source` covers is cheaper than a search for each.
  constexpr size_t kMaxSearches = 8;
  if (suspects_.size() <= kMaxSearches) {
    std::erase_if(suspects_, [&](NodeId suspect) {
      if (nodes_[suspect].slot != kUnlisted && covers(source, suspect)) drop(suspect);
      return nodes_[suspect].slot == kUnlisted;
    });
    return;
  }
  ++search_;
  from_sources_.nodes.assign(1, source);
  for (uint32_t length = 0; length < depth_ && !from_sources_.nodes.empty(); ++length) {
    step_from_sources(from_sources_.nodes);
    for (const NodeId covered : from_sources_.nodes) {
      if (nodes_[covered].slot != kUnlisted) drop(covered);
    }
  }
}

}  // namespace fenceline
