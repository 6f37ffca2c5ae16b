// What our own code takes for granted, as checks. They stay on in every build: a checker that has gone wrong must end
// without a verdict, and not with an ok.
#pragma once

#include <source_location>

namespace fenceline {

// Throws std::logic_error, which names the place.
[[noreturn]] void break_invariant(const char* statement, std::source_location place);

// `statement` says in words what holds.
inline void invariant(bool holds, const char* statement, std::source_location place = std::source_location::current()) {
  if (!holds) [[unlikely]]
    break_invariant(statement, place);
}

}  // namespace fenceline
