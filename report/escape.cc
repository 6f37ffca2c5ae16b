#include "report/escape.h"

#include <ranges>

#include "base/text.h"

namespace fenceline {
namespace {

std::string printable_lines(std::string_view text) {
  std::string lines;
  for (const auto line : std::views::split(text, '\n')) lines += printable(std::string_view(line)) + '\n';
  if (!lines.empty()) lines.pop_back();
  return lines;
}

}  // namespace

std::string escape_xml(std::string_view text) {
  std::string xml;
  for (const char c : printable_lines(text)) {
    constexpr std::string_view kSpecial = "&<>\"'";
    constexpr std::string_view kEntities[] = {"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
    const size_t special = kSpecial.find(c);
    xml += special == std::string_view::npos ? std::string_view(&c, 1) : kEntities[special];
    // The two code points that are valid UTF-8 and still not XML.
    if (xml.ends_with("\xef\xbf\xbe") || xml.ends_with("\xef\xbf\xbf")) xml.back() = '\xbd';
  }
  return xml;
}

std::string escape_markdown(std::string_view text) {
  std::string markdown;
  for (const char c : printable(text)) {
    const bool starts_list = markdown.empty() && (c == '-' || c == '+');
    if (starts_list || std::string_view("\\`*_[]<>|~#&!$@").contains(c)) markdown += '\\';
    markdown += c;
  }
  return markdown;
}

std::string markdown_code_block(std::string_view text) {
  size_t longest = 2;
  size_t run = 0;
  for (const char c : text) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  return fence + "\n" + printable_lines(text) + (text.ends_with('\n') ? "" : "\n") + fence + "\n";
}

std::string csv_field(std::string_view text) {
  const std::string_view content = trimmed(text);
  std::string field = !content.empty() && std::string_view("=+-@").contains(content.front()) ? "'" : "";
  for (const char c : printable_lines(text)) field.append(c == '"' ? 2 : 1, c);
  return field.find_first_of(",;\"\n") == std::string::npos ? field : '"' + field + '"';
}

}  // namespace fenceline
