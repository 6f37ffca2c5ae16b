// What passes between fenceline and its worker: a line of numbers. Both ends are always of one build, so it has no
// version, and a struct is just its members in order.
#pragma once

#include <algorithm>
#include <array>
#include <boost/pfr/core.hpp>
#include <cstdint>
#include <string>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace fenceline::hip {

enum class Request : uint8_t {
  kHello,   // Answer: a Target.
  kRenew,   // The next request meets a runtime that has served no case.
  kTrace,   // A CallList. Answer: a Trace of each recording, up to the first that is stuck or has a doubt.
  kStamp,   // A Pace and a CallList. Answer: the Stamps of its last recording.
  kLaunch,  // A Launch. Answer: its LaunchOutcome.
};

// Starts each answer. The last two are followed by a wait status. The others are followed by whether the worker is now
// leaving, and then by the result or the cause in words.
enum class Status : uint8_t { kDone, kRejected, kUndecided, kCrashed, kTimedOut };

template <class Value>
concept WireNumber = std::is_integral_v<Value> || std::is_enum_v<Value>;

template <class Value>
concept WireStruct = std::is_class_v<Value> && std::is_aggregate_v<Value> && !std::ranges::range<Value>;

template <class Value>
concept WireList = !std::is_same_v<Value, std::string> && requires(Value list) { list.resize(0); };

// Most numbers are small, and a trace has thousands, so one below kLastDigits takes a single byte, from kZero up. A
// larger one first gives its low bits, seven to a byte with the high bit set. No byte is ever a newline.
namespace wire_digits {
inline constexpr uint8_t kZero = '0';
inline constexpr uint8_t kLastDigits = 64;
inline constexpr uint8_t kMore = 0x80;
inline constexpr int kBitsPerByte = 7;
}  // namespace wire_digits

class WireWriter {
 public:
  WireWriter& operator<<(WireNumber auto value) {
    using namespace wire_digits;
    auto number = static_cast<uint64_t>(value);
    for (; number >= kLastDigits; number >>= kBitsPerByte) line_ += static_cast<char>(number | kMore);
    line_ += static_cast<char>(kZero + number);
    return *this;
  }

  // A newline in it becomes a space.
  WireWriter& operator<<(const std::string& text) {
    *this << text.size();
    line_ += text;
    std::ranges::replace(line_.end() - std::ssize(text), line_.end(), '\n', ' ');
    return *this;
  }

  template <class Element, size_t kSize>
  WireWriter& operator<<(const std::array<Element, kSize>& elements) {
    for (const Element& element : elements) *this << element;
    return *this;
  }

  WireWriter& operator<<(const WireList auto& elements) {
    *this << elements.size();
    for (const auto& element : elements) *this << element;
    return *this;
  }

  template <class... Choices>
  WireWriter& operator<<(const std::variant<Choices...>& choice) {
    *this << choice.index();
    std::visit([this](const auto& chosen) { *this << chosen; }, choice);
    return *this;
  }

  WireWriter& operator<<(const WireStruct auto& record) {
    boost::pfr::for_each_field(record, [this](const auto& member) { *this << member; });
    return *this;
  }

  // All that the other has been given.
  WireWriter& append(const WireWriter& other) {
    line_ += other.line_;
    return *this;
  }

  const std::string& line() const { return line_; }

 private:
  std::string line_;
};

// Throws Undecided at a line that WireWriter did not write.
class WireReader {
 public:
  explicit WireReader(std::string line) : line_(std::move(line)) {}

  template <class Value>
  Value read() {
    Value value{};
    *this >> value;
    return value;
  }

  template <WireNumber Number>
  WireReader& operator>>(Number& number) {
    number = static_cast<Number>(next_number());
    return *this;
  }

  WireReader& operator>>(std::string& text) {
    const size_t size = next_size();
    text.assign(line_, std::exchange(position_, position_ + size), size);
    return *this;
  }

  template <class Element, size_t kSize>
  WireReader& operator>>(std::array<Element, kSize>& elements) {
    for (Element& element : elements) *this >> element;
    return *this;
  }

  WireReader& operator>>(WireList auto& elements) {
    elements.resize(next_size());
    for (auto& element : elements) *this >> element;
    return *this;
  }

  template <class... Choices>
  WireReader& operator>>(std::variant<Choices...>& choice) {
    using Choice = std::variant<Choices...>;
    static constexpr std::array kReaders = {
        +[](WireReader& reader, Choice& into) { reader >> into.template emplace<Choices>(); }...};
    const uint64_t index = next_number();
    if (index >= kReaders.size()) refuse();
    kReaders[index](*this, choice);
    return *this;
  }

  WireReader& operator>>(WireStruct auto& record) {
    boost::pfr::for_each_field(record, [this](auto& member) { *this >> member; });
    return *this;
  }

 private:
  [[noreturn]] static void refuse();
  uint64_t next_long_number();

  uint64_t next_number() {
    // Past the end, this reads the string's closing zero, which is no digit.
    const uint8_t digit = line_[position_] - wire_digits::kZero;
    if (digit >= wire_digits::kLastDigits) return next_long_number();
    ++position_;
    return digit;
  }

  // Of a string or a vector, whose elements each take at least a byte.
  size_t next_size() {
    const uint64_t size = next_number();
    if (size > line_.size() - position_) refuse();
    return size;
  }

  std::string line_;
  size_t position_ = 0;
};

}  // namespace fenceline::hip
