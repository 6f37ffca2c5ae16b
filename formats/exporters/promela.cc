#include "formats/exporters/promela.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "formats/drawing/op_index.h"
#include "formats/limits.h"
#include "model/owed.h"

namespace fenceline {
namespace {

constexpr std::string_view kPreamble = R"(/* A GPU schedule, written by fenceline. To check it under every interleaving:
 *
 *     spin -run -m100000 -DVECTORSZ=65536 FILE       "errors: 0" means that it is correct
 *     spin -t -p FILE                                replays a fault
 *
 * The assertion that fails tells the fault: finished[] for an unordered pair, published[] for a stale read,
 * streams_left for a deadlock, runs[] for a node that is missing or repeated, and placed for a kernel on another
 * device's stream. Whether the graph uses a buffer outside its lifetime does not depend on the schedule, and is not in
 * this model.
 */
)";

// Spin runs the C preprocessor first, so a comment keeps only what can neither close it nor join lines.
std::string comment(std::string_view text) {
  std::string safe(text.substr(0, 80));
  std::ranges::replace_if(
      safe,
      [](unsigned char c) { return c > 'z' || (std::isalnum(c) == 0 && !std::string_view(" @/.:,()[]-").contains(c)); },
      '_');
  return "/* " + safe + " */";
}

void require_at_most(size_t count, size_t limit, std::string_view what) {
  if (count > limit) throw InputError(fmt::format("too large for Spin: over the limit of {} {}", limit, what));
}

class PromelaWriter {
 public:
  explicit PromelaWriter(const Schedule& schedule)
      : schedule_(schedule), flat_(schedule.graph.flat()), index_(schedule), lanes_(index_.streams().size()) {
    require_at_most(lanes_.size(), kMaxPromelaStreams, "streams");
    require_at_most(std::max<size_t>(schedule.ops.size(), flat_.size()), kMaxPromelaOps, "ops or nodes");
    if (schedule.launch_stream) add(Op::run(*schedule.launch_stream, kEntry), kNoOp);
    for (OpId id = 0; id < schedule.ops.size(); ++id) add(schedule.ops[id], id);
    if (schedule.launch_stream) add(Op::run(*schedule.launch_stream, kExit), kNoOp);
    link_queues();
    place_streams();
    list_edge_pairs();
    list_buffer_pairs();
  }

  std::string write() && {
    text_ = kPreamble;
    const size_t size = std::max<size_t>(moves_.size(), 1);
    line("bool finished[{}];", size);
    if (has_overlap_) line("bool started[{}];", size);
    if (!transfers_.empty()) line("byte published[{}];", transfers_.size());
    if (misplaced_ != kNoNode) line("bool placed = false;");
    if (schedule_.signal_count() > 0) line("bool signal[{}];", schedule_.signal_count());
    if (flat_.size() > 0) line("byte runs[{}];", flat_.size());
    if (!schedule_.queues.empty()) line("bool queues_bind;");
    line("byte streams_left = {};", lanes_.size());
    for (size_t lane = 0; lane < lanes_.size(); ++lane) write_stream(lane);
    if (has_overlap_) write_overlapping_runs();
    write_init();
    return std::move(text_);
  }

 private:
  // The ops, between the runs of kEntry and kExit. The model's arrays are indexed by position in this list.
  using Index = uint32_t;
  struct Move {
    Op op;
    OpId id;
    // It may still be running when its stream goes on.
    bool overlaps = false;
    std::vector<std::string> guards;
    std::set<Index> owed;
    // Positions in `transfers_`.
    std::set<uint32_t> owed_published;
  };

  // The way of one run's write to one device, or to the host. published[] counts how many of its stages are done.
  struct Transfer {
    struct Stage {
      OpKind kind;
      DeviceId device;
    };
    Index writer;
    Scope scope;
    std::vector<Stage> stages;
  };

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    text_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  static std::string finished(Index index) { return fmt::format("finished[{}]", index); }
  Index index_of(OpId op) const { return op + (schedule_.launch_stream ? 1 : 0); }
  std::string describe(Index index) const { return op_text(schedule_, moves_[index].op); }

  void add(Op op, OpId id) {
    const Index index = moves_.size();
    std::vector<Index>& lane = lanes_[index_.lane(op.stream)];
    Move move{.op = op, .id = id, .overlaps = op.any_order};
    if (op.any_order && !lane.empty() && moves_[lane.back()].op.kind == OpKind::kRun)
      moves_[lane.back()].overlaps = true;
    for (auto earlier = lane.rbegin(); !op.any_order && earlier != lane.rend() && moves_[*earlier].overlaps;
         ++earlier) {
      move.guards.push_back(finished(*earlier));
      if (!moves_[*earlier].op.any_order) break;
    }
    if (latest_sync_ != kNoOp) move.guards.push_back(finished(latest_sync_));
    if (op.kind == OpKind::kWait && index_.producer(id) != kNoOp) {
      move.guards.push_back(finished(index_of(index_.producer(id))));
    }
    if (op.kind == OpKind::kAwait) move.guards.push_back(fmt::format("signal[{}]", op.target));
    if (op.kind == OpKind::kSync) latest_sync_ = index;
    has_overlap_ |= op.any_order;
    lane.push_back(index);
    moves_.push_back(std::move(move));
  }

