#include "hip_backend/protocol/wire.h"

#include <gtest/gtest.h>

#include "base/error.h"
#include "hip_backend/trace/trace.h"

namespace fenceline::hip {
namespace {

TEST(Wire, NumbersOfEveryLengthComeBackFromOneLine) {
  std::vector<uint64_t> numbers = {~uint64_t{0}, '\n'};
  for (int bit = 0; bit < 64; ++bit) numbers.append_range(std::array{uint64_t{1} << bit, (uint64_t{1} << bit) - 1});
  const std::string line = (WireWriter() << numbers).line();
  EXPECT_FALSE(line.contains('\n'));
  EXPECT_EQ(WireReader(line).read<std::vector<uint64_t>>(), numbers);
}

TEST(Wire, AStructComesBackWholeAndNoPartOfItIsTakenForOne) {
  const Trace trace{.entries = {{.kind = Entry::Kind::kDispatch,
                                 .header = 0xb02,
                                 .after = {7},
                                 .dispatch = {"k", {1, 2, 3}, {4, 5, 6}, {99}}}},
                    .marks = {1},
                    .doubt = "none"};
  const std::string line = (WireWriter() << trace).line();
  EXPECT_EQ(WireReader(line).read<Trace>(), trace);
  for (size_t size = 0; size < line.size(); ++size)
    EXPECT_THROW(WireReader(line.substr(0, size)).read<Trace>(), Undecided) << size;
}

}  // namespace
}  // namespace fenceline::hip
