#include "formats/exporters/hip_program.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <ranges>
#include <set>

#include "base/text.h"
#include "formats/drawing/op_index.h"
#include "formats/exporters/hip_program_text.h"
#include "model/owed.h"

namespace fenceline {
namespace {

// A C++ string literal. In a line comment it is safe too, since it cannot end in a backslash.
std::string literal(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char c : printable(text, /*max_characters=*/80)) {
    if (c == '"' || c == '\\' || c == '?') quoted += '\\';
    quoted += c < 0x80 ? std::string(1, static_cast<char>(c)) : fmt::format("\\{:03o}", c);
  }
  return quoted + '"';
}

bool leaves_mark(NodeKind kind) {
  return kind == NodeKind::kKernel || kind == NodeKind::kMemcpy || kind == NodeKind::kMemset || kind == NodeKind::kHost;
}

// The words in `code` that start with "hip". Comments are left out, since they hold the user's names for nodes.
std::set<std::string_view> hip_names_in(std::string_view code) {
  const auto in_one_word = [](unsigned char left, unsigned char right) {
    return (std::isalnum(left) || left == '_') && (std::isalnum(right) || right == '_');
  };
  std::set<std::string_view> names;
  for (const auto part : std::views::split(code, '\n')) {
    const std::string_view line(part);
    for (const auto letters : line.substr(0, line.find("//")) | std::views::chunk_by(in_one_word)) {
      if (const std::string_view word(letters); word.starts_with("hip") && word != "hip") names.insert(word);
    }
  }
  return names;
}

// The other branch of kOpening's #ifndef: a macro for each HIP name in `code`.
std::string cuda_branch(std::string_view code) {
  std::string text = "#else\n#include <cuda.h>\n#include <cuda_runtime_api.h>\n#include <nvrtc.h>\n";
  for (const std::string_view name : hip_names_in(code)) {
    const auto* listed = std::ranges::find(hip_program::kCudaNames, name, &hip_program::CudaName::hip);
    if (listed != std::end(hip_program::kCudaNames)) {
      text += fmt::format("#define {}{} {}\n", name, listed->parameters, listed->cuda);
    } else {
      text += fmt::format("#define {} {}{}\n", name, name.starts_with("hiprtc") ? "nv" : "cuda", name.substr(3));
    }
  }
  return text + "#endif\n";
}

// A program is the fixed text around tables of the graph, and the two functions prepare() and submit().
class Program {
 public:
  Program(const Graph& graph, const HipProgramOptions& options)
      : flat_(graph.flat()), options_(options), kinds_(flat_.size()) {
    for (NodeId node = 0; node < flat_.size(); ++node) {
      kinds_[node] = flat_.silent(node) ? NodeKind::kEmpty : flat_.kind(node);
      if (flat_.device(node) != 0) simplify("Every node runs on device 0 here, though the graph names other devices.");
    }
  }

  // What stands for the node in the program.
  NodeKind& kind(NodeId node) { return kinds_[node]; }
  void simplify(std::string_view remark) { remarks_.insert(remark); }

  template <class... Args>
  void line(fmt::format_string<Args...> format, Args&&... args) {
    body_ += fmt::format(format, std::forward<Args>(args)...) + "\n";
  }

  void call(const std::string& helper, std::string_view arguments, std::string_view remark,
            std::string_view indent = "  ") {
    use(helper);
    line("{}{}({});  // {}", indent, helper, arguments, remark);
  }
  void use(const std::string& helper) { helpers_.insert(helper); }

  std::string text(std::string_view subject, std::string_view globals, bool has_launch_stream) const {
    std::string text = fmt::format("// Checks the order in which HIP runs {}. Written by fenceline.\n", subject);
    for (const auto part : std::views::split(trimmed(options_.about), '\n')) {
      const std::string remark = printable(std::string_view(part));
      const bool would_join_lines = trimmed(remark).ends_with('\\') || trimmed(remark).ends_with("?\?/");
      text += "// " + remark + (would_join_lines ? ".\n" : "\n");
    }
    for (const std::string_view remark : remarks_) text += fmt::format("// {}\n", remark);
    std::string code = std::string(hip_program::kSupport).append(globals);
    for (const auto& [name, helper] : hip_program::kHelpers) {
      if (helpers_.contains(std::string(name))) code += helper;
    }
    code.append(body_).append(hip_program::kMain);
    text += hip_program::kOpening;
    if (helpers_.contains("run_any_order")) text += hip_program::kAnyOrderLaunch;
    return text + cuda_branch(code) + "\nnamespace {\n" + tables(has_launch_stream) + code;
  }

