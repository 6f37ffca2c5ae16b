#include "base/text.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/nowide/utf/convert.hpp>
#include <vector>

namespace fenceline {
namespace {

// Insertions, deletions, changes and swaps of neighbours.
size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::vector<size_t>> distance(a.size() + 1, std::vector<size_t>(b.size() + 1));
  for (size_t i = 0; i <= a.size(); ++i) {
    for (size_t j = 0; j <= b.size(); ++j) {
      size_t& best = distance[i][j] = std::max(i, j);
      if (i == 0 || j == 0) continue;
      best = std::min(std::min(distance[i - 1][j], distance[i][j - 1]) + 1,
                      distance[i - 1][j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1));
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        best = std::min(best, distance[i - 2][j - 2] + 1);
      }
    }
  }
  return distance.back().back();
}

std::string bare(std::string_view word) {
  std::string letters = lower_case(word);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

}  // namespace

size_t utf8_length(std::string_view text) {
  namespace utf = boost::nowide::utf;
  const char* next = text.begin();
  const utf::code_point character = utf::utf_traits<char>::decode(next, text.end());
  return character == utf::illegal || character == utf::incomplete ? 0 : next - text.begin();
}

size_t character_count(std::string_view text) {
  return std::ranges::count_if(text, boost::nowide::utf::utf_traits<char>::is_lead);
}

std::string valid_utf8(std::string_view text) {
  return boost::nowide::utf::convert_string<char>(text.begin(), text.end());
}

std::string printable(std::string_view text, size_t max_characters) {
  std::string shown;
  for (size_t count = 0; !text.empty(); ++count) {
    if (count == max_characters) return shown + "...";
    const size_t length = utf8_length(text);
    const auto first = static_cast<unsigned char>(text[0]);
    const auto last = static_cast<unsigned char>(text[std::max<size_t>(length, 1) - 1]);
    if (first == '\n') {
      shown += "\\n";
    } else if (length == 0 || first < 0x20 || first == 0x7f || (first == 0xc2 && last < 0xa0)) {
      shown += fmt::format("\\x{:02x}", last);
    } else {
      shown += text.substr(0, length);
    }
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return shown;
}

std::string in_quotes(std::string_view text) { return '"' + printable(text, /*max_characters=*/80) + '"'; }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\r\n";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return text.substr(text.size());
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

std::optional<std::string_view> meant_word(std::string_view word, std::span<const std::string_view> known) {
  const std::string given = bare(word);
  std::optional<std::string_view> meant;
  size_t fewest = std::string::npos;
  for (const std::string_view candidate : known) {
    const std::string right = bare(candidate);
    const size_t slips = right.size() <= 2 ? 0 : right.size() <= 6 ? 1 : 2;
    if (given.size() > right.size() + slips) continue;
    const size_t distance = edit_distance(given, right);
    if (distance < fewest && (distance <= slips || (given.size() >= 4 && right.starts_with(given)))) {
      meant = candidate;
      fewest = distance;
    }
  }
  return meant;
}

}  // namespace fenceline
