#include "model/checking/faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "model/owed.h"

namespace fenceline::checking {
namespace {

// How many candidate pairs may be listed around faults.
constexpr size_t kMaxListingWork = 20'000'000;

// The host's writes are visible everywhere, and an alloc or free leaves nothing to see.
bool leaves_data_on_device(const Graph& flat, const BufferUse& use) {
  const NodeKind kind = flat.kind(use.node);
  return use.writes && kind != NodeKind::kHost && kind != NodeKind::kAlloc && kind != NodeKind::kFree;
}

bool needs_fence(const Graph& flat, const BufferUse& writer, const BufferUse& reader) {
  return leaves_data_on_device(flat, writer) && reader.reads &&
         (flat.kind(reader.node) == NodeKind::kHost || flat.device(reader.node) != flat.device(writer.node));
}

std::vector<Edge> sorted(std::vector<Edge> pairs) {
  std::ranges::sort(pairs);
  return pairs;
}

class FaultFinder {
 public:
  FaultFinder(const Analysis& analysis, uint32_t max_findings, Report& report)
      : analysis_(analysis),
        program_(analysis.program()),
        flat_(program_.flat()),
        max_(max_findings),
        report_(report) {}

  void find(const Demands& edge_demands) {
    for (const NodeId node : program_.missing()) add({.kind = FindingKind::kMissing, .node = node});
    for (const NodeId node : program_.repeated()) add({.kind = FindingKind::kRepeated, .node = node});
    find_deadlock();
    find_broken_edges(edge_demands);
    if (flat_.buffer_count() > 0) find_buffer_faults();
    if (cut_short_) report_.notes.emplace_back("there are more findings than are listed");
    if (analysis_.gave_up()) {
      report_.leave_undecided(
          fmt::format("reusable signals allow too many interleavings: the search stopped at {} states",
                      analysis_.progress_search()->state_count()));
    }
  }

 private:
  // Pairs of one buffer, with the buffer that each comes from.
  struct BufferPairs {
    std::vector<Edge> pairs;
    std::vector<BufferId> buffers;
    void add(NodeId before, NodeId after, BufferId buffer) {
      pairs.push_back({before, after});
      buffers.push_back(buffer);
    }
  };

  void add(Finding finding) {
    if (report_.findings.size() < std::max(max_, 1U)) {
      report_.add(std::move(finding));
    } else {
      cut_short_ = true;
    }
  }

  bool may_list(size_t work) {
    const bool allowed = listing_work_ + work <= kMaxListingWork;
    if (allowed) listing_work_ += work;
    cut_short_ |= !allowed;
    return allowed;
  }

  void find_deadlock() {
    const Search* search = analysis_.progress_search();
    if (search == nullptr || search->deadlock() == nullptr) return;
    add({.kind = FindingKind::kDeadlock, .certain = search->completion() == nullptr && !search->gave_up()});
  }

  void find_broken_edges(const Demands& demands) {
    unordered_ = analysis_.broken(demands, Relation::kFinished);
    if (unordered_.empty()) return;
    if (flat_.has_silent_nodes()) unordered_ = analysis_.broken(all_pairs_beside(unordered_), Relation::kFinished);
    std::ranges::sort(unordered_);
    // The user's own edges first: a root that lost its entry fence is often just their consequence.
    for (const Debt debt : {Debt::kEdge, Debt::kEntry, Debt::kExit}) {
      for (const auto [before, after] : unordered_) {
        if (debt != (before == kEntry ? Debt::kEntry : after == kExit ? Debt::kExit : Debt::kEdge)) continue;
        add({.kind = FindingKind::kUnordered, .before = before, .after = after, .debt = debt});
      }
    }
  }

  std::vector<Edge> all_pairs_beside(std::span<const Edge> broken) {
    std::vector<Edge> pairs(broken.begin(), broken.end());
    std::set<NodeId> walked;
    SilentWalk walk(flat_);
    for (const auto [before, after] : broken) {
      if (before == kEntry || after == kExit || !walked.insert(after).second) continue;
      const size_t work_before = walk.work();
      for (const NodeId source : walk.sources_of(after)) pairs.push_back({source, after});
      if (!may_list(walk.work() - work_before)) break;
    }
    std::ranges::sort(pairs);
    pairs.erase(std::ranges::unique(pairs).begin(), pairs.end());
    return pairs;
  }

  void find_buffer_faults() {
    uses_ = buffer_uses(flat_);
    for (const LifetimeFault& fault : lifetime_faults(flat_, uses_)) {
      add({.kind = FindingKind::kLifetime,
           .before = fault.freed_by,
           .after = fault.allocated_by,
           .node = fault.node,
           .buffer = fault.buffer});
    }
    for (std::vector<BufferUse>& uses : uses_) {
      std::erase_if(uses, [&](const BufferUse& use) { return program_.place(use.node).tick == 0; });
    }
    suspect_.assign(uses_.size(), false);
    find_broken_conflicts();
    if (program_.tracks_visibility()) find_stale_reads();
  }

