#pragma once

#include <cstdint>
#include <string>

namespace fenceline::hip {

struct CodePlace {
  // Demangled. Empty if the library has no symbol there.
  std::string function;
  // As in "hip_graph.cpp:120". Empty if it has no debug information.
  std::string line;
};

// From the library's own symbols and DWARF, or those under /usr/lib/debug. Answers are kept, since a runtime that
// crashes does so on hundreds of graphs. Any thread may call it.
CodePlace symbolize(const std::string& library, uint64_t offset);

}  // namespace fenceline::hip
