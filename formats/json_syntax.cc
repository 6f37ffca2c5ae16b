#include "formats/json_syntax.h"

#include <fmt/format.h>

#include <charconv>
#include <cmath>

#include "formats/limits.h"
#include "formats/text.h"

namespace fenceline {
namespace {

class Scanner {
 public:
  Scanner(const Source& source, size_t wanted) : source_(source), text_(source.text()), wanted_(wanted) {}

  size_t scan() {
    value(/*depth=*/0);
    skip_blanks();
    if (at_ < text_.size()) fail("more text follows the JSON document");
    return found_;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { source_.fail_at(at_, cause); }

  [[noreturn]] void expected(std::string_view what) const {
    if (at_ == text_.size()) fail(fmt::format("the text ends early: expected {}", what));
    if (text_[at_] == '/' || text_[at_] == '#') fail("JSON has no comments");
    fail(fmt::format("expected {}, found {}", what, in_quotes(word().empty() ? text_.substr(at_, 1) : word())));
  }

  std::string_view word() const { return text_.substr(at_, text_.find_first_of(" \t\r\n,:[]{}\"", at_) - at_); }
  void skip_blanks() { at_ = std::min(text_.find_first_not_of(" \t\r\n", at_), text_.size()); }

  bool sees(char c) {
    skip_blanks();
    return at_ < text_.size() && text_[at_] == c;
  }

  bool take(char c) {
    if (!sees(c)) return false;
    ++at_;
    return true;
  }

  void value(size_t depth) {
    skip_blanks();
    if (values_++ == wanted_) found_ = at_;
    if (sees('"')) return string();
    if (!sees('[') && !sees('{')) return literal();
    if (depth == kMaxJsonNesting) fail(fmt::format("nested deeper than the limit of {}", kMaxJsonNesting));
    const char close = text_[at_++] == '[' ? ']' : '}';
    if (take(close)) return;
    do {
      if (sees(close)) fail(fmt::format("JSON allows no comma before '{}'", close));
      if (close == '}') {
        if (!sees('"')) expected("a key in double quotes");
        string();
        if (!take(':')) expected("':'");
      }
      value(depth + 1);
    } while (take(','));
    if (!take(close)) expected(fmt::format("',' or '{}'", close));
  }

  void string() {
    const size_t start = at_++;
    while (at_ < text_.size() && text_[at_] != '"') {
      if (text_[at_] == '\n' || text_[at_] == '\r') break;
      if (static_cast<unsigned char>(text_[at_]) < 0x20) fail("a control character in a string must be escaped");
      if (text_[at_] == '\\') {
        escape();
      } else {
        const size_t length = utf8_length(text_.substr(at_));
        if (length == 0) fail("not UTF-8 text: save the file as UTF-8");
        at_ += length;
      }
    }
    if (at_ == text_.size() || text_[at_] != '"') source_.fail_at(start, "this string is not closed on its line");
    ++at_;
  }

  // The value of the \uXXXX at `offset`, or -1.
  int code_unit(size_t offset) const {
    const std::string_view escape = text_.substr(offset, 6);
    uint16_t unit = 0;
    const bool whole = escape.size() == 6 && escape.starts_with("\\u") &&
                       std::from_chars(escape.begin() + 2, escape.end(), unit, 16).ptr == escape.end();
    return whole ? unit : -1;
  }

  void escape() {
    if (at_ + 1 < text_.size() && std::string_view("\"\\/bfnrt").contains(text_[at_ + 1])) {
      at_ += 2;
      return;
    }
    const int unit = code_unit(at_);
    if (unit < 0) fail("not a JSON escape: write a backslash as \\\\");
    const bool is_pair = (unit & 0xfc00) == 0xd800 && (code_unit(at_ + 6) & 0xfc00) == 0xdc00;
    if ((unit & 0xf800) == 0xd800 && !is_pair) fail("half of a surrogate pair");
    at_ += is_pair ? 12 : 6;
  }

  static bool is_number(std::string_view rest) {
    const auto take_one_of = [&](std::string_view choices) {
      const bool found = !rest.empty() && choices.contains(rest.front());
      if (found) rest.remove_prefix(1);
      return found;
    };
    const auto take_digits = [&] {
      bool any = false;
      while (take_one_of("0123456789")) any = true;
      return any;
    };
    take_one_of("-");
    if (!take_one_of("0") && !take_digits()) return false;
    if (take_one_of(".") && !take_digits()) return false;
    if (take_one_of("eE")) {
      take_one_of("+-");
      if (!take_digits()) return false;
    }
    return rest.empty();
  }

  static bool fits(std::string_view number) {
    if (number.find_first_of(".eE") != std::string_view::npos) {
      return std::isfinite(std::strtod(std::string(number).c_str(), nullptr));
    }
    const auto fits_in = [&](auto whole) {
      return std::from_chars(number.begin(), number.end(), whole).ec == std::errc();
    };
    return fits_in(int64_t{}) || fits_in(uint64_t{});
  }

  void literal() {
    const std::string_view text = word();
    if (text == "NaN" || text == "Infinity" || text == "-Infinity")
      fail(fmt::format("{} is not a finite number", text));
    if (text != "true" && text != "false" && text != "null") {
      if (!is_number(text)) expected("a JSON value");
      if (!fits(text)) fail(fmt::format("the number {} is too large", printable(text, 40)));
    }
    at_ += text.size();
  }

  const Source& source_;
  std::string_view text_;
  size_t wanted_;
  size_t at_ = 0;
  size_t values_ = 0;
  size_t found_ = 0;
};

}  // namespace

void refuse_bad_json(const Source& source) { Scanner(source, /*wanted=*/0).scan(); }

size_t offset_of_json_value(const Source& source, size_t ordinal) { return Scanner(source, ordinal).scan(); }

}  // namespace fenceline
