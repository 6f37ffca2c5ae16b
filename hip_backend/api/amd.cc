// Fills the table from an AMD runtime, which is loaded at run time so that any release can be tested.
#include <dlfcn.h>

#include "base/error.h"
#include "hip_backend/api/api.h"

extern "C" const char fenceline_amd_stamp_kernel[], fenceline_amd_stamp_kernel_end[];

namespace fenceline::hip {
namespace {

void* runtime_handle = nullptr;

void* open_library(const std::string& path) {
  void* handle = dlopen(path.c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (handle != nullptr) return handle;
  const std::string reason = dlerror();
  constexpr std::string_view kUndefined = "undefined symbol: ";
  if (const size_t found = reason.find(kUndefined); found != std::string::npos) {
    const std::string symbol = reason.substr(found + kUndefined.size());
    throw UndefinedSymbol("cannot load the runtime: " + reason, symbol.substr(0, symbol.find(',')));
  }
  throw Undecided("cannot load the runtime: " + reason);
}

template <class Function>
void bind(void* handle, const char* name, Function*& function) {
  function = reinterpret_cast<Function*>(dlsym(handle, name));
  if (function == nullptr)
    throw Undecided(std::string("the runtime has no ") + name + ": is it libamdhip64 6.1 or later?");
}

}  // namespace

#define FENCELINE_BIND(name, ...) bind(handle, #name, api.name);

void load_runtime(const std::string& library) {
  void* handle = runtime_handle = open_library(library);
  FENCELINE_HIP_FUNCTIONS(FENCELINE_BIND)
  FENCELINE_BIND(hipGetErrorName)
}

std::string stamp_kernel_module() { return {fenceline_amd_stamp_kernel, fenceline_amd_stamp_kernel_end}; }

double device_ticks_per_us() {
  hipError_t (*get_attribute)(int*, hipDeviceAttribute_t, int) = nullptr;
  bind(runtime_handle, "hipDeviceGetAttribute", get_attribute);
  int kilohertz = 0;
  check(get_attribute(&kilohertz, hipDeviceAttributeWallClockRate, /*device=*/0), "hipDeviceGetAttribute");
  return kilohertz / 1e3;
}

}  // namespace fenceline::hip
