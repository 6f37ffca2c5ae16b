#include "formats/json/places.h"

#include <fmt/format.h>

#include <boost/json/basic_parser_impl.hpp>
#include <cmath>

#include "base/text.h"
#include "formats/limits.h"

namespace fenceline {
namespace {

namespace json = boost::json;
using Error = boost::system::error_code;

// Boost.JSON's handler. It counts values as they open, and all tokens but commas and colons as they end.
struct Counter {
  static constexpr size_t max_object_size = -1;  // NOLINTBEGIN(readability-identifier-naming): Boost.JSON names these.
  static constexpr size_t max_array_size = -1;
  static constexpr size_t max_key_size = -1;
  static constexpr size_t max_string_size = -1;  // NOLINTEND(readability-identifier-naming)

  size_t values = 0;
  size_t tokens = 0;

  bool token() { return ++tokens != 0; }
  bool value() { return ++values != 0 && token(); }

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_key_part(json::string_view, size_t, Error&) { return true; }
  static bool on_string_part(json::string_view, size_t, Error&) { return true; }
  static bool on_number_part(json::string_view, Error&) { return true; }
  static bool on_comment_part(json::string_view, Error&) { return true; }
  static bool on_comment(json::string_view, Error&) { return true; }
  bool on_object_begin(Error&) { return value(); }
  bool on_array_begin(Error&) { return value(); }
  bool on_object_end(size_t, Error&) { return token(); }
  bool on_array_end(size_t, Error&) { return token(); }
  bool on_key(json::string_view, size_t, Error&) { return token(); }
  bool on_string(json::string_view, size_t, Error&) { return value(); }
  bool on_int64(int64_t, json::string_view, Error&) { return value(); }
  bool on_uint64(uint64_t, json::string_view, Error&) { return value(); }
  bool on_bool(bool, Error&) { return value(); }
  bool on_null(Error&) { return value(); }

  // Boost.JSON rounds a whole number that is past 64 bits, and lets any number overflow. simdjson refuses both.
  bool refuses_large_numbers = false;
  bool on_double(double number, json::string_view text, Error& error) {
    if (refuses_large_numbers &&
        (std::isinf(number) || (number != 0 && text.find_first_of(".eE") == json::string_view::npos))) {
      error = json::error::exponent_overflow;
    }
    return !error && value();
  }
};

using Parser = json::basic_parser<Counter>;

constexpr json::parse_options kOptions = [] {
  json::parse_options options;
  options.max_depth = kMaxJsonNesting;
  return options;
}();

// The token after the last whole one that comes before value number `ordinal`: that value, or else whatever is wrong.
// The parser tells no places, so it is fed in pieces. No byte opens two values, so while n are still to come, n - 1
// bytes cannot go too far.
size_t next_token(std::string_view text, size_t ordinal) {
  Parser parser(kOptions);
  const Counter& seen = parser.handler();
  size_t after_token = 0;
  Error error;
  for (size_t at = 0; at < text.size() && !error && !parser.done();) {
    const size_t tokens = seen.tokens;
    const size_t size = std::min(std::max<size_t>(ordinal - seen.values, 2) - 1, text.size() - at);
    at += parser.write_some(/*more=*/true, text.data() + at, size, error);
    if (seen.values > ordinal) break;
    if (seen.tokens > tokens) after_token = at;
  }
  return std::min(text.find_first_not_of(" \t\r\n,:", after_token), text.size());
}

[[noreturn]] void refuse_string(const Source& source, size_t start, size_t at, const Error& error) {
  const std::string_view text = source.text();
  if (at >= text.size() || text[at] == '\n' || text[at] == '\r')
    source.fail_at(start, "this string is not closed on its line");
  if (utf8_length(text.substr(at)) == 0) source.fail_at(at, "not UTF-8 text: save the file as UTF-8");
  if (static_cast<unsigned char>(text[at]) < ' ') source.fail_at(at, "a control character in a string must be escaped");
  const size_t escape = text.rfind('\\', at);
  const bool is_half = error == json::error::illegal_leading_surrogate ||
                       error == json::error::illegal_trailing_surrogate || lower_case(text.substr(escape, 3)) == "\\ud";
  source.fail_at(escape, is_half ? "half of a surrogate pair" : R"(not a JSON escape: write a backslash as \\)");
}

}  // namespace

void refuse_bad_json(const Source& source) {
  const std::string_view text = source.text();
  Parser parser(kOptions);
  parser.handler().refuses_large_numbers = true;
  Error error;
  const size_t at = parser.write_some(/*more=*/false, text.data(), text.size(), error);
  if (!error && at == text.size()) return;
  if (!error) source.fail_at(at, "more text follows the JSON document");

  // The parser says little more than "syntax error", so the cause is told from the token that it stopped in.
  const size_t start = std::min(next_token(text, parser.handler().values), at);
  if (start == text.size()) source.fail_at(start, "the text ends early");
  if (error == json::error::too_deep)
    source.fail_at(start, fmt::format("nested deeper than the limit of {}", kMaxJsonNesting));
  if (text[start] == '"' && at > start) refuse_string(source, start, at, error);
  if (text[start] == '/' || text[start] == '#') source.fail_at(start, "JSON has no comments");
  const std::string_view word =
      text.substr(start, std::max<size_t>(text.find_first_of(" \t\r\n,:[]{}\"", start) - start, 1));
  if (error == json::error::exponent_overflow)
    source.fail_at(start, fmt::format("the number {} is too large", printable(word, 40)));
  if (word == "NaN" || word.ends_with("Infinity"))
    source.fail_at(start, fmt::format("{} is not a finite number", printable(word, 40)));
  const std::string_view before = trimmed(text.substr(0, start));
  if (before.ends_with(',') && (word == "]" || word == "}"))
    source.fail_at(start, fmt::format("JSON allows no comma before '{}'", word));
  const char* wanted = before.ends_with('{') || word.starts_with('\'') ? "a key in double quotes"
                       : before.empty() || std::string_view("[,:").contains(before.back())
                           ? "a JSON value, or a key in double quotes"
                           : "',', ':' or a closing bracket";
  source.fail_at(start, fmt::format("expected {}, found {}", wanted, in_quotes(word)));
}

size_t offset_of_json_value(const Source& source, size_t ordinal) { return next_token(source.text(), ordinal); }

}  // namespace fenceline
