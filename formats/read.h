// Reads a graph or a schedule in any format that docs/files.md lists. The text itself says which it is.
#pragma once

#include <string>

#include "base/file.h"
#include "formats/document.h"

namespace fenceline {

// These throw InputError, which names the file, the place and the cause.
Document read_document(Source source);
// "-" is standard input.
inline Document read_document(const std::string& path) { return read_document(Source::read(path)); }
inline Document parse_document(std::string text, std::string name = "<text>") {
  return read_document(Source(std::move(name), std::move(text)));
}

}  // namespace fenceline