 private:
  static std::string number(NodeId node) {
    return node == kEntry ? "kEntry" : node == kExit ? "kExit" : std::to_string(node);
  }

  std::vector<NodeId> slow_nodes(bool has_launch_stream) const {
    std::vector<NodeId> slow;
    if (has_launch_stream) slow.push_back(kEntry);
    for (NodeId node = 0; node < flat_.size(); ++node) {
      if (kinds_[node] == NodeKind::kKernel || kinds_[node] == NodeKind::kHost) slow.push_back(node);
    }
    if (options_.slow_node && std::ranges::contains(slow, *options_.slow_node)) return {*options_.slow_node};
    // With nothing to slow down there is still one round.
    return slow.empty() ? std::vector{kEntry} : slow;
  }

  static std::string wrapped(const std::vector<std::string>& items) {
    constexpr size_t kItemsPerLine = 8;
    std::string text;
    for (size_t index = 0; index < items.size(); ++index) {
      text += (index % kItemsPerLine == 0 ? "\n    " : " ") + items[index] + ",";
    }
    return text;
  }

  std::string tables(bool has_launch_stream) const {
    std::string text = fmt::format(R"(
// @entry and @exit are kernels on the launch stream, before and after the launch.
constexpr unsigned kEntry = {}, kExit = kEntry + 1, kCount = kEntry + 2;
constexpr unsigned kLaunches = {};

const struct {{
  const char* name;
  bool marks;
}} kNodes[kCount] = {{
)",
                                   flat_.size(), options_.launches);
    for (NodeId node = 0; node < flat_.size(); ++node) {
      text += fmt::format("    {{{}, {}}},  // {}\n", literal(flat_.name(node)), leaves_mark(kinds_[node]), node);
    }
    const Graph owed = with_buffer_edges(flat_);
    std::vector<std::string> pairs;
    const auto add = [&](NodeId before, NodeId after) {
      pairs.push_back(fmt::format("{{{}, {}}}", number(before), number(after)));
    };
    for (const NodeId node : owed.topological_order()) {
      if (has_launch_stream && owed.predecessors(node).empty()) add(kEntry, node);
      for (const NodeId successor : owed.successors(node)) add(node, successor);
      if (has_launch_stream && owed.successors(node).empty()) add(node, kExit);
    }
    std::vector<std::string> slow;
    for (const NodeId node : slow_nodes(has_launch_stream)) slow.push_back(number(node));
    return text + fmt::format(R"(    {{"@entry", true}},
    {{"@exit", true}},
}};

// The order that is owed, sorted so that one pass follows every chain.
struct Pair {{
  unsigned before, after;
}};
const std::vector<Pair> kOwed = {{{}
}};

// The slow node of each round.
const std::vector<unsigned> kSlow = {{{}
}};
)",
                              wrapped(pairs), wrapped(slow));
  }

  const Graph& flat_;
  const HipProgramOptions& options_;
  std::vector<NodeKind> kinds_;
  std::set<std::string_view> remarks_;
  std::set<std::string> helpers_;
  std::string body_;
};

class NativeGraphWriter {
 public:
  NativeGraphWriter(const Graph& graph, const HipProgramOptions& options)
      : graph_(graph), flat_(graph.flat()), program_(graph, options) {}

  std::string write() && {
    write_graph(graph_, /*base=*/0);
    program_.line("\nvoid prepare(hipStream_t first_stream) {{\n  launch_stream = first_stream;");
    program_.line("  CHECK(hipGraphInstantiateWithFlags(&executable, build_graph_0(), {}));",
                  has_alloc_ ? "hipGraphInstantiateFlagAutoFreeOnLaunch" : "0");
    for (const NodeId node : to_disable_)
      program_.line("  CHECK(hipGraphNodeSetEnabled(executable, nodes[{}], 0));", node);
    program_.line(R"(}}

void submit() {{
  run_kernel(launch_stream, kEntry);
  for (unsigned launch = 0; launch < kLaunches; ++launch) CHECK(hipGraphLaunch(executable, launch_stream));
  run_kernel(launch_stream, kExit);
}})");
    return program_.text("a graph",
                         "\nhipStream_t launch_stream;\nhipGraphExec_t executable;\nhipGraphNode_t nodes[kCount];\n",
                         /*has_launch_stream=*/true);
  }

