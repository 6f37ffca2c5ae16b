#include "model/schedule.h"

#include "model/testing.h"

namespace fenceline {
namespace {

constexpr std::string_view kEveryOp =
    "0: run A; any g; record a; set s; fence device; 7: wait a; await s; reset s; acquire system; run B; sync";

TEST(Notation, WritesWhatItRead) { EXPECT_EQ(ops_text(launched("A G{g} B", kEveryOp)), kEveryOp); }

TEST(Notation, RefusesWhatItDoesNotKnow) {
  EXPECT_THROW(graph_of("A:rocket"), InputError);
  for (const char* op : {"run B", "jump A", "jump system"}) EXPECT_THROW(launched("A", op), InputError) << op;
}

TEST(Schedule, CountsEventsAndSignalsApart) {
  const Schedule schedule = launched("A B C D", "run D; record a; wait b; wait a; set g");
  EXPECT_EQ(schedule.event_count(), 2U);
  EXPECT_EQ(schedule.signal_count(), 1U);
  EXPECT_EQ(schedule.event_names, (std::vector<std::string>{"a", "b"}));
}

TEST(Schedule, MakesUpNamesThatAreNotTaken) {
  const Schedule schedule{.event_names = {"e2", "e2'"}};
  EXPECT_EQ(schedule.event_name(1), "e2'");
  EXPECT_EQ(schedule.event_name(2), "e2''");
  EXPECT_EQ(schedule.signal_name(0), "g0");
}

TEST(WithoutOps, TheRestOfAWaitListStaysOneOp) {
  Schedule schedule = launched("A", "run A; wait a; wait b; wait c");
  schedule.ops[2].continues = schedule.ops[3].continues = true;
  const Schedule rest = without_ops(schedule, std::vector<OpId>{1});
  EXPECT_EQ(ops_text(rest), "0: run A; wait b; wait c");
  EXPECT_FALSE(rest.ops[1].continues);
  EXPECT_TRUE(rest.ops[2].continues);
}

}  // namespace
}  // namespace fenceline
