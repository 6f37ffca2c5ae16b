#include "sched/settings.h"

#include <charconv>

namespace fenceline {

uint32_t number_setting(const PolicyOptions& options, std::string_view name, uint32_t otherwise) {
  const auto found = options.settings.find(name);
  if (found == options.settings.end()) return otherwise;
  const std::string& text = found->second;
  uint32_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) {
    throw InputError("the setting " + found->first + " takes a whole number from 0 to 4294967295, not \"" + text +
                     "\"");
  }
  return value;
}

}  // namespace fenceline
