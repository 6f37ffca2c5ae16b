#include "formats/json/writer.h"

#include <algorithm>
#include <array>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <cmath>
#include <utility>

#include "base/text.h"

namespace fenceline {
namespace {

constexpr size_t kIndent = 2;
constexpr size_t kMaxNumberBytes = 32;

constexpr std::array<bool, 256> kNeedsNoEscape = [] {
  std::array<bool, 256> table = {};
  for (size_t c = 0x20; c < 0x80; ++c) table[c] = c != '"' && c != '\\';
  return table;
}();

}  // namespace

void JsonWriter::reserve(size_t more_bytes) {
  if (size_ + more_bytes <= text_.size()) return;
  text_.resize(size_);
  const size_t size = std::max({size_ + more_bytes, 2 * size_, size_t{256}});
  text_.resize_and_overwrite(size, [size](char*, size_t) { return size; });
}

inline char* JsonWriter::room(size_t bytes) {
  // The extra covers a comma, a line break and an indent.
  const size_t needed = bytes + 2 + kIndent * open_.size();
  if (size_ + needed > text_.size()) [[unlikely]]
    reserve(needed);
  return text_.data() + size_;
}

inline char* JsonWriter::new_line(char* out) const {
  *out++ = '\n';
  return std::fill_n(out, kIndent * open_.size(), ' ');
}

inline char* JsonWriter::start_item(size_t bytes) {
  char* out = room(bytes);
  if (std::exchange(after_key_, false) || open_.empty()) return out;
  const bool is_first = std::exchange(open_.back().empty, false);
  if (!is_first) *out++ = ',';
  if (!open_.back().one_line) return new_line(out);
  if (!is_first) *out++ = ' ';
  return out;
}

inline JsonWriter& JsonWriter::written_to(const char* out) {
  size_ = out - text_.data();
  return *this;
}

JsonWriter& JsonWriter::begin(char open, char close, JsonLayout layout) {
  char* out = start_item(1);
  *out++ = open;
  const bool inside_one_line = open_.empty() ? layout_ == JsonLayout::kOneLine : open_.back().one_line;
  open_.push_back({.close = close, .one_line = inside_one_line || layout == JsonLayout::kOneLine});
  return written_to(out);
}

JsonWriter& JsonWriter::end() {
  const Container closed = open_.back();
  open_.pop_back();
  char* out = room(1);
  if (!closed.one_line && !closed.empty) out = new_line(out);
  *out++ = closed.close;
  return written_to(out);
}

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  after_key_ = true;
  return written_to(std::copy_n(": ", 2, room(2)));
}

JsonWriter& JsonWriter::value(std::string_view text) {
  char* out = start_item(text.size() + 2);
  char* const start = out;
  bool is_all_plain = true;
  *out++ = '"';
  for (const char c : text) is_all_plain &= kNeedsNoEscape[static_cast<unsigned char>(*out++ = c)];
  *out++ = '"';
  if (is_all_plain) [[likely]]
    return written_to(out);
  written_to(start);
  const std::string escaped = boost::json::serialize(boost::json::string_view(valid_utf8(text)));
  return written_to(std::ranges::copy(escaped, room(escaped.size())).out);
}

JsonWriter& JsonWriter::value(double number) {
  if (!std::isfinite(number)) return null();
  // Whole numbers are common, quicker to write, and clearer as 100000 than as 1e+05.
  if (std::abs(number) < 1e15 && static_cast<double>(static_cast<int64_t>(number)) == number) {
    return whole(static_cast<int64_t>(number));
  }
  char* out = start_item(kMaxNumberBytes);
  const auto form = std::abs(number) < 1e15 ? std::chars_format::general : std::chars_format::scientific;
  return written_to(std::to_chars(out, out + kMaxNumberBytes, number, form).ptr);
}

JsonWriter& JsonWriter::whole(int64_t number) {
  char* out = start_item(kMaxNumberBytes);
  return written_to(std::to_chars(out, out + kMaxNumberBytes, number).ptr);
}

JsonWriter& JsonWriter::whole(uint64_t number) {
  char* out = start_item(kMaxNumberBytes);
  return written_to(std::to_chars(out, out + kMaxNumberBytes, number).ptr);
}

JsonWriter& JsonWriter::raw(std::string_view json) {
  return written_to(std::ranges::copy(json, start_item(json.size())).out);
}

std::string JsonWriter::finish() && {
  text_.resize(size_);
  text_ += '\n';
  return std::move(text_);
}

}  // namespace fenceline
