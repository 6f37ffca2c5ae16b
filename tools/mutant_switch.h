// What tools/mutate.py puts at the top of each source that it instruments. The environment says what a run does:
//
//     MUTANT=17               mutant 17 is live, and all other code behaves as written
//     MUTANT_COVERAGE=FILE    byte N of FILE is set once mutant N would have made a difference
#ifndef FENCELINE_MUTANT_SWITCH_H  // Not a pragma: the text is pasted into many files.
#define FENCELINE_MUTANT_SWITCH_H

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstdlib>

namespace mutant {

inline char* map_coverage() {
  const char* path = std::getenv("MUTANT_COVERAGE");
  if (path == nullptr) return nullptr;
  const int file = open(path, O_RDWR);
  void* bytes = mmap(nullptr, lseek(file, 0, SEEK_END), PROT_WRITE, MAP_SHARED, file, 0);
  if (bytes == MAP_FAILED) std::abort();
  return static_cast<char*>(bytes);
}

// Mutants count from 1.
inline const int chosen = std::getenv("MUTANT") == nullptr ? 0 : std::atoi(std::getenv("MUTANT"));
inline char* const coverage = map_coverage();

// Call it only where the mutant would differ from the original.
[[gnu::always_inline]] inline bool is_live(int id) {
  if (coverage != nullptr) [[unlikely]] {
    coverage[id] = 1;
  }
  return id == chosen;
}

[[gnu::always_inline]] inline bool force(int id, bool forced, bool value) {
  return value != forced && is_live(id) ? forced : value;
}

[[gnu::always_inline]] inline int one(int id) { return is_live(id) ? 0 : 1; }

template <class T>
const T& min(int id, const T& a, const T& b) {
  return (b < a) != (a != b && is_live(id)) ? b : a;
}

template <class T>
const T& max(int id, const T& a, const T& b) {
  return (a < b) != (a != b && is_live(id)) ? b : a;
}

// `a < b` is written `a <= Boundary{id, true, false} <= b`. That binds alike, so the operands need not be parsed.
struct Boundary {
  int id;
  bool if_less;
  bool if_equal;
};

template <class Left>
struct HalfComparison {
  Left left;
  Boundary boundary;

  // Constrained, so that the compiler blames the line that compares something else.
  template <class Right>
    requires requires(Left a, Right b) { static_cast<bool>(a == b); }
  [[gnu::always_inline]] bool operator<=(const Right& right) const {
    if (left == right) return boundary.if_equal != is_live(boundary.id);
    return (left < right) == boundary.if_less;
  }
};

template <class Left>
[[gnu::always_inline]] inline HalfComparison<Left> operator<=(const Left& left, Boundary boundary) {
  return {left, boundary};
}

}  // namespace mutant

#endif
