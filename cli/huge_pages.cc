// Asks for huge pages under large blocks. Without them, page faults take two fifths of a command on a large file.
#include <sys/mman.h>

#include <cstdint>
#include <cstdlib>
#include <new>

// The sanitizers bring allocators of their own.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

void* operator new(size_t bytes) {
  constexpr size_t kLargeBytes = 4 << 20;
  constexpr size_t kPageBytes = 4096;
  void* block = std::malloc(bytes);
  if (block == nullptr) throw std::bad_alloc();
  if (bytes >= kLargeBytes) {
    const size_t into_page = reinterpret_cast<uintptr_t>(block) % kPageBytes;
    madvise(static_cast<char*>(block) - into_page, bytes + into_page, MADV_HUGEPAGE);
  }
  return block;
}

void operator delete(void* block) noexcept { std::free(block); }
void operator delete(void* block, size_t /*bytes*/) noexcept { std::free(block); }

#endif