 private:
  // Recurses on nesting, which the builder bounds.
  void write_graph(const Graph& graph, NodeId base) {
    for (NodeId node = 0; node < graph.size(); ++node) {
      if (graph.kind(node) == NodeKind::kChild && flat_.enabled(base + node)) {
        write_graph(graph.child(node), base + graph.inner_base(node));
      }
    }
    program_.line("\nhipGraph_t build_graph_{}() {{\n  hipGraph_t graph;\n  CHECK(hipGraphCreate(&graph, 0));", base);
    for (NodeId node = 0; node < graph.size(); ++node) write_node(graph, node, base);
    // HIP refuses an edge that it has already.
    std::set<Edge> added;
    for (const Edge edge : graph.edges()) {
      if (!added.insert(edge).second) continue;
      program_.call("add_edge", fmt::format("graph, {}, {}", base + edge.from, base + edge.to),
                    literal(graph.name(edge.from)) + " -> " + literal(graph.name(edge.to)));
    }
    program_.line("  return graph;\n}}");
  }

  // HIP can disable only kernels, copies and memsets, and can allocate and free, only in the outermost graph.
  void write_node(const Graph& graph, NodeId local, NodeId base) {
    const NodeId node = base + local;
    NodeKind kind = graph.kind(local);
    std::string arguments = fmt::format("graph, {}", node);
    if (!flat_.enabled(node) && base == 0 && leaves_mark(kind) && kind != NodeKind::kHost) {
      to_disable_.push_back(node);
    } else if (!flat_.enabled(node)) {
      kind = NodeKind::kEmpty;
    } else if (kind == NodeKind::kChild) {
      arguments += fmt::format(", build_graph_{}()", base + graph.inner_base(local));
    } else if (kind == NodeKind::kAlloc || kind == NodeKind::kFree) {
      const BufferId buffer = flat_.accesses(node).empty() ? flat_.buffer_count() : flat_.accesses(node)[0].buffer;
      if (base == 0 && kind == NodeKind::kAlloc) {
        live_blocks_[buffer] = node;
        has_alloc_ = true;
      } else if (base == 0 && live_blocks_.contains(buffer)) {
        arguments += fmt::format(", {}", live_blocks_.extract(buffer).mapped());
      } else {
        kind = NodeKind::kEmpty;
        program_.simplify("An alloc or free that HIP does not allow where it stands is an empty node here.");
      }
    }
    program_.call(fmt::format("add_{}", to_string(kind)), arguments, literal(flat_.name(node)));
  }

  const Graph& graph_;
  const Graph& flat_;
  Program program_;
  std::vector<NodeId> to_disable_;
  std::map<BufferId, NodeId> live_blocks_;
  bool has_alloc_ = false;
};

class StreamsWriter {
 public:
  StreamsWriter(const Schedule& schedule, const HipProgramOptions& options)
      : schedule_(schedule), index_(schedule), program_(schedule.graph, options) {
    for (NodeId node = 0; node < schedule.graph.flat().size(); ++node) {
      NodeKind& kind = program_.kind(node);
      if (kind == NodeKind::kEmpty || leaves_mark(kind)) continue;
      kind = NodeKind::kKernel;
      program_.simplify("Event, alloc and free nodes are kernels here, so that they can be seen to run.");
    }
    if (!schedule.queues.empty())
      program_.simplify("HIP cannot choose a stream's hardware queue: try GPU_MAX_HW_QUEUES=1.");
    if (schedule.release != Scope::kSystem || schedule.acquire != Scope::kSystem)
      program_.simplify("It checks order only, not the visibility of writes.");
  }