  void link_queues() {
    std::map<StreamId, StreamId> joined;
    const auto queue_of = [&](StreamId stream) {
      while (joined.contains(stream)) stream = joined[stream];
      return stream;
    };
    require_at_most(schedule_.queues.size(), kMaxPromelaStreams, "shared queues");
    for (const auto [stream, host_stream] : schedule_.queues) {
      if (const StreamId from = queue_of(stream), to = queue_of(host_stream); from != to) joined[from] = to;
    }
    std::map<StreamId, Index> latest;
    for (Index index = 0; index < moves_.size(); ++index) {
      Move& move = moves_[index];
      if (move.id == kNoOp || move.op.kind == OpKind::kSync) continue;
      const Index ahead = std::exchange(latest.try_emplace(queue_of(move.op.stream), index).first->second, index);
      if (moves_[ahead].op.stream == move.op.stream) continue;
      move.guards.push_back(fmt::format("(!queues_bind || {}[{}])", move.op.any_order ? "started" : "finished", ahead));
    }
  }

  // kNoOp for a node that has no run.
  Index run_of(NodeId node) const {
    if (node >= kEntry) return !schedule_.launch_stream ? kNoOp : node == kEntry ? 0 : moves_.size() - 1;
    return index_.run_of(node) == kNoOp ? kNoOp : index_of(index_.run_of(node));
  }

  void owe(NodeId before, NodeId after) {
    if (run_of(before) == kNoOp || run_of(after) == kNoOp) return;
    moves_[run_of(after)].owed.insert(run_of(before));
    require_at_most(++pairs_, kMaxPromelaPairs, "owed pairs");
  }

  void place_streams() {
    devices_ = schedule_.stream_devices;
    for (const bool kernels : {true, false}) {
      for (const Op& op : schedule_.ops) {
        if (op.kind != OpKind::kRun || flat_.silent(op.target) || flat_.kind(op.target) == NodeKind::kHost) continue;
        if ((flat_.kind(op.target) == NodeKind::kKernel) != kernels) continue;
        const DeviceId device = devices_.try_emplace(op.stream, flat_.device(op.target)).first->second;
        if (kernels && device != flat_.device(op.target)) misplaced_ = op.target;
      }
    }
    for (const StreamId stream : index_.streams()) devices_.try_emplace(stream, 0);
  }

  // The GPU through whose caches a node that has a run reads and writes, or else kHostThread.
  DeviceId cache_of(NodeId node) const {
    if (node == kExit || flat_.kind(node) == NodeKind::kHost) return kHostThread;
    const bool is_cached = flat_.kind(node) == NodeKind::kKernel || is_gpu(devices_.at(moves_[run_of(node)].op.stream));
    return is_cached ? flat_.device(node) : kHostThread;
  }

  void owe_visibility(NodeId writer, NodeId reader) {
    if (run_of(writer) == kNoOp || run_of(reader) == kNoOp) return;
    const DeviceId from = cache_of(writer);
    const DeviceId to = cache_of(reader);
    Transfer transfer{run_of(writer), from == to ? Scope::kDevice : Scope::kSystem};
    if (is_gpu(from) && schedule_.release < transfer.scope) transfer.stages.push_back({OpKind::kFence, from});
    if (is_gpu(to) && schedule_.acquire < transfer.scope) transfer.stages.push_back({OpKind::kAcquire, to});
    if (transfer.stages.empty()) return;
    const auto [entry, is_new] = transfer_ids_.try_emplace({writer, to}, transfers_.size());
    if (is_new) transfers_.push_back(std::move(transfer));
    moves_[run_of(reader)].owed_published.insert(entry->second);
    require_at_most(++pairs_, kMaxPromelaPairs, "owed pairs");
    require_at_most(transfers_.size(), kMaxPromelaOps, "writes to make visible");
  }

  void list_edge_pairs() {
    // For each node, the nearest working nodes before it.
    std::vector<std::set<NodeId>> sources(flat_.size());
    std::vector<bool> is_followed(flat_.size());
    for (const NodeId node : flat_.topological_order()) {
      for (const NodeId earlier : flat_.predecessors(node)) {
        if (!flat_.silent(earlier)) {
          sources[node].insert(earlier);
          continue;
        }
        sources[node].insert(sources[earlier].begin(), sources[earlier].end());
        require_at_most(pairs_ += sources[earlier].size(), kMaxPromelaPairs, "owed pairs");
      }
      if (flat_.silent(node)) continue;
      if (sources[node].empty()) owe(kEntry, node);
      for (const NodeId source : sources[node]) {
        owe(source, node);
        is_followed[source] = true;
      }
    }
    for (NodeId node = 0; node < flat_.size(); ++node) {
      if (!flat_.silent(node) && !is_followed[node]) owe(node, kExit);
    }
  }

