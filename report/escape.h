// Users' text inside markup stays text.
#pragma once

#include <string>
#include <string_view>

namespace fenceline {

// For the text or a quoted attribute of XML, HTML or SVG. Line breaks stay; other control characters, which XML cannot
// hold, are spelt out.
std::string escape_xml(std::string_view text);

// One line that is safe anywhere in GitHub's Markdown, table cells included.
std::string escape_markdown(std::string_view text);
// A fenced block that nothing in `text` can close.
std::string markdown_code_block(std::string_view text);

// One field of a CSV file. Text that a spreadsheet would take for a formula gets an apostrophe in front.
std::string csv_field(std::string_view text);

}  // namespace fenceline
