#include "model/random.h"

#include <gmock/gmock.h>

#include <set>
#include <string>

namespace fenceline {
namespace {

template <class Draw>
auto outcomes_of(Draw draw) {
  Random random(1);
  std::set<decltype(draw(random))> outcomes;
  for (int count = 0; count < 200; ++count) outcomes.insert(draw(random));
  return outcomes;
}

// Seeds in baselines and replay commands depend on these.
TEST(Random, IsSplitMix64) {
  Random random(0);
  EXPECT_EQ(random.next(), 0xe220a8397b1dcdaf);
  EXPECT_EQ(random.next(), 0x6e789e6aa1b965f4);
}

TEST(Random, ReachesEveryOutcome) {
  EXPECT_THAT(outcomes_of([](Random& random) { return random.between(3, 5); }), testing::ElementsAre(3, 4, 5));
  EXPECT_THAT(outcomes_of([](Random& random) { return random.one_in(2); }), testing::SizeIs(2));
  const auto shuffled = [](Random& random) {
    std::string letters = "abc";
    random.shuffle(letters);
    return letters;
  };
  EXPECT_THAT(outcomes_of(shuffled), testing::SizeIs(6));
}

}  // namespace
}  // namespace fenceline
