// What real runtimes' packets show of fences, copy engines and lifetimes.
#include <fmt/format.h>

#include "proptests/suites/jobs/command_test.h"

namespace fenceline {
namespace {

using testing::AllOf;
using testing::Not;

class Packets : public CommandTest {
 protected:
  Ran check(std::string_view graph, std::string_view runtime = "6.3.3") const {
    write("g.dot", fmt::format("digraph {{ {} }}", graph));
    return sh(fmt::format("fenceline check g.dot --policy hip --runtime {}", runtime));
  }
};

class PacketsOfLaterReleases : public Packets {
 protected:
  void SetUp() override {
    if (!has_runtime("6.4.3") || !has_runtime("7.2.4"))
      GTEST_SKIP() << "SKIPPED: ROCm 6.4.3 and 7.2.4 are not both fetched";
  }
};

TEST_F(PacketsOfLaterReleases, ADeviceThatNeverReleasesIsStale) {
  EXPECT_THAT(check("a b p[device=1 writes=x]; a->b a->p", "7.2.4"), Prints(1, "@exit may not see what p wrote"));
}

TEST_F(PacketsOfLaterReleases, AKernelMustAcquireAHostNodesWrite) {
  constexpr std::string_view kGraph = "h[kind=host writes=x] k0 k[reads=x]; k0->h h->k";
  EXPECT_THAT(check(kGraph, "6.4.3"), Exits(0));
  EXPECT_THAT(check(kGraph, "7.2.4"), Prints(1, "add a system acquire before"));
  EXPECT_THAT(sh("fenceline schedule g.dot --policy hip --runtime 7.2.4 | fenceline check -"), Prints(1, "stale"));
}

TEST_F(PacketsOfLaterReleases, AHostNodeIsNamedAsTheUserKnowsIt) {
  EXPECT_THAT(check("p[writes=x] h[kind=host reads=x]; p->h", "7.2.4"),
              AllOf(Prints(1, "add a system fence after ops[0] (run p) on stream 0"), Not(Prints(1, "1000"))));
}

TEST_F(PacketsOfLaterReleases, ALongCopyTakesADmaEngineOnEachRelease) {
  for (const char* runtime : {"6.3.3", "6.4.3", "7.2.4"}) {
    const Ran ran = check("c[kind=memcpy cost_us=48] a r[kind=event_record]; c->r a->r", runtime);
    EXPECT_EQ(ran.out.contains("r can start before c has finished"), runtime[0] == '6') << ran;
    EXPECT_THAT(sh(fmt::format("fenceline schedule g.dot --policy hip --runtime {}", runtime)), Prints(0, "\"dma\""));
  }
}

TEST_F(Packets, NodesThatLeaveNoneHideNoFaultOfTheirBuffer) {
  EXPECT_THAT(check("m[kind=alloc writes=x] f[kind=free writes=x] u[reads=x]; m->f->u"), Prints(1, "lifetime"));
  EXPECT_THAT(sh("fenceline schedule g.dot --policy hip | fenceline check -"), Exits(3));
  EXPECT_THAT(check("m[kind=alloc writes=x] u[reads=x] f[kind=free writes=x]; m->u m->f"), Exits(3));
  EXPECT_THAT(check("m[kind=alloc writes=x] u[reads=x] f[kind=free writes=x]; m->u->f"), Exits(0));
}

}  // namespace
}  // namespace fenceline
