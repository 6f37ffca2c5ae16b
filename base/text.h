// Users' text, made safe to show: names and labels can hold any byte.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace fenceline {

// The length of the UTF-8 character that `text` starts with, or 0 if it starts with none.
size_t utf8_length(std::string_view text);
size_t character_count(std::string_view text);

// With U+FFFD in place of what is no character.
std::string valid_utf8(std::string_view text);

// One line that cannot drive a terminal: control characters are spelt out, as in "\n" and "\x1b". Past
// `max_characters` it ends in "...".
std::string printable(std::string_view text, size_t max_characters = std::string_view::npos);

// For error messages: printable, short and in double quotes.
std::string in_quotes(std::string_view text);

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);

// The word of `known` that `word` was probably meant to be: it differs by case, by separators, by a slip or two, or by
// stopping early.
std::optional<std::string_view> meant_word(std::string_view word, std::span<const std::string_view> known);

}  // namespace fenceline
