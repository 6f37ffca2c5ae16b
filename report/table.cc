#include "report/table.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "report/escape.h"

namespace fenceline {
namespace {

using Row = std::vector<Cell>;

// The header first, all of one length. A heading counts as a number if its column holds one.
std::vector<Row> full_rows(const Table& table) {
  std::vector<Row> rows(1);
  for (const std::string& heading : table.header) rows[0].push_back({heading});
  for (Row row : table.rows) {
    row.resize(table.header.size());
    for (size_t column = 0; column < row.size(); ++column) rows[0][column].is_number |= row[column].is_number;
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

std::string_view class_of(Tone tone) {
  constexpr std::array kClasses = {"plain", "good", "bad", "unsure"};
  return kClasses[static_cast<size_t>(tone)];
}

Cell Cell::number(double value, int decimals, Tone tone) {
  return {.text = fmt::format("{:.{}f}", value, decimals), .tone = tone, .is_number = true};
}

std::string table_text(const Table& table) {
  std::vector<Row> rows = full_rows(table);
  std::vector<size_t> widths(table.header.size());
  for (Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      row[column].text = printable(row[column].text);
      widths[column] = std::max(widths[column], character_count(row[column].text));
    }
  }
  std::string text;
  for (const Row& row : rows) {
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string padding(widths[column] - character_count(row[column].text), ' ');
      text += (rows[0][column].is_number ? padding + row[column].text : row[column].text + padding) + "  ";
    }
    text.erase(text.find_last_not_of(' ') + 1);
    text += '\n';
  }
  return text;
}

std::string table_csv(const Table& table) {
  std::string csv;
  const std::vector<Row> rows = full_rows(table);
  for (const Row& row : rows) {
    for (const Cell& cell : row) {
      if (&cell != row.data()) csv += ',';
      csv += cell.is_number && &row != rows.data() ? cell.text : csv_field(cell.text);
    }
    csv += '\n';
  }
  return csv;
}

std::string table_markdown(const Table& table) {
  std::string markdown;
  const std::vector<Row> rows = full_rows(table);
  for (const Row& row : rows) {
    for (const Cell& cell : row) markdown += "| " + escape_markdown(cell.text) + " ";
    markdown += "|\n";
    if (&row != rows.data()) continue;
    for (const Cell& heading : row) markdown += heading.is_number ? "| ---: " : "| --- ";
    markdown += "|\n";
  }
  return markdown;
}

std::string table_html(const Table& table) {
  std::string html = "<table>\n";
  const std::vector<Row> rows = full_rows(table);
  for (const Row& row : rows) {
    html += "<tr>";
    for (size_t column = 0; column < row.size(); ++column) {
      html +=
          fmt::format(R"(<{0} class="{1}{2}">{3}</{0}>)", &row == rows.data() ? "th" : "td", class_of(row[column].tone),
                      rows[0][column].is_number ? " number" : "", escape_xml(row[column].text));
    }
    html += "</tr>\n";
  }
  return html + "</table>\n";
}

}  // namespace fenceline
