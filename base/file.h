// Text in and out. An input keeps its name, so that an error can say where it is; an output replaces its file
// atomically, so that a failed run loses nothing.
#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace fenceline {

inline constexpr size_t kMaxFileBytes = size_t{1} << 30;

class Source {
 public:
  // Drops a byte order mark. Throws InputError if `text` is not text or is too long.
  Source(std::string name, std::string text);
  // "-" is standard input.
  static Source read(const std::string& path);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  // As in "graph.json:3:14", for a byte of text().
  std::string place(size_t offset) const;
  // These throw InputError.
  [[noreturn]] void fail(std::string_view cause) const;
  [[noreturn]] void fail_at(size_t offset, std::string_view cause) const;

 private:
  std::string name_;
  std::string text_;
};

// "-" is standard output. A file is replaced whole or not at all, keeps its mode, and is found through symbolic links.
// Devices, pipes and the likes of /dev/stdout are written to as they are. Throws InputError.
void write_file(const std::string& path, std::string_view text);

}  // namespace fenceline
