// HSA's loader. Nothing is executed, so loading only lays out the ELF segments and lists the dynamic symbols.
#include "hip_backend/virtual_gpu/code_objects.h"

#include <elf.h>

#include <algorithm>
#include <map>
#include <span>
#include <unordered_map>

#include "hip_backend/virtual_gpu/state.h"

namespace fenceline::virtual_gpu {
namespace {

// A kernel is known by its descriptor, the symbol NAME.kd, which holds the size of its arguments.
constexpr std::string_view kDescriptorSuffix = ".kd";
constexpr size_t kArgumentBytesOffset = 8;

struct Symbol {
  char* address;
  uint32_t size;
  bool is_kernel;
};

struct Executable {
  std::vector<char> image;
  std::map<std::string, Symbol> symbols;

  static Executable& of(hsa_executable_t handle) { return *reinterpret_cast<Executable*>(handle.handle); }
};

std::unordered_map<uint64_t, Kernel>& kernels() {
  static auto* const loaded = new std::unordered_map<uint64_t, Kernel>;
  return *loaded;
}

template <class Element>
std::span<const Element> table(const char* file, size_t offset, size_t count) {
  return {reinterpret_cast<const Element*>(file + offset), count};
}

void lay_out(const char* file, const Elf64_Ehdr& header, Executable& executable) {
  for (const Elf64_Phdr& segment : table<Elf64_Phdr>(file, header.e_phoff, header.e_phnum)) {
    if (segment.p_type != PT_LOAD) continue;
    executable.image.resize(std::max(executable.image.size(), segment.p_vaddr + segment.p_memsz));
    std::copy_n(file + segment.p_offset, segment.p_filesz, executable.image.data() + segment.p_vaddr);
  }
}

void list_symbols(const char* file, const Elf64_Ehdr& header, Executable& executable) {
  const auto sections = table<Elf64_Shdr>(file, header.e_shoff, header.e_shnum);
  for (const Elf64_Shdr& section : sections) {
    if (section.sh_type != SHT_DYNSYM) continue;
    for (const Elf64_Sym& symbol : table<Elf64_Sym>(file, section.sh_offset, section.sh_size / sizeof(Elf64_Sym))) {
      if (ELF64_ST_TYPE(symbol.st_info) != STT_OBJECT) continue;
      const std::string name = file + sections[section.sh_link].sh_offset + symbol.st_name;
      char* address = executable.image.data() + symbol.st_value;
      executable.symbols[name] = {address, static_cast<uint32_t>(symbol.st_size), name.ends_with(kDescriptorSuffix)};
      if (!name.ends_with(kDescriptorSuffix)) continue;
      Kernel& kernel = kernels()[reinterpret_cast<uint64_t>(address)];
      kernel.name = name.substr(0, name.size() - kDescriptorSuffix.size());
      std::memcpy(&kernel.argument_bytes, address + kArgumentBytesOffset, sizeof kernel.argument_bytes);
    }
  }
}

}  // namespace

const Kernel* kernel_at(uint64_t descriptor) {
  const auto found = kernels().find(descriptor);
  return found == kernels().end() ? nullptr : &found->second;
}

extern "C" {

hsa_status_t hsa_code_object_reader_create_from_memory(const void* file, size_t, hsa_code_object_reader_t* out) {
  return put(out, file);
}

hsa_status_t hsa_code_object_reader_destroy(hsa_code_object_reader_t) { return kOk; }

hsa_status_t hsa_executable_create_alt(hsa_profile_t, hsa_default_float_rounding_mode_t, const char*,
                                       hsa_executable_t* out) {
  return put(out, new Executable);
}

hsa_status_t hsa_executable_load_agent_code_object(hsa_executable_t handle, hsa_agent_t,
                                                   hsa_code_object_reader_t reader, const char*,
                                                   hsa_loaded_code_object_t*) {
  const Lock lock = enter();
  const auto* file = reinterpret_cast<const char*>(reader.handle);
  const Elf64_Ehdr& header = table<Elf64_Ehdr>(file, 0, 1).front();
  lay_out(file, header, Executable::of(handle));
  list_symbols(file, header, Executable::of(handle));
  return kOk;
}

hsa_status_t hsa_executable_freeze(hsa_executable_t, const char*) { return kOk; }

hsa_status_t hsa_executable_destroy(hsa_executable_t handle) {
  const Lock lock = enter();
  for (const auto& [name, symbol] : Executable::of(handle).symbols)
    kernels().erase(reinterpret_cast<uint64_t>(symbol.address));
  delete &Executable::of(handle);
  return kOk;
}

hsa_status_t hsa_executable_get_symbol_by_name(hsa_executable_t handle, const char* name, const hsa_agent_t*,
                                               hsa_executable_symbol_t* out) {
  const auto& symbols = Executable::of(handle).symbols;
  const auto found = symbols.find(name);
  return found == symbols.end() ? HSA_STATUS_ERROR_INVALID_SYMBOL_NAME : put(out, &found->second);
}

// The runtime iterates only to add up the size of constant variables, which nothing here depends on.
hsa_status_t hsa_executable_iterate_symbols(hsa_executable_t,
                                            hsa_status_t (*)(hsa_executable_t, hsa_executable_symbol_t, void*), void*) {
  return kOk;
}

hsa_status_t hsa_executable_symbol_get_info(hsa_executable_symbol_t handle, hsa_executable_symbol_info_t attribute,
                                            void* out) {
  const Symbol& symbol = *reinterpret_cast<const Symbol*>(handle.handle);
  switch (attribute) {
    case HSA_EXECUTABLE_SYMBOL_INFO_TYPE:
      return put(out, symbol.is_kernel ? HSA_SYMBOL_KIND_KERNEL : HSA_SYMBOL_KIND_VARIABLE);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_OBJECT:
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS:
      return put(out, symbol.address);
    case HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE:
      return put(out, symbol.size);
    case HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_DYNAMIC_CALLSTACK:
      return put(out, false);
    default:
      return unknown_attribute(__func__, attribute);
  }
}

}  // extern "C"
}  // namespace fenceline::virtual_gpu
