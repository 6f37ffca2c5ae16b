#include "model/checking/faults.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include "base/invariant.h"
#include "model/checking/visibility.h"
#include "model/owed.h"

namespace fenceline::checking {
namespace {

// Each two devices that exchange data take a pass of their own.
constexpr size_t kMaxCachingDevices = 128;

std::string device_text(DeviceId device) {
  if (is_gpu(device)) return fmt::format("device {}", device);
  return device == kHostThread ? "the host" : "a copy engine";
}

class FaultFinder {
 public:
  FaultFinder(const Analysis& analysis, FaultLimits limits, Report& report)
      : analysis_(analysis), program_(analysis.program()), flat_(program_.flat()), limits_(limits), report_(report) {}

  void find(const Demands& edge_demands) {
    for (const NodeId node : program_.missing()) add({.kind = FindingKind::kMissing, .node = node});
    for (const NodeId node : program_.repeated()) add({.kind = FindingKind::kRepeated, .node = node});
    find_misplaced();
    find_deadlock();
    find_broken_edges(edge_demands);
    if (flat_.buffer_count() > 0) find_buffer_faults();
    if (cut_short_ && !report_.findings.empty()) report_.leave_undecided("there are more findings than are listed");
    if (analysis_.gave_up()) {
      report_.leave_undecided("reusable signals allow too many interleavings: the search stopped at its limit");
    }
  }

 private:
  struct BufferPair {
    Edge pair;
    BufferId buffer;
    auto operator<=>(const BufferPair&) const = default;
  };
  // By what must lie between their ends.
  using BufferPairs = std::map<Route, std::vector<BufferPair>>;

  void add(Finding finding) {
    if (report_.findings.size() < std::max(limits_.max_findings, 1U)) {
      report_.add(std::move(finding));
    } else {
      cut_short_ = true;
    }
  }

  bool may_list(size_t pairs) {
    const bool allowed = listed_pairs_ + pairs <= limits_.max_listed_pairs;
    if (allowed) listed_pairs_ += pairs;
    cut_short_ |= !allowed;
    return allowed;
  }

  void find_misplaced() {
    for (const Tick run : program_.misplaced()) {
      const Op op = program_.op(run);
      add({.kind = FindingKind::kMisplaced,
           .node = op.target,
           .detail = fmt::format("is a kernel of {}, on a stream of {}", device_text(flat_.device(op.target)),
                                 device_text(program_.device(program_.lane(run))))});
    }
  }

  void find_deadlock() {
    if (analysis_.deadlock_search() == nullptr) return;
    const Interleavings& progress = *analysis_.progress_search();
    add({.kind = FindingKind::kDeadlock, .certain = progress.completion() == nullptr && !progress.gave_up()});
  }

  void find_broken_edges(const Demands& demands) {
    unordered_ = analysis_.broken(demands);
    if (unordered_.empty()) return;
    if (flat_.has_silent_nodes()) unordered_ = analysis_.broken(all_pairs_beside(unordered_));
    invariant(!unordered_.empty() && std::ranges::is_sorted(unordered_),
              "broken pairs stay broken among more, and are sorted");
    // The user's own edges first: a root that lost its entry fence is often just their consequence.
    for (const OwedBy owed_by : {OwedBy::kEdge, OwedBy::kEntry, OwedBy::kExit}) {
      for (const auto [before, after] : unordered_) {
        if (owed_by != (before == kEntry ? OwedBy::kEntry : after == kExit ? OwedBy::kExit : OwedBy::kEdge)) continue;
        add({.kind = FindingKind::kUnordered, .before = before, .after = after, .owed_by = owed_by});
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
    return pairs;
  }

  void find_buffer_faults() {
    uses_ = buffer_uses(flat_);
    for (std::vector<BufferUse>& uses : uses_) {
      std::erase_if(uses, [&](const BufferUse& use) { return program_.place(use.node).tick == 0; });
    }
    suspect_.assign(uses_.size(), false);
    find_broken_conflicts();
    if (tracks_visibility(program_.schedule())) find_stale_reads();
  }

  // Sorted. A pair that several buffers share stands once, with the first of them.
  std::vector<BufferPair> broken_among(const BufferPairs& candidates) {
    std::vector<BufferPair> result;
    for (const auto& [route, owed] : candidates) {
      const std::vector<Edge> broken =
          analysis_.broken(owed | std::views::transform(&BufferPair::pair) | std::ranges::to<std::vector>(), route);
      for (const BufferPair& each : owed) {
        if (!std::ranges::binary_search(broken, each.pair)) continue;
        suspect_[each.buffer] = true;
        result.push_back(each);
      }
    }
    std::ranges::sort(result);
    result.erase(std::ranges::unique(result, {}, &BufferPair::pair).begin(), result.end());
    return result;
  }

  // Checks `implying`, and then all the pairs of each buffer that has shown a fault, which `owe` adds if they are owed.
  template <class Owe>
  std::vector<BufferPair> broken_by_buffer(BufferPairs implying, Owe owe) {
    const std::vector<BufferPair> broken = broken_among(implying);
    bool has_listed_more = false;
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      const std::vector<BufferUse>& uses = uses_[buffer];
      if (!suspect_[buffer] || !may_list(uses.size() * uses.size() / 2)) continue;
      has_listed_more = true;
      for (size_t later = 0; later < uses.size(); ++later) {
        for (size_t earlier = 0; earlier < later; ++earlier) owe(uses[earlier], uses[later], buffer, implying);
      }
    }
    return has_listed_more ? broken_among(implying) : broken;
  }

  void find_broken_conflicts() {
    BufferPairs implying;
    std::vector<BufferPair>& plain = implying[Route()];
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      for (const Edge pair : buffer_edges(uses_[buffer])) plain.push_back({pair, buffer});
    }
    const auto owe = [](const BufferUse& earlier, const BufferUse& later, BufferId buffer, BufferPairs& pairs) {
      if (earlier.writes || later.writes) pairs[Route()].push_back({{earlier.node, later.node}, buffer});
    };
    for (const auto [pair, buffer] : broken_by_buffer(std::move(implying), owe)) {
      if (std::ranges::binary_search(unordered_, pair)) continue;
      add({.kind = FindingKind::kUnordered,
           .before = pair.from,
           .after = pair.to,
           .owed_by = OwedBy::kBuffer,
           .buffer = buffer});
    }
  }