  // Checks `implying`, then every pair that `owed` accepts of each buffer that has shown a fault.
  template <class Owed>
  std::map<Edge, BufferId> broken_by_buffer(BufferPairs implying, Relation relation, Owed owed) {
    std::vector<Edge> broken = sorted(analysis_.broken(implying.pairs, relation));
    const auto is_broken = [&](size_t index) { return std::ranges::binary_search(broken, implying.pairs[index]); };
    for (size_t index = 0; index < implying.pairs.size(); ++index) {
      if (is_broken(index)) suspect_[implying.buffers[index]] = true;
    }
    const size_t implying_count = implying.pairs.size();
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      const std::vector<BufferUse>& uses = uses_[buffer];
      if (!suspect_[buffer] || !may_list(uses.size() * uses.size() / 2)) continue;
      for (size_t later = 0; later < uses.size(); ++later) {
        for (size_t earlier = 0; earlier < later; ++earlier) {
          if (owed(uses[earlier], uses[later])) implying.add(uses[earlier].node, uses[later].node, buffer);
        }
      }
    }
    if (implying.pairs.size() > implying_count) broken = sorted(analysis_.broken(implying.pairs, relation));
    std::map<Edge, BufferId> result;
    for (size_t index = 0; index < implying.pairs.size(); ++index) {
      if (!is_broken(index)) continue;
      if (result.size() > size_t{2} * max_) cut_short_ = true;
      if (result.size() <= size_t{2} * max_) result.emplace(implying.pairs[index], implying.buffers[index]);
    }
    return result;
  }

  void find_broken_conflicts() {
    BufferPairs implying;
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      for (const auto [before, after] : buffer_edges(uses_[buffer])) implying.add(before, after, buffer);
    }
    const auto conflict = [](const BufferUse& a, const BufferUse& b) { return a.writes || b.writes; };
    for (const auto& [pair, buffer] : broken_by_buffer(std::move(implying), Relation::kFinished, conflict)) {
      if (std::ranges::binary_search(unordered_, pair)) continue;
      add({.kind = FindingKind::kUnordered,
           .before = pair.from,
           .after = pair.to,
           .debt = Debt::kBuffer,
           .buffer = buffer});
    }
  }

  // Writers are ordered, so a fence after a device's last one publishes its earlier ones too.
  BufferPairs last_writes_and_their_readers() const {
    BufferPairs implying;
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      std::map<uint32_t, BufferUse> last_writer_on_device;
      for (const BufferUse& use : uses_[buffer]) {
        for (const auto& [device, writer] : last_writer_on_device) {
          if (needs_fence(flat_, writer, use)) implying.add(writer.node, use.node, buffer);
        }
        if (!leaves_data_on_device(flat_, use)) continue;
        last_writer_on_device[flat_.device(use.node)] = use;
        implying.add(use.node, kExit, buffer);
      }
    }
    return implying;
  }

  void find_stale_reads() {
    const auto owed = [&](const BufferUse& writer, const BufferUse& reader) {
      return needs_fence(flat_, writer, reader);
    };
    const std::map<Edge, BufferId> unpublished =
        broken_by_buffer(last_writes_and_their_readers(), Relation::kPublished, owed);
    std::vector<Edge> pairs;
    pairs.reserve(unpublished.size());
    for (const auto& [pair, buffer] : unpublished) pairs.push_back(pair);
    const std::vector<Edge> unordered = sorted(analysis_.broken(pairs, Relation::kFinished));

    NodeId last_reported = kNoNode;
    for (const auto& [pair, buffer] : unpublished) {
      // kExit sorts last. The fence that a reader lacks serves it too, so it is not a second finding.
      if (std::ranges::binary_search(unordered, pair) || (pair.to == kExit && pair.from == last_reported)) continue;
      last_reported = pair.from;
      add({.kind = FindingKind::kStale,
           .before = pair.from,
           .after = pair.to,
           .debt = Debt::kBuffer,
           .buffer = buffer});
    }
  }

  const Analysis& analysis_;
  const Program& program_;
  const Graph& flat_;
  uint32_t max_;
  Report& report_;
  std::vector<Edge> unordered_;
  std::vector<std::vector<BufferUse>> uses_;
  std::vector<bool> suspect_;
  size_t listing_work_ = 0;
  bool cut_short_ = false;
};

}  // namespace

void find_faults(const Analysis& analysis, const Demands& edge_demands, uint32_t max_findings, Report& report) {
  FaultFinder(analysis, max_findings, report).find(edge_demands);
}

}  // namespace fenceline::checking