  void list_buffer_pairs() {
    for (const std::vector<BufferUse>& uses : buffer_uses(flat_)) {
      for (size_t first = 0; first < uses.size(); ++first) {
        const BufferUse& early = uses[first];
        const NodeKind kind = flat_.kind(early.node);
        const bool leaves_data = early.writes && kind != NodeKind::kAlloc && kind != NodeKind::kFree;
        if (leaves_data) owe_visibility(early.node, kExit);
        for (const BufferUse& late : std::span(uses).subspan(first + 1)) {
          if (early.writes || late.writes) owe(early.node, late.node);
          if (leaves_data && late.reads) owe_visibility(early.node, late.node);
        }
      }
    }
  }

  void write_cache_effects(const Op& op) {
    for (const auto& [id, transfer] : std::views::enumerate(transfers_)) {
      for (const auto& [done, stage] : std::views::enumerate(transfer.stages)) {
        if (op.kind != stage.kind || op.scope() < transfer.scope || devices_.at(op.stream) != stage.device) continue;
        line("    published[{0}] = (finished[{1}] && published[{0}] == {2} -> {3} : published[{0}]);", id,
             transfer.writer, done, done + 1);
      }
    }
  }

  void write_effects(Index index) {
    const Move& move = moves_[index];
    const Op& op = move.op;
    for (const Index run : move.owed) line("    assert(finished[{}]);  {}", run, comment(describe(run)));
    for (const uint32_t id : move.owed_published) {
      const auto& [writer, scope, stages] = transfers_[id];
      line("    assert(!finished[{}] || published[{}] == {});  {}", writer, id, stages.size(),
           comment(describe(writer)));
    }
    if (op.kind == OpKind::kRun && op.target < kEntry) line("    runs[{0}] = (runs[{0}] == 0 -> 1 : 2);", op.target);
    if (op.kind == OpKind::kSet || op.kind == OpKind::kReset)
      line("    signal[{}] = {};", op.target, op.kind == OpKind::kSet);
    if (op.has_scope()) write_cache_effects(op);
    if (has_overlap_) line("    started[{}] = true;", index);
    if (op.kind != OpKind::kRun) line("    finished[{}] = true;", index);
  }

  void write_stream(size_t lane) {
    line("\nproctype stream_{}() {{", index_.streams()[lane]);
    for (const Index index : lanes_[lane]) {
      const Move& move = moves_[index];
      const std::string position = move.id == kNoOp ? "" : fmt::format("ops[{}]: ", index_.position(move.id));
      // The label leaves it to `init` to say whether being stuck here is a fault.
      if (!move.guards.empty()) line("end_{}:", index);
      line("  atomic {{  {}", comment(position + describe(index)));
      line("    {};", move.guards.empty() ? "true" : fmt::to_string(fmt::join(move.guards, " && ")));
      write_effects(index);
      line("  }}");
      if (move.op.kind == OpKind::kRun && !move.overlaps) line("  finished[{}] = true;", index);
    }
    line("  streams_left--;\n}}");
  }

  void write_overlapping_runs() {
    line("\n/* Around an any-order run, runs finish in any order. */\nproctype overlapping_runs() {{\nend:\n  do");
    for (Index index = 0; index < moves_.size(); ++index) {
      if (moves_[index].overlaps) line("  :: atomic {{ started[{0}] && !finished[{0}]; finished[{0}] = true }}", index);
    }
    line("  od\n}}");
  }

  void write_init() {
    const bool has_queues = !schedule_.queues.empty();
    line("\ninit {{\n  atomic {{\n    true;");
    if (has_queues) {
      line("    /* Shared hardware queues can cause a deadlock, but never prove order or progress. */");
      line("    if\n    :: queues_bind = true\n    :: queues_bind = false\n    fi;");
    }
    for (const StreamId stream : index_.streams()) line("    run stream_{}();", stream);
    if (has_overlap_) line("    run overlapping_runs();");
    line("  }}\n  atomic {{\n    timeout;\n    assert(streams_left == 0);");
    if (misplaced_ != kNoNode) line("    assert(placed);  {}", comment(flat_.name(misplaced_)));
    for (NodeId node = 0; node < flat_.size(); ++node) {
      if (!flat_.silent(node))
        line("    assert(streams_left > 0 || runs[{}] == 1);  {}", node, comment(flat_.name(node)));
    }
    line("  }}\n}}");
  }

  const Schedule& schedule_;
  const Graph& flat_;
  OpIndex index_;
  std::vector<Move> moves_;
  std::vector<std::vector<Index>> lanes_;
  std::map<StreamId, DeviceId> devices_;
  NodeId misplaced_ = kNoNode;
  std::vector<Transfer> transfers_;
  std::map<std::pair<NodeId, DeviceId>, uint32_t> transfer_ids_;
  Index latest_sync_ = kNoOp;
  bool has_overlap_ = false;
  size_t pairs_ = 0;
  std::string text_;
};

}  // namespace

std::string to_promela(const Schedule& schedule) { return PromelaWriter(schedule).write(); }

}  // namespace fenceline
