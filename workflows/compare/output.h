// A comparison as a table, as data, or as a page with plots.
#pragma once

#include "workflows/compare/compare.h"

namespace fenceline {

std::string comparison_text(std::span<const ComparisonRow> rows);
std::string comparison_json(std::span<const ComparisonRow> rows);
std::string comparison_csv(std::span<const ComparisonRow> rows);
std::string comparison_html(std::span<const ComparisonRow> rows);

}  // namespace fenceline
