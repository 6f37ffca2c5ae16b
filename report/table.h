// One table, written as aligned text, CSV, Markdown or HTML. Cells hold plain text, which each writer escapes.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace fenceline {

// A colour, where the medium has them.
enum class Tone : uint8_t { kPlain, kGood, kBad, kUnsure };
// The CSS class that html_page() gives that colour.
std::string_view class_of(Tone tone);

struct Cell {
  std::string text;
  Tone tone = Tone::kPlain;
  // Aligned to the right, and never taken for a formula.
  bool is_number = false;

  static Cell number(double value, int decimals = 0, Tone tone = Tone::kPlain);
};

struct Table {
  std::vector<std::string> header;
  // A short row is padded with empty cells.
  std::vector<std::vector<Cell>> rows;
};

std::string table_text(const Table& table);
std::string table_csv(const Table& table);
std::string table_markdown(const Table& table);
// A <table> element.
std::string table_html(const Table& table);

}  // namespace fenceline
