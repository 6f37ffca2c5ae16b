// Writes JSON, minding the commas, the escapes and the layout:
//
//     JsonWriter json;
//     json.begin_object().field("seed", 7).key("kinds").begin_array(JsonLayout::kOneLine).value("host").end().end();
//     write_file(path, std::move(json).finish());
#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace fenceline {

// Whatever is inside a one-line container is on that line too.
enum class JsonLayout : uint8_t { kLines, kOneLine };

class JsonWriter {
 public:
  explicit JsonWriter(JsonLayout layout = JsonLayout::kLines) : layout_(layout) {}

  JsonWriter& begin_object(JsonLayout layout = JsonLayout::kLines) { return begin('{', '}', layout); }
  JsonWriter& begin_array(JsonLayout layout = JsonLayout::kLines) { return begin('[', ']', layout); }
  // Closes the innermost container.
  JsonWriter& end();
  JsonWriter& key(std::string_view name);

  // Bytes that are not UTF-8 become U+FFFD.
  JsonWriter& value(std::string_view text);
  JsonWriter& value(const char* text) { return value(std::string_view(text)); }
  JsonWriter& value(bool flag) { return raw(flag ? "true" : "false"); }
  // The shortest text that reads back the same; null if it is not finite.
  JsonWriter& value(double number);
  template <std::integral Whole>
  JsonWriter& value(Whole number) {
    return whole(static_cast<std::conditional_t<std::is_signed_v<Whole>, int64_t, uint64_t>>(number));
  }
  JsonWriter& null() { return raw("null"); }
  // A value that is JSON already.
  JsonWriter& raw(std::string_view json);

  JsonWriter& field(std::string_view name, const auto& content) { return key(name).value(content); }
  // A one-line array of plain values.
  JsonWriter& list(const auto& values) {
    begin_array(JsonLayout::kOneLine);
    for (const auto& each : values) value(each);
    return end();
  }

  void reserve(size_t more_bytes);
  // The text, which ends in a newline.
  std::string finish() &&;

 private:
  struct Container {
    char close;
    bool one_line;
    bool empty = true;
  };

  JsonWriter& begin(char open, char close, JsonLayout layout);
  JsonWriter& whole(int64_t number);
  JsonWriter& whole(uint64_t number);
  // Where the next `bytes` may be written. The writer then sets size_.
  char* room(size_t bytes);
  // The same, past the comma and the indent that a new item needs.
  char* start_item(size_t bytes);
  char* new_line(char* out) const;
  JsonWriter& written_to(const char* out);

  JsonLayout layout_;
  // Only the first size_ bytes are written.
  std::string text_;
  size_t size_ = 0;
  std::vector<Container> open_;
  bool after_key_ = false;
};

}  // namespace fenceline