  // An alloc or a free leaves nothing to see.
  bool leaves_data(const BufferUse& use) const {
    return use.writes && flat_.kind(use.node) != NodeKind::kAlloc && flat_.kind(use.node) != NodeKind::kFree;
  }

  void owe_visibility(Edge pair, BufferId buffer, BufferPairs& pairs) const {
    if (const Route route = route_between(program_, pair.from, pair.to); !route.empty()) {
      pairs[route].push_back({pair, buffer});
    }
  }

  // Writers are ordered, so a route that carries a device's last write carries its earlier ones too.
  BufferPairs last_writes_and_their_readers() const {
    BufferPairs implying;
    for (BufferId buffer = 0; buffer < uses_.size(); ++buffer) {
      std::map<DeviceId, NodeId> last_writers;
      for (const BufferUse& use : uses_[buffer]) {
        for (const NodeId writer : last_writers | std::views::values) {
          if (use.reads) owe_visibility({writer, use.node}, buffer, implying);
        }
        if (!leaves_data(use)) continue;
        last_writers[cache_of(program_, use.node)] = use.node;
        owe_visibility({use.node, kExit}, buffer, implying);
      }
    }
    return implying;
  }

  bool has_too_many_caches() const {
    std::set<DeviceId> devices;
    for (const BufferUse& use : uses_ | std::views::join) devices.insert(flat_.device(use.node));
    return devices.size() > kMaxCachingDevices;
  }

  void find_stale_reads() {
    if (has_too_many_caches()) {
      return report_.leave_undecided(fmt::format("visibility is judged on at most {} devices", kMaxCachingDevices));
    }
    const auto owe = [&](const BufferUse& writer, const BufferUse& reader, BufferId buffer, BufferPairs& pairs) {
      if (leaves_data(writer) && reader.reads) owe_visibility({writer.node, reader.node}, buffer, pairs);
    };
    const std::vector<BufferPair> unseen = broken_by_buffer(last_writes_and_their_readers(), owe);

    // How far each got: a pair that is not even ordered is reported as that.
    BufferPairs in_order;
    BufferPairs released;
    for (const BufferPair& each : unseen) {
      in_order[Route()].push_back(each);
      const CacheOp first = route_between(program_, each.pair.from, each.pair.to).front();
      if (first.kind == OpKind::kFence) released[{first}].push_back(each);
    }
    const std::vector<BufferPair> unordered = broken_among(in_order);
    const std::vector<BufferPair> unreleased = broken_among(released);

    NodeId last_unreleased = kNoNode;
    for (const BufferPair& each : unseen) {
      const auto [writer, reader] = each.pair;
      // kExit sorts last. The fence that a reader lacks serves it too, so it is not a second finding.
      if (std::ranges::binary_search(unordered, each) || (reader == kExit && writer == last_unreleased)) continue;
      const bool is_released = !std::ranges::binary_search(unreleased, each);
      if (!is_released) last_unreleased = writer;
      add({.kind = FindingKind::kStale,
           .before = writer,
           .after = reader,
           .owed_by = OwedBy::kBuffer,
           .buffer = each.buffer,
           .lacks_only_acquire = is_released});
    }
  }

  const Analysis& analysis_;
  const Program& program_;
  const Graph& flat_;
  FaultLimits limits_;
  Report& report_;
  std::vector<Edge> unordered_;
  std::vector<std::vector<BufferUse>> uses_;
  // By buffer: one of its pairs is broken.
  std::vector<bool> suspect_;
  size_t listed_pairs_ = 0;
  bool cut_short_ = false;
};

}  // namespace

void find_faults(const Analysis& analysis, const Demands& edge_demands, FaultLimits limits, Report& report) {
  FaultFinder(analysis, limits, report).find(edge_demands);
}

}  // namespace fenceline::checking
