#include "hip_backend/debugging/symbolizer.h"

#include <elfutils/libdwfl.h>
#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <map>
#include <memory>
#include <mutex>

namespace fenceline::hip {
namespace {

// libdw's standard search for debug information may go to the network.
constexpr Dwfl_Callbacks kLocalFilesOnly = {.find_debuginfo = dwfl_build_id_find_debuginfo,
                                            .section_address = dwfl_offline_section_address};

class Library {
 public:
  explicit Library(const std::string& path)
      : module_(
            dwfl_report_elf(session_.get(), path.c_str(), path.c_str(), /*fd=*/-1, /*base=*/0, /*add_p_vaddr=*/true)) {
    dwfl_report_end(session_.get(), nullptr, nullptr);
  }

  const CodePlace& at(uint64_t offset) {
    const auto [entry, is_new] = places_.try_emplace(offset);
    CodePlace& place = entry->second;
    if (!is_new || module_ == nullptr) return place;
    if (const char* symbol = dwfl_module_addrname(module_, offset)) place.function = boost::core::demangle(symbol);
    int line = 0;
    if (const char* file =
            dwfl_lineinfo(dwfl_module_getsrc(module_, offset), nullptr, &line, nullptr, nullptr, nullptr))
      place.line = fmt::format("{}:{}", file, line);
    return place;
  }

 private:
  std::unique_ptr<Dwfl, decltype(&dwfl_end)> session_{dwfl_begin(&kLocalFilesOnly), dwfl_end};
  Dwfl_Module* module_;
  std::map<uint64_t, CodePlace> places_;
};

}  // namespace

CodePlace symbolize(const std::string& library, uint64_t offset) {
  static std::mutex mutex;
  static std::map<std::string, Library> libraries;
  const std::scoped_lock lock(mutex);
  return libraries.try_emplace(library, library).first->second.at(offset);
}

}  // namespace fenceline::hip
