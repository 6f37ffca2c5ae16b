// HTML pages that need nothing else: no script, and no file or address beside them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/table.h"

namespace fenceline {

struct Bar {
  std::string label;
  double value = 0;
  // A line across the bar, such as the lower bound or the baseline's value.
  std::optional<double> mark;
  Tone tone = Tone::kPlain;
};

struct BarPlot {
  // With the unit, as in "Makespan (us)".
  std::string title;
  std::vector<Bar> bars;
  // What the marks are, as in "lower bound".
  std::string mark_name;
};

// Shown in this order, and each only if it is not empty.
struct Section {
  std::string heading;
  std::string text;
  std::vector<BarPlot> plots;
  Table table;
  // Keeps its line breaks and spaces.
  std::string listing;
};

// A page of tables and plots. All its strings are plain text.
struct Page {
  std::string title;
  std::string summary;
  Tone tone = Tone::kPlain;
  std::vector<Section> sections;
};

std::string page_html(const Page& page);

// The frame of every page: its title and summary, then `body`, which is HTML already, under the common style and `css`.
std::string html_page(const Page& page, std::string_view css, std::string_view body);

}  // namespace fenceline
