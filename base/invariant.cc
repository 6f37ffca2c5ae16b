#include "base/invariant.h"

#include <stdexcept>
#include <string>

namespace fenceline {

void break_invariant(const char* statement, std::source_location place) {
  throw std::logic_error("a fault in fenceline itself, at " + std::string(place.file_name()) + ":" +
                         std::to_string(place.line()) + ": it should hold that " + statement);
}

}  // namespace fenceline
