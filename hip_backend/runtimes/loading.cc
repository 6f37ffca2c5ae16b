#include "hip_backend/runtimes/loading.h"

#include <ranges>

namespace fenceline {

std::vector<std::string> loader_command(const Runtime& runtime) {
  if (!runtime.loader) return {};
  return {*runtime.loader, "--library-path", runtime.library.parent_path()};
}

std::optional<std::string> address_sanitizer_of(const Runtime& runtime, Environment environment) {
  // As ldd does. It prints lines such as "libasan.so.8 => /usr/lib/libasan.so.8 (0x7f00)", and runs no code.
  environment["LD_TRACE_LOADED_OBJECTS"] = "1";
  Command listing{.arguments = loader_command(runtime), .environment = std::move(environment)};
  if (listing.arguments.empty()) listing.arguments.emplace_back("/lib64/ld-linux-x86-64.so.2");
  listing.arguments.push_back(runtime.library);
  const std::string libraries = output_of(listing);
  for (const auto range : std::views::split(libraries, '\n')) {
    constexpr std::string_view kArrow = " => ";
    const std::string_view line(range);
    const size_t arrow = line.find(kArrow);
    const std::string_view name = line.substr(0, arrow);
    if (arrow == std::string_view::npos || !(name.contains("libasan.") || name.contains("libclang_rt.asan"))) continue;
    return std::string(line.substr(0, line.rfind(" (")).substr(arrow + kArrow.size()));
  }
  return std::nullopt;
}

}  // namespace fenceline
