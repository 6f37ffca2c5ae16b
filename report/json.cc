#include "report/json.h"

#include <cmath>

#include "report/explanation.h"

namespace fenceline {
namespace {

// Sums of costs carry the noise of binary fractions, as in 9.200000000000001.
double rounded(double value) { return value < 1e9 ? std::round(value * 1e6) / 1e6 : value; }

class FindingWriter {
 public:
  FindingWriter(JsonWriter& json, const Names& names) : json_(json), names_(names) {}

  void write_all(std::span<const Finding> findings) {
    json_.begin_array();
    for (const Finding& finding : findings) write(finding);
    json_.end();
  }

  // As in a schedule file, with its position there. `action` replaces "run".
  void write_op(OpId id, std::string_view action = "run") {
    const Op op = names_.op(id);
    json_.begin_object(JsonLayout::kOneLine);
    if (id < kEntry) json_.field("op", names_.position(id));
    if (const int launch = names_.launch_of_op(id); launch != 0) json_.field("launch", launch);
    json_.field("stream", op.stream).key(op.kind == OpKind::kRun ? action : to_string(op.kind));
    if (op.kind == OpKind::kSync) {
      json_.value(op.stream);
    } else {
      json_.value(names_.target(id));
    }
    json_.end();
  }

 private:
  void write(const Finding& finding) {
    json_.begin_object().field("kind", to_string(finding.kind));
    if (cause_of(finding) != finding.kind) json_.field("cause", to_string(cause_of(finding)));
    write_node("before", finding.before);
    write_node("after", finding.after);
    write_node("node", finding.node);
    if (finding.buffer) json_.field("buffer", names_.schedule().graph.flat().buffer_name(*finding.buffer));
    if (cause_of(finding) == FindingKind::kDeadlock) json_.field("certain", finding.certain);
    json_.field("message", headline(names_, finding));
    if (finding.lacks_only_acquire) json_.field("lacks_only_acquire", true);
    if (!finding.detail.empty()) json_.field("detail", finding.detail);
    constexpr std::array kOwedByNames = {"", "edge", "buffer", "entry", "exit"};
    if (finding.owed_by != OwedBy::kNone) json_.field("owed_by", kOwedByNames[static_cast<size_t>(finding.owed_by)]);
    if (!finding.edges.empty()) write_edges(finding.edges);
    if (!finding.witness.empty()) write_witness(finding.witness);
    if (!finding.blocked.empty()) write_blocked(finding.blocked);
    if (finding.misbound_wait) write_misbound_wait(finding);
    if (finding.repair) write_repair(*finding.repair);
    json_.end();
  }

  void write_node(const std::string& key, NodeId node) {
    if (node == kNoNode) return;
    json_.field(key, names_.id(node));
    if (const int launch = names_.launch_of_node(node); launch != 0) json_.field(key + "_launch", launch);
    const std::vector<NodeId> holders = names_.holders(node);
    if (holders.empty()) return;
    json_.key(key + "_in").begin_array(JsonLayout::kOneLine);
    for (const NodeId holder : holders) json_.value(names_.id(holder));
    json_.end();
  }

  void write_edges(std::span<const Edge> edges) {
    json_.key("edges").begin_array(JsonLayout::kOneLine);
    for (const Edge edge : edges) {
      if (!names_.joins_launches(edge)) json_.list(std::array{names_.id(edge.from), names_.id(edge.to)});
    }
    json_.end();
  }

  void write_witness(std::span<const Step> steps) {
    json_.key("witness").begin_array();
    for (const Step step : steps) write_op(step.op, step.finishes ? "finish" : "start");
    json_.end();
  }

  void write_blocked(std::span<const Blocked> chain) {
    json_.key("blocked").begin_array();
    for (const auto [op, behind] : chain) {
      json_.begin_object(JsonLayout::kOneLine).key("stuck");
      write_op(op);
      json_.key("behind");
      if (behind == kNoOp) {
        json_.null();
      } else {
        write_op(behind);
      }
      json_.end();
    }
    json_.end();
  }

  void write_misbound_wait(const Finding& finding) {
    const auto [wait, meant, bound] = *finding.misbound_wait;
    json_.key("misbound_wait").begin_object().key("wait");
    write_op(wait);
    json_.key("meant");
    write_op(meant);
    if (bound != kNoOp) {
      json_.key("bound");
      write_op(bound);
    }
    json_.field("message", cause_text(names_, finding)).end();
  }

  void write_repair(const Repair& repair) {
    constexpr std::array kKinds = {"wait", "wait_and_submit", "fence", "acquire", "fence_and_acquire"};
    json_.key("repair").begin_object().field("kind", kKinds[static_cast<size_t>(repair.kind)]);
    if (repair.adds_fence() || repair.adds_acquire()) json_.field("scope", to_string(repair.scope));
    if (repair.kind != Repair::Kind::kAcquire) {
      json_.key("after");
      write_op(repair.after);
    }
    if (repair.kind != Repair::Kind::kFence) {
      json_.key("before");
      write_op(repair.before);
    }
    json_.field("message", repair_text(names_, repair)).end();
  }

  JsonWriter& json_;
  const Names& names_;
};

}  // namespace

void write_findings(JsonWriter& json, const Report& report) {
  const Names names(report);
  FindingWriter(json, names).write_all(report.findings);
}

void write_stats(JsonWriter& json, const Stats& stats) {
  json.begin_object().field("nodes", stats.nodes).field("edges", stats.edges).field("streams", stats.streams);
  json.field("waits", stats.waits).field("redundant_waits", stats.redundant_waits).field("awaits", stats.awaits);
  json.field("records", stats.records).field("syncs", stats.syncs);
  if (stats.measured_us) json.field("measured_us", rounded(*stats.measured_us));
  json.field("cross_stream_edges", stats.cross_stream_edges).field("packets", stats.packets);
  json.field("makespan_us", rounded(stats.makespan_us)).field("critical_path_us", rounded(stats.critical_path_us));
  json.field("lower_bound_us", rounded(stats.lower_bound_us)).field("stream_use", rounded(stats.stream_use)).end();
}

std::string report_json(const Report& report) {
  JsonWriter json;
  const Names names(report);
  FindingWriter writer(json, names);
  json.begin_object().field("verdict", to_string(report.verdict)).key("findings");
  writer.write_all(report.findings);
  write_stats(json.key("stats"), report.stats);
  json.key("redundant_waits").begin_array();
  for (const OpId wait : report.redundant_waits) writer.write_op(wait);
  json.end().key("early_waits").begin_array();
  for (const OpId wait : report.early_waits) writer.write_op(wait);
  json.end().key("notes").list(report.remarks());
  return std::move(json.end()).finish();
}

}  // namespace fenceline
