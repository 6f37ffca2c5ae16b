// HIP as a table of functions. All that differs between AMD and NVIDIA is in the file that fills it.
#pragma once

#include <stdexcept>
#include <string>

#include "base/error.h"
#include "hip_backend/api/functions.h"
#ifdef __HIP_PLATFORM_NVIDIA__
#include "hip_backend/api/nvidia_headers.h"
#else
#include "hip_backend/api/types.h"
#endif

namespace fenceline::hip {

struct Api {
#define FENCELINE_DECLARE(name, ...) hipError_t (*name)(__VA_ARGS__);  // NOLINT(bugprone-macro-parentheses)
  FENCELINE_HIP_FUNCTIONS(FENCELINE_DECLARE)
#undef FENCELINE_DECLARE
  const char* (*hipGetErrorName)(hipError_t);
};

inline Api api;

// The dynamic loader found no definition of something that the runtime imports.
class UndefinedSymbol : public Undecided {
 public:
  UndefinedSymbol(const std::string& message, std::string symbol) : Undecided(message), symbol_(std::move(symbol)) {}
  const std::string& symbol() const { return symbol_; }

 private:
  std::string symbol_;
};

// Throws Undecided. NVIDIA's HIP is linked in, and ignores the path.
void load_runtime(const std::string& library);

// stamp_kernel.hip as a module that device 0 can load. Throws Undecided.
std::string stamp_kernel_module();
// The rate of that kernel's clock.
double device_ticks_per_us();

// The runtime refused a call.
class HipError : public std::runtime_error {
 public:
  HipError(hipError_t code, const char* call)
      : std::runtime_error(std::string(call) + " returned " + api.hipGetErrorName(code)), code_(code) {}
  hipError_t code() const { return code_; }

 private:
  hipError_t code_;
};

inline void check(hipError_t result, const char* call) {
  if (result != hipSuccess) throw HipError(result, call);
}

#define HIP_CALL(function, ...) ::fenceline::hip::check(::fenceline::hip::api.function(__VA_ARGS__), #function)

}  // namespace fenceline::hip
