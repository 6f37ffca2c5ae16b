#include "hip_backend/worker/starting.h"

#include <link.h>

#include <cstdlib>

#include "hip_backend/virtual_gpu/architectures.h"

extern "C" const char fenceline_gfx90a_kernels[], fenceline_gfx90a_kernels_end[];
extern "C" const char fenceline_gfx942_kernels[], fenceline_gfx942_kernels_end[];
extern "C" const char fenceline_gfx1100_kernels[], fenceline_gfx1100_kernels_end[];

namespace fenceline::hip {
namespace {

bool has_loaded_comgr() {
  const auto is_comgr = [](dl_phdr_info* library, size_t, void*) -> int {
    return std::string_view(library->dlpi_name).contains("libamd_comgr");
  };
  return dl_iterate_phdr(is_comgr, nullptr) != 0;
}

}  // namespace

// The loader names one undefined symbol at a time, in whichever library it is.
void load_any_build(const std::string& library, virtual_gpu::Control* gpu) {
  while (true) {
    try {
      return load_runtime(library);
    } catch (const UndefinedSymbol& error) {
      if (error.symbol().starts_with("__asan_"))
        throw Undecided(std::string(error.what()) +
                        "; link a build with Clang's AddressSanitizer with -shared-libasan");
      if (gpu == nullptr || !error.symbol().starts_with("hsa_") || !gpu->define_lacking_call(error.symbol())) throw;
    }
  }
}

std::string virtual_kernel_module() {
  static_assert(virtual_gpu::kArchitectures.size() == 3, "each has its kernels here");
  const char* variable = getenv(virtual_gpu::kArchitectureVariable);
  const std::string_view chosen = variable == nullptr ? "" : variable;
  if (chosen == "gfx942") return {fenceline_gfx942_kernels, fenceline_gfx942_kernels_end};
  if (chosen == "gfx1100") return {fenceline_gfx1100_kernels, fenceline_gfx1100_kernels_end};
  return {fenceline_gfx90a_kernels, fenceline_gfx90a_kernels_end};
}

std::string why_it_does_not_start(const HipError& error, virtual_gpu::Control& gpu) {
  std::string text = "the runtime does not start: " + std::string(error.what());
  // Without it, a runtime says only that there is no device.
  if (!has_loaded_comgr())
    text += "; it has not loaded libamd_comgr, which compiles its own kernels: put that on LD_LIBRARY_PATH";
  virtual_gpu::Lacking lacking = gpu.take_lacking();
  lacking.calls.append_range(lacking.attributes);
  if (!lacking.calls.empty()) text += "; it asked for " + lacking_text(lacking.calls);
  return text + "; AMD_LOG_LEVEL=1 prints its own reasons";
}

std::string lacking_text(std::span<const std::string> names) {
  std::string text;
  for (size_t index = 0; index < names.size(); ++index)
    text += (index == 0 ? "" : index + 1 == names.size() ? " and " : ", ") + names[index];
  return text + ", which the virtual GPU lacks";
}

}  // namespace fenceline::hip
