// How AdaptiveCpp turns buffer accesses into requirements.
//
// A command group becomes an *operation node*, which requires one *access node* for each accessor. Only the access
// nodes' lists are pruned, and a dependency from kernel to kernel is two edges:
//
//     kernel B -> B's access of x -> kernel A, which wrote x
#pragma once

#include <array>
#include <map>

#include "sched/adaptivecpp/nodes.h"

namespace fenceline::acpp {

using Index3 = std::array<uint64_t, 3>;

struct Accessor {
  static constexpr uint64_t kAll = uint64_t{1} << 62;

  BufferId buffer;
  // Every mode but `read` does.
  bool writes;
  // In elements.
  Index3 offset = {0, 0, 0};
  Index3 range = {kAll, kAll, kAll};
};

class Builder {
 public:
  explicit Builder(Nodes& nodes) : nodes_(nodes) {}

  // Accesses conflict by pages. By default one page is the whole buffer.
  void set_page_size(BufferId buffer, const Index3& elements) { buffers_[buffer].page = elements; }

  // Returns the operation node. Takes time in proportion to the buffers' users that are still listed.
  NodeId add_command_group(std::span<const Accessor> accessors, std::span<const NodeId> depends_on = {});
  // An explicit update, which is its own access node. A group that depends on it takes it for one of its accesses.
  NodeId add_update(const Accessor& accessor);

  // How many times an access has been compared with an earlier one.
  uint64_t comparisons() const { return comparisons_; }

  bool is_access(NodeId node) const { return accessors_.contains(node); }
  // The operation nodes that a new access is compared with, oldest first.
  std::vector<NodeId> users_of(BufferId buffer) const;

 private:
  struct User {
    NodeId operation;
    Accessor accessor;
  };

  struct Buffer {
    Index3 page = {Accessor::kAll, Accessor::kAll, Accessor::kAll};
    std::vector<User> users;
  };

  void connect(NodeId operation, std::span<const NodeId> accesses);
  void require_conflicting_users(NodeId access);
  void supersede_users(NodeId operation, const Accessor& accessor, std::span<const NodeId> nearby);

  Nodes& nodes_;
  std::map<BufferId, Buffer> buffers_;
  std::map<NodeId, Accessor> accessors_;
  uint64_t comparisons_ = 0;
};

}  // namespace fenceline::acpp
