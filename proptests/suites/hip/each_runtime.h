// A fixture that runs a test on each ROCm release, and skips aloud where one has not been fetched.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>

#include "hip_backend/hip_backend.h"

namespace fenceline {

class EachRuntime : public testing::TestWithParam<RuntimeInfo> {
 protected:
  void SetUp() override {
    if (!GetParam().runtime) GTEST_SKIP() << "SKIPPED: run `fenceline runtimes fetch " << release() << "` first";
  }
  static const std::string& release() { return GetParam().version; }
  static HipOptions options() { return {.runtime = release()}; }
};

inline void PrintTo(const RuntimeInfo& runtime, std::ostream* out) { *out << runtime.version; }

#define FOR_EACH_RUNTIME(fixture)                                                                    \
  INSTANTIATE_TEST_SUITE_P(Rocm, fixture, testing::ValuesIn(list_runtimes()), [](const auto& test) { \
    std::string name = test.param.version;                                                           \
    std::ranges::replace(name, '.', '_');                                                            \
    return name;                                                                                     \
  })

}  // namespace fenceline
