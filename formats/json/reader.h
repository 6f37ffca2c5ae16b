// Reads JSON so that every complaint names its place. Asking a value for the wrong type throws InputError, as in
//
//     graph.json:3:28: nodes[1].cost_us: expected a number, found a string
//
// and fail() does the same for a cause of the caller's own:
//
//     const JsonDocument document(Source::read(path));
//     for (const JsonValue entry : document.root().at("graphs").items()) {
//       if (entry.at("waits").uint32() > limit) entry.fail("too many waits");
//     }
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/file.h"

namespace fenceline {

class JsonDocument;
struct JsonMember;

// Valid as long as its document, as are the strings that it gives.
class JsonValue {
 public:
  // Room for one of simdjson's values or iterators. Its header takes five seconds to compile, so only reader.cc names
  // those types, and it uses them through their public calls alone.
  struct Handle {
    alignas(void*) std::array<std::byte, 2 * sizeof(void*)> storage;
  };

  template <class Item>
  class Iterator {
   public:
    Item operator*() const;
    Iterator& operator++();
    bool operator==(const Iterator& other) const;

   private:
    friend class JsonValue;
    Iterator(const JsonDocument* document, Handle handle) : document_(document), handle_(handle) {}
    const JsonDocument* document_;
    Handle handle_;
  };

  template <class Item>
  struct Range {
    Iterator<Item> first;
    Iterator<Item> last;
    Iterator<Item> begin() const { return first; }
    Iterator<Item> end() const { return last; }
  };

  bool is_null() const;
  bool is_number() const;
  bool is_string() const;
  bool is_array() const;
  bool is_object() const;
  // An array or an object that is not empty.
  bool has_parts() const;

  bool boolean() const;
  double number() const;
  // A time or a cost: a number that is not negative.
  double microseconds() const;
  // These take 2.0 as well as 2.
  uint32_t uint32(uint32_t highest = std::numeric_limits<uint32_t>::max()) const;
  uint64_t uint64() const;
  int64_t int64() const;
  std::string_view string() const;

  // Of an array.
  Range<JsonValue> items() const;
  size_t size() const;
  // Of an array of exactly two strings.
  std::array<std::string_view, 2> two_strings() const;

  // Of an object. find() and at() refuse a key that is given twice.
  Range<JsonMember> members() const;
  std::optional<JsonValue> find(std::string_view key) const;
  JsonValue at(std::string_view key) const;

  // The values of `keys`, in one pass. Refuses a key that is given twice. Any other key is refused too, unless it is a
  // remark ("comment", "note", "_anything"), or `others` is there to collect it and it is no misspelling of one of
  // `keys`. A key stands in `others` once, with a value that has parts if any has.
  template <size_t N>
  std::array<std::optional<JsonValue>, N> fields(const std::array<std::string_view, N>& keys,
                                                 std::vector<JsonMember>* others = nullptr) const {
    std::array<std::optional<JsonValue>, N> values;
    match_fields(keys, values, others);
    return values;
  }

  // As in "graph.json:3:28: nodes[1].cost_us". Scans the whole text, so it is for errors only.
  std::string place() const;
  [[noreturn]] void fail(std::string_view cause) const;

 private:
  friend class JsonDocument;
  JsonValue(const JsonDocument* document, Handle handle) : document_(document), handle_(handle) {}
  [[noreturn]] void expected(std::string_view what) const;
  void match_fields(std::span<const std::string_view> keys, std::span<std::optional<JsonValue>> values,
                    std::vector<JsonMember>* others) const;

  const JsonDocument* document_;
  Handle handle_;
};

struct JsonMember {
  std::string_view key;
  JsonValue value;
};

template <>
JsonValue JsonValue::Iterator<JsonValue>::operator*() const;
template <>
JsonMember JsonValue::Iterator<JsonMember>::operator*() const;
template <>
JsonValue::Iterator<JsonValue>& JsonValue::Iterator<JsonValue>::operator++();
template <>
JsonValue::Iterator<JsonMember>& JsonValue::Iterator<JsonMember>::operator++();

template <>
bool JsonValue::Iterator<JsonValue>::operator==(const Iterator& other) const;
template <>
bool JsonValue::Iterator<JsonMember>::operator==(const Iterator& other) const;

class JsonDocument {
 public:
  // Throws InputError at the first thing that is not JSON.
  explicit JsonDocument(Source source);
  JsonDocument(const JsonDocument&) = delete;
  ~JsonDocument();

  JsonValue root() const;
  const Source& source() const { return source_; }

 private:
  struct Tree;
  Source source_;
  std::unique_ptr<Tree> tree_;
};

}  // namespace fenceline
