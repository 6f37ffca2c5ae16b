#include "hip_backend/debugging/last_words.h"

#include <fmt/format.h>

#include <filesystem>
#include <ranges>
#include <sstream>

#include "hip_backend/debugging/conventions.h"
#include "hip_backend/debugging/symbolizer.h"
#include "hip_backend/virtual_gpu/control.h"

namespace fenceline::hip {
namespace {

std::string frame_text(std::string_view fields) {
  std::istringstream in{std::string(fields)};
  uint64_t offset = 0;
  std::string exported;
  std::string library;
  std::getline(in >> std::hex >> offset >> exported >> std::ws, library);
  if (library == kVirtualGpuDescriptor) return exported == "-" ? "the virtual GPU" : exported + " in the virtual GPU";
  const CodePlace place = symbolize(library, offset);
  if (!place.function.empty() && !place.line.empty()) return fmt::format("{} at {}", place.function, place.line);
  return fmt::format("{}{}+{:#x}", place.function.empty() ? "" : place.function + " in ",
                     std::filesystem::path(library).filename().string(), offset);
}

}  // namespace

LastWords::LastWords(std::string_view error_output) {
  for (const auto range : std::views::split(error_output, '\n')) {
    std::string_view line(range);
    // The runtime may have died in the middle of a line.
    if (const size_t marker = line.find(kFrameMarker); marker != std::string_view::npos) {
      frames.push_back(frame_text(line.substr(marker + kFrameMarker.size())));
      line = line.substr(0, marker);
    } else if (const size_t call = line.find(virtual_gpu::kLackingCallMarker); call != std::string_view::npos) {
      lacking_call = line.substr(call + virtual_gpu::kLackingCallMarker.size());
    }
    if (!line.empty()) printed.emplace_back(line);
  }
}

std::string LastWords::text() const {
  std::string text = frames.empty() ? "" : "\nbacktrace:";
  for (const auto& [depth, frame] : std::views::enumerate(frames)) text += fmt::format("\n  #{} {}", depth, frame);
  if (!printed.empty()) text += "\nit printed:";
  for (const std::string& line : printed) text += "\n  " + line;
  return text;
}

}  // namespace fenceline::hip
