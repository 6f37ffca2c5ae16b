#include "hip_backend/virtual_gpu/newer_calls.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <filesystem>
#include <utility>

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {
namespace {

// More than HSA has calls.
constexpr size_t kMaxCalls = 256;
constexpr size_t kMaxNameBytes = 254;

std::vector<std::string>& defined_names() {
  static auto* const names = new std::vector<std::string>;
  return *names;
}

// A function cannot tell by which name it was called, so each name gets one of its own.
constexpr auto kRefusers = []<size_t... kIndices>(std::index_sequence<kIndices...>) {
  return std::array{+[] { return refuse_call(defined_names()[kIndices]); }...};
}(std::make_index_sequence<kMaxCalls>());

// The only way to give the loader a symbol is a shared library. This is the least of one: it has no code, and one
// absolute symbol, whose value is the address of a function that is loaded already.
struct OneSymbolLibrary {
  OneSymbolLibrary(const std::string& name, int (*function)()) {
    name.copy(&strings[1], kMaxNameBytes);
    symbols[1] = {.st_name = 1,
                  .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
                  .st_shndx = SHN_ABS,
                  .st_value = reinterpret_cast<Elf64_Addr>(function)};
    const auto segment = [](Elf64_Word type, size_t offset, size_t size, size_t alignment) {
      return Elf64_Phdr{type, PF_R | PF_W, offset, offset, offset, size, size, alignment};
    };
    segments = {segment(PT_LOAD, 0, sizeof *this, getpagesize()),
                segment(PT_DYNAMIC, offsetof(OneSymbolLibrary, dynamic), sizeof dynamic, alignof(Elf64_Dyn)),
                // Without this it would ask for an executable stack.
                segment(PT_GNU_STACK, 0, 0, 0)};
    dynamic = {{{DT_HASH, {offsetof(OneSymbolLibrary, hash_table)}},
                {DT_SYMTAB, {offsetof(OneSymbolLibrary, symbols)}},
                {DT_SYMENT, {sizeof(Elf64_Sym)}},
                {DT_STRTAB, {offsetof(OneSymbolLibrary, strings)}},
                {DT_STRSZ, {sizeof strings}},
                {DT_NULL, {0}}}};
  }

  Elf64_Ehdr header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                       .e_type = ET_DYN,
                       .e_machine = EM_X86_64,
                       .e_version = EV_CURRENT,
                       .e_phoff = sizeof(Elf64_Ehdr),
                       .e_ehsize = sizeof(Elf64_Ehdr),
                       .e_phentsize = sizeof(Elf64_Phdr),
                       .e_phnum = 3};
  std::array<Elf64_Phdr, 3> segments;
  std::array<Elf64_Dyn, 6> dynamic;
  // The first of each is null.
  std::array<Elf64_Sym, 2> symbols{};
  std::array<char, kMaxNameBytes + 2> strings{};
  // One bucket and two chain entries. The bucket holds symbol 1, where the chain ends.
  std::array<Elf64_Word, 6> hash_table = {1, 2, 1, STN_UNDEF, STN_UNDEF};
};

}  // namespace

bool define_newer_call(const std::string& name) {
  std::vector<std::string>& names = defined_names();
  if (names.size() == kMaxCalls || name.size() > kMaxNameBytes || std::ranges::contains(names, name)) return false;
  const OneSymbolLibrary library(name, kRefusers[names.size()]);
  names.push_back(name);
  // It stays open, since the loader would take another file with the same path for this one.
  const int file = memfd_create(name.substr(0, 200).c_str(), MFD_CLOEXEC);
  if (write(file, &library, sizeof library) != sizeof library) return false;
  // A debugger opens each library by its path, where "self" would be the debugger.
  const auto path = std::filesystem::canonical("/proc/self") / "fd" / std::to_string(file);
  return dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL) != nullptr;
}

}  // namespace fenceline::virtual_gpu
