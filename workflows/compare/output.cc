#include "workflows/compare/output.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "formats/json/writer.h"
#include "report/page.h"
#include "workflows/example_text.h"

namespace fenceline {
namespace {

struct Column {
  // In JSON and CSV.
  const char* key;
  const char* heading;
  int decimals;
  double (*value)(const ComparisonRow&);
};

constexpr Column kColumns[] = {
    {"makespan_us", "makespan us", 1, [](const ComparisonRow& row) { return row.stats.makespan_us; }},
    {"lower_bound_us", "bound us", 1, [](const ComparisonRow& row) { return row.stats.lower_bound_us; }},
    {"makespan_over_bound", "ratio", 3,
     [](const ComparisonRow& row) {
       return row.stats.lower_bound_us > 0 ? row.stats.makespan_us / row.stats.lower_bound_us : 1;
     }},
    {"waits", "waits", 0, [](const ComparisonRow& row) -> double { return row.stats.waits + row.stats.awaits; }},
    {"redundant_waits", "redundant", 0, [](const ComparisonRow& row) -> double { return row.stats.redundant_waits; }},
    {"records", "records", 0, [](const ComparisonRow& row) -> double { return row.stats.records; }},
    {"syncs", "syncs", 0, [](const ComparisonRow& row) -> double { return row.stats.syncs; }},
    {"streams", "streams", 0, [](const ComparisonRow& row) -> double { return row.stats.streams; }},
    {"scheduling_us", "scheduling us", 0, [](const ComparisonRow& row) { return row.scheduling_us; }},
};

// A policy that gave no schedule, or one that cannot finish, has no costs: zeros would make it look the best.
bool has_costs(const ComparisonRow& row) {
  return !row.is_native && (row.verdict == Verdict::kOk || row.stats.makespan_us > 0);
}

Cell number_cell(double value, int decimals, bool is_for_programs) {
  return is_for_programs ? Cell{fmt::format("{:.12g}", value), Tone::kPlain, /*is_number=*/true}
                         : Cell::number(value, decimals);
}

Table table_of(std::span<const ComparisonRow> rows, bool is_for_programs) {
  Table table{.header = {"graph", "policy", "verdict"}};
  const bool is_measured =
      std::ranges::any_of(rows, [](const ComparisonRow& row) { return row.measured_us.has_value(); });
  if (is_measured) table.header.emplace_back(is_for_programs ? "measured_us" : "measured us");
  for (const Column& column : kColumns) table.header.emplace_back(is_for_programs ? column.key : column.heading);
  table.header.emplace_back("findings");
  for (const ComparisonRow& row : rows) {
    std::vector<Cell>& cells = table.rows.emplace_back();
    cells = {{row.graph}, {row.policy}, {std::string(to_string(row.verdict)), tone_of(row.verdict)}};
    if (is_measured) cells.push_back(row.measured_us ? number_cell(*row.measured_us, 1, is_for_programs) : Cell());
    for (const Column& column : kColumns) {
      cells.push_back(has_costs(row) ? number_cell(column.value(row), column.decimals, is_for_programs) : Cell());
    }
    cells.push_back({fmt::to_string(fmt::join(row.verdict == Verdict::kFault ? row.symptoms : row.remarks, "; "))});
  }
  return table;
}

}  // namespace

std::string comparison_text(std::span<const ComparisonRow> rows) {
  return table_text(table_of(rows, /*is_for_programs=*/false));
}

std::string comparison_csv(std::span<const ComparisonRow> rows) {
  return table_csv(table_of(rows, /*is_for_programs=*/true));
}

std::string comparison_json(std::span<const ComparisonRow> rows) {
  JsonWriter json;
  json.begin_object().field("verdict", to_string(verdict_of(rows))).key("rows").begin_array();
  for (const ComparisonRow& row : rows) {
    json.begin_object(JsonLayout::kOneLine).field("graph", row.graph).field("policy", row.policy);
    json.field("verdict", to_string(row.verdict)).field("nodes", row.stats.nodes).field("edges", row.stats.edges);
    for (const Column& column : kColumns) {
      json.key(column.key);
      has_costs(row) ? json.value(column.value(row)) : json.null();
    }
    if (row.measured_us) json.field("measured_us", *row.measured_us);
    json.key("findings").list(row.symptoms).key("notes").list(row.remarks).end();
  }
  json.end().end();
  return std::move(json).finish();
}

std::string comparison_html(std::span<const ComparisonRow> rows) {
  Page page{.title = "fenceline compare", .summary = "Shorter bars are better. A red one is a schedule with a fault."};
  const auto same_graph = [](const ComparisonRow& row, const ComparisonRow& next) { return row.graph == next.graph; };
  for (const auto of_graph : rows | std::views::chunk_by(same_graph)) {
    BarPlot makespans{.title = "Makespan (us)", .mark_name = "lower bound"};
    BarPlot waits{.title = "Waits and host syncs", .mark_name = "number needed"};
    for (const ComparisonRow& row : of_graph) {
      if (!has_costs(row)) continue;
      const Tone tone = row.verdict == Verdict::kOk ? Tone::kPlain : tone_of(row.verdict);
      makespans.bars.push_back({row.policy, row.stats.makespan_us, row.stats.lower_bound_us, tone});
      const double all_waits = row.stats.waits + row.stats.awaits + row.stats.syncs;
      waits.bars.push_back({row.policy, all_waits, all_waits - row.stats.redundant_waits, tone});
    }
    page.sections.push_back({.heading = of_graph.front().graph,
                             .plots = {makespans, waits},
                             .table = table_of(of_graph, /*is_for_programs=*/false)});
  }
  return page_html(page);
}

}  // namespace fenceline
