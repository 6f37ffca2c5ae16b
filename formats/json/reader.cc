#include "formats/json/reader.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <simdjson.h>

#include <cmath>
#include <memory>
#include <new>

#include "base/text.h"
#include "formats/json/places.h"
#include "formats/limits.h"

namespace fenceline {
namespace {

namespace dom = simdjson::dom;
using Handle = JsonValue::Handle;

// A Handle is copied as bytes, which is sound for these types.
template <class Held>
Handle handle_of(const Held& held) {
  static_assert(std::is_trivially_copyable_v<Held> && sizeof(Held) <= sizeof(Handle) &&
                alignof(Held) <= alignof(Handle));
  Handle handle{};
  std::construct_at(reinterpret_cast<Held*>(handle.storage.data()), held);
  return handle;
}

template <class Held>
Held held_by(const Handle& handle) {
  return *std::launder(reinterpret_cast<const Held*>(handle.storage.data()));
}

dom::element element(const Handle& handle) { return held_by<dom::element>(handle); }

std::string describe(dom::element value) {
  if (value.is_object()) return "an object";
  if (value.is_array()) return "an array";
  if (value.is_string()) return "the string " + in_quotes(value.get_string().value_unsafe());
  return simdjson::minify(value);
}

// Counts the values that open before `wanted`, and spells the path to it. Recurses on nesting, which the parser bounds.
bool find_path(dom::element value, dom::element wanted, size_t& ordinal, std::string& path) {
  if (value == wanted) return true;
  ++ordinal;
  if (dom::array array; value.get(array) == simdjson::SUCCESS) {
    size_t index = 0;
    for (const dom::element item : array) {
      if (find_path(item, wanted, ordinal, path)) return path.insert(0, fmt::format("[{}]", index)), true;
      ++index;
    }
  } else if (dom::object object; value.get(object) == simdjson::SUCCESS) {
    for (const auto [key, item] : object) {
      if (find_path(item, wanted, ordinal, path)) return path.insert(0, "." + printable(key, 40)), true;
    }
  }
  return false;
}

template <class Whole>
std::optional<Whole> whole_number(dom::element value) {
  if (Whole whole = 0; value.get(whole) == simdjson::SUCCESS) return whole;
  constexpr double kExactUpTo = 1ULL << 53;
  if (!value.is_double()) return std::nullopt;
  const double real = value.get_double().value_unsafe();
  if (real != std::trunc(real) || std::abs(real) > kExactUpTo || (std::is_unsigned_v<Whole> && real < 0)) {
    return std::nullopt;
  }
  return static_cast<Whole>(real);
}

bool is_remark(std::string_view key) { return key == "comment" || key == "note" || key.starts_with('_'); }

}  // namespace

struct JsonDocument::Tree {
  dom::document document;
};

JsonDocument::JsonDocument(Source source) : source_(std::move(source)), tree_(std::make_unique<Tree>()) {
  dom::parser parser;
  simdjson::error_code error = parser.allocate(source_.text().size(), kMaxJsonNesting);
  if (error == simdjson::SUCCESS) error = parser.parse_into_document(tree_->document, source_.text()).error();
  if (error == simdjson::SUCCESS) return;
  refuse_bad_json(source_);
  source_.fail(simdjson::error_message(error));
}

JsonDocument::~JsonDocument() = default;

JsonValue JsonDocument::root() const { return {this, handle_of(tree_->document.root())}; }

template <>
JsonValue JsonValue::Iterator<JsonValue>::operator*() const {
  return {document_, handle_of(*held_by<dom::array::iterator>(handle_))};
}

template <>
JsonMember JsonValue::Iterator<JsonMember>::operator*() const {
  const auto member = held_by<dom::object::iterator>(handle_);
  return {member.key(), {document_, handle_of(member.value())}};
}

template <>
JsonValue::Iterator<JsonValue>& JsonValue::Iterator<JsonValue>::operator++() {
  handle_ = handle_of(++held_by<dom::array::iterator>(handle_));
  return *this;
}

template <>
JsonValue::Iterator<JsonMember>& JsonValue::Iterator<JsonMember>::operator++() {
  handle_ = handle_of(++held_by<dom::object::iterator>(handle_));
  return *this;
}

template <>
bool JsonValue::Iterator<JsonValue>::operator==(const Iterator& other) const {
  return held_by<dom::array::iterator>(handle_) == held_by<dom::array::iterator>(other.handle_);
}

template <>
bool JsonValue::Iterator<JsonMember>::operator==(const Iterator& other) const {
  return held_by<dom::object::iterator>(handle_) == held_by<dom::object::iterator>(other.handle_);
}

bool JsonValue::is_null() const { return element(handle_).is_null(); }
bool JsonValue::is_number() const { return element(handle_).is_number(); }
bool JsonValue::is_string() const { return element(handle_).is_string(); }
bool JsonValue::is_array() const { return element(handle_).is_array(); }
bool JsonValue::is_object() const { return element(handle_).is_object(); }

bool JsonValue::has_parts() const {
  return is_array() ? items().begin() != items().end() : is_object() && members().begin() != members().end();
}

bool JsonValue::boolean() const {
  bool value = false;
  if (element(handle_).get(value) != simdjson::SUCCESS) expected("true or false");
  return value;
}

double JsonValue::number() const {
  double value = 0;
  if (element(handle_).get(value) != simdjson::SUCCESS) expected("a number");
  return value;
}

double JsonValue::microseconds() const {
  const double value = number();
  if (const auto refusal = refuse_microseconds(value)) fail(*refusal);
  return std::abs(value);
}

uint32_t JsonValue::uint32(uint32_t highest) const {
  const std::optional<uint64_t> value = whole_number<uint64_t>(element(handle_));
  if (!value || *value > highest) expected(fmt::format("a whole number from 0 to {}", highest));
  return *value;
}

uint64_t JsonValue::uint64() const {
  const std::optional<uint64_t> value = whole_number<uint64_t>(element(handle_));
  if (!value) expected("a whole number that is not negative");
  return *value;
}

int64_t JsonValue::int64() const {
  const std::optional<int64_t> value = whole_number<int64_t>(element(handle_));
  if (!value) expected("a whole number");
  return *value;
}

std::string_view JsonValue::string() const {
  std::string_view value;
  if (element(handle_).get(value) != simdjson::SUCCESS) expected("a string");
  return value;
}

JsonValue::Range<JsonValue> JsonValue::items() const {
  dom::array array;
  if (element(handle_).get(array) != simdjson::SUCCESS) expected("an array");
  return {{document_, handle_of(array.begin())}, {document_, handle_of(array.end())}};
}

size_t JsonValue::size() const {
  dom::array array;
  if (element(handle_).get(array) != simdjson::SUCCESS) expected("an array");
  // Where simdjson's own count stops.
  constexpr size_t kSaturated = 0xffffff;
  return array.size() < kSaturated ? array.size() : std::distance(array.begin(), array.end());
}

std::array<std::string_view, 2> JsonValue::two_strings() const {
  dom::array array;
  if (element(handle_).get(array) != simdjson::SUCCESS) expected("an array of two strings");
  if (array.size() != 2) fail(fmt::format("expected an array of two strings, found one of {}", size()));
  dom::array::iterator item = array.begin();
  const JsonValue first(document_, handle_of(*item));
  return {first.string(), JsonValue(document_, handle_of(*++item)).string()};
}

JsonValue::Range<JsonMember> JsonValue::members() const {
  dom::object object;
  if (element(handle_).get(object) != simdjson::SUCCESS) expected("an object");
  return {{document_, handle_of(object.begin())}, {document_, handle_of(object.end())}};
}

std::optional<JsonValue> JsonValue::find(std::string_view key) const {
  std::optional<JsonValue> found;
  for (const JsonMember member : members()) {
    if (member.key != key) continue;
    if (found) member.value.fail("this key is given twice");
    found = member.value;
  }
  return found;
}

JsonValue JsonValue::at(std::string_view key) const {
  const std::optional<JsonValue> found = find(key);
  if (!found) fail(fmt::format("the key {} is missing", in_quotes(key)));
  return *found;
}

void JsonValue::match_fields(std::span<const std::string_view> keys, std::span<std::optional<JsonValue>> values,
                             std::vector<JsonMember>* others) const {
  for (const JsonMember member : members()) {
    const size_t index = std::ranges::find(keys, member.key) - keys.begin();
    if (index < keys.size()) {
      if (values[index]) member.value.fail("this key is given twice");
      values[index] = member.value;
      continue;
    }
    if (is_remark(member.key)) continue;
    // The caller has already been told of it. This keeps a key that every node has from costing a spelling check each.
    constexpr size_t kRemembered = 64;
    if (others != nullptr) {
      if (const auto known = std::ranges::find(*others, member.key, &JsonMember::key); known != others->end()) {
        if (member.value.has_parts() && !known->value.has_parts()) *known = member;
        continue;
      }
    }
    if (const auto meant = meant_word(member.key, keys)) {
      member.value.fail(fmt::format("unknown key {}: did you mean \"{}\"?", in_quotes(member.key), *meant));
    }
    if (others == nullptr) {
      member.value.fail(
          fmt::format("unknown key {}: expected one of {}", in_quotes(member.key), fmt::join(keys, ", ")));
    }
    if (others->size() < kRemembered) {
      others->push_back(member);
    } else if (member.value.has_parts()) {
      others->back() = member;
    }
  }
}

std::string JsonValue::place() const {
  size_t ordinal = 0;
  std::string path;
  find_path(element(document_->root().handle_), element(handle_), ordinal, path);
  if (path.starts_with('.')) path.erase(0, 1);
  const Source& source = document_->source();
  return source.place(offset_of_json_value(source, ordinal)) + (path.empty() ? "" : ": ") + path;
}

void JsonValue::fail(std::string_view cause) const { throw InputError(fmt::format("{}: {}", place(), cause)); }

void JsonValue::expected(std::string_view what) const {
  fail(fmt::format("expected {}, found {}", what, describe(element(handle_))));
}

}  // namespace fenceline