  std::string write() && {
    write_prepare();
    write_submit();
    std::string globals = "\n";
    for (const StreamId stream : index_.streams()) globals += fmt::format("hipStream_t stream_{};\n", stream);
    // One more event than the schedule has, for its fences.
    globals += fmt::format("hipEvent_t events[{}];\n", schedule_.event_count() + 1);
    if (schedule_.signal_count() > 0) globals += fmt::format("void* signals[{}];\n", schedule_.signal_count());
    return program_.text("a schedule of streams and events", globals, schedule_.launch_stream.has_value());
  }

 private:
  void write_prepare() {
    program_.line("\nvoid prepare([[maybe_unused]] hipStream_t first_stream) {{");
    for (const StreamId stream : index_.streams()) {
      program_.line("  stream_{} = {};", stream, stream == index_.streams()[0] ? "first_stream" : "new_stream()");
    }
    program_.line("  for (hipEvent_t& event : events) event = new_event();");
    if (schedule_.signal_count() > 0) {
      program_.use("new_signal");
      program_.line("  for (void*& signal : signals) signal = new_signal();");
    }
    program_.line("}}");
  }

  void write_submit() {
    program_.line("\nvoid submit() {{");
    if (schedule_.signal_count() > 0) {
      program_.line("  for (void* signal : signals) CHECK(hipStreamWriteValue32(stream_{}, signal, 0, 0));",
                    index_.streams()[0]);
      program_.line("  CHECK(hipDeviceSynchronize());");
    }
    if (schedule_.launch_stream) program_.line("  run_kernel(stream_{}, kEntry);", *schedule_.launch_stream);
    program_.line("  for (unsigned launch = 0; launch < kLaunches; ++launch) {{");
    for (const Op& op : schedule_.ops) write_op(op);
    program_.line("  }}");
    if (schedule_.launch_stream) program_.line("  run_kernel(stream_{}, kExit);", *schedule_.launch_stream);
    program_.line("}}");
  }

  void write_op(const Op& op) {
    const auto check = [&](std::string_view function, const std::string& arguments) {
      program_.line("    CHECK({}({}));  // {}", function, arguments, literal(op_text(schedule_, op)));
    };
    const std::string stream = fmt::format("stream_{}", op.stream);
    switch (op.kind) {
      case OpKind::kRun: {
        const NodeKind kind = program_.kind(op.target);
        if (kind == NodeKind::kEmpty) return;
        const bool overlaps = op.any_order && kind == NodeKind::kKernel;
        if (overlaps) program_.simplify("On CUDA an any-order launch is an ordinary one, so it overtakes nothing.");
        if (op.any_order && !overlaps) program_.simplify("HIP has any-order launches for kernels only.");
        return program_.call(fmt::format("run_{}", overlaps ? "any_order" : to_string(kind)),
                             fmt::format("{}, {}", stream, op.target), literal(target_name(schedule_, op)), "    ");
      }
      case OpKind::kRecord:
        return check("hipEventRecord", fmt::format("events[{}], {}", op.target, stream));
      case OpKind::kWait:
        return check("hipStreamWaitEvent", fmt::format("{}, events[{}], 0", stream, op.target));
      case OpKind::kSet:
      case OpKind::kReset:
        return check("hipStreamWriteValue32",
                     fmt::format("{}, signals[{}], {:d}, 0", stream, op.target, op.kind == OpKind::kSet));
      case OpKind::kAwait:
        return check("hipStreamWaitValue32",
                     fmt::format("{}, signals[{}], 1, hipStreamWaitValueEq, ~0U", stream, op.target));
      case OpKind::kFence:
        return check("hipEventRecord", fmt::format("events[{}], {}", fence_event_, stream));
      case OpKind::kAcquire:
        return;
      case OpKind::kSync:
        return check("hipStreamSynchronize", stream);
    }
  }

  const Schedule& schedule_;
  OpIndex index_;
  Program program_;
  EventId fence_event_ = schedule_.event_count();
};

}  // namespace

std::string to_hip(const Graph& graph, const HipProgramOptions& options) {
  return NativeGraphWriter(graph, options).write();
}
std::string to_hip(const Schedule& schedule, const HipProgramOptions& options) {
  return StreamsWriter(schedule, options).write();
}

}  // namespace fenceline
