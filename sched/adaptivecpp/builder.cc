#include "sched/adaptivecpp/builder.h"

#include <algorithm>
#include <ranges>

namespace fenceline::acpp {
namespace {

bool pages_overlap(const Accessor& a, const Accessor& b, const Index3& page) {
  for (size_t axis = 0; axis < page.size(); ++axis) {
    const auto first = [&](const Accessor& box) { return box.offset[axis] / page[axis]; };
    const auto end = [&](const Accessor& box) {
      return (box.offset[axis] + box.range[axis] + page[axis] - 1) / page[axis];
    };
    if (std::max(first(a), first(b)) >= std::min(end(a), end(b))) return false;
  }
  return true;
}

bool contains(const Accessor& outer, const Accessor& inner) {
  for (size_t axis = 0; axis < outer.offset.size(); ++axis) {
    if (inner.offset[axis] < outer.offset[axis]) return false;
    if (inner.offset[axis] + inner.range[axis] > outer.offset[axis] + outer.range[axis]) return false;
  }
  return true;
}

}  // namespace

NodeId Builder::add_command_group(std::span<const Accessor> accessors, std::span<const NodeId> depends_on) {
  std::vector<NodeId> required;
  for (const Accessor& accessor : accessors) {
    required.push_back(nodes_.create());
    accessors_.emplace(required.back(), accessor);
  }
  required.insert(required.end(), depends_on.begin(), depends_on.end());
  const NodeId operation = nodes_.create(required);
  std::erase_if(required, [&](NodeId node) { return !is_access(node) || !nodes_.live(node); });
  connect(operation, required);
  return operation;
}

NodeId Builder::add_update(const Accessor& accessor) {
  const NodeId update = nodes_.create();
  accessors_.emplace(update, accessor);
  connect(update, {&update, 1});
  return update;
}

std::vector<NodeId> Builder::users_of(BufferId buffer) const {
  std::vector<NodeId> users;
  if (!buffers_.contains(buffer)) return users;
  for (const User& user : buffers_.at(buffer).users) users.push_back(user.operation);
  return users;
}

void Builder::connect(NodeId operation, std::span<const NodeId> accesses) {
  if (accesses.empty()) return;
  for (const NodeId access : accesses) require_conflicting_users(access);
  std::vector<NodeId> within_two_edges;
  for (const NodeId near : nodes_.requirements(operation)) {
    within_two_edges.push_back(near);
    std::ranges::copy(nodes_.requirements(near), std::back_inserter(within_two_edges));
  }
  std::ranges::sort(within_two_edges);
  for (const NodeId access : accesses) supersede_users(operation, accessors_.at(access), within_two_edges);
}

void Builder::require_conflicting_users(NodeId access) {
  const Accessor& accessor = accessors_.at(access);
  const Buffer& buffer = buffers_[accessor.buffer];
  comparisons_ += buffer.users.size();
  std::vector<NodeId> conflicting;
  for (const User& user : buffer.users | std::views::reverse) {
    if (!accessor.writes && !user.accessor.writes) continue;
    if (user.operation == access || nodes_.known_complete(user.operation)) continue;
    if (pages_overlap(accessor, user.accessor, buffer.page)) conflicting.push_back(user.operation);
  }
  nodes_.add_requirements(access, conflicting);
}

// Two reads are not ordered, so a read may stand in for another only if it is known to come after it.
void Builder::supersede_users(NodeId operation, const Accessor& accessor, std::span<const NodeId> nearby) {
  std::vector<User>& users = buffers_[accessor.buffer].users;
  std::erase_if(users, [&](const User& user) {
    if (!contains(accessor, user.accessor)) return false;
    if (accessor.writes || user.accessor.writes) return accessor.writes;
    return !nodes_.live(user.operation) || std::ranges::binary_search(nearby, user.operation);
  });
  users.push_back({operation, accessor});
}

}  // namespace fenceline::acpp
