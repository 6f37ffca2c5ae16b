#include "sched/adaptivecpp/runtime.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "model/checker.h"
#include "model/notation.h"

namespace fenceline::acpp {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;
using Ids = std::vector<NodeId>;

constexpr Accessor kRead{.buffer = 0, .writes = false};
constexpr Accessor kWrite{.buffer = 0, .writes = true};

NodeId add(Runtime& runtime, const Accessor& accessor, const Ids& depends_on = {}) {
  return runtime.builder().add_command_group({&accessor, 1}, depends_on);
}

// The requirements of a group's first access node.
Ids conflicts_of(Runtime& runtime, NodeId operation) {
  const auto list = runtime.nodes().requirements(runtime.nodes().requirements(operation).front());
  return {list.begin(), list.end()};
}

TEST(Nodes, TheConstructorNeitherPrunesNorDropsRepeats) {
  Nodes nodes;
  const NodeId a = nodes.create();
  const NodeId b = nodes.create(Ids{a});
  EXPECT_THAT(nodes.requirements(nodes.create(Ids{a, b, a})), ElementsAre(a, b, a));
  const NodeId c = nodes.create();
  nodes.add_requirements(c, Ids{a, b, a});
  EXPECT_THAT(nodes.requirements(c), ElementsAre(b));
}

TEST(Nodes, APollFlagsOneNodeAndAWaitItsAncestorsUpToAFlaggedOne) {
  Nodes nodes;
  Ids chain = {nodes.create()};
  for (int i = 0; i < 3; ++i) chain.push_back(nodes.create(Ids{chain.back()}));
  EXPECT_FALSE(nodes.poll(chain[1]));
  for (const NodeId node : chain) nodes.submit(node);
  EXPECT_FALSE(nodes.poll(chain[1]));
  for (const NodeId node : chain) nodes.fire(node);
  EXPECT_TRUE(nodes.poll(chain[1]));
  nodes.flag_with_ancestors(chain[3]);
  EXPECT_TRUE(nodes.known_complete(chain[2]));
  EXPECT_FALSE(nodes.known_complete(chain[0]));
}

TEST(Nodes, AVirtualNodeIsCompleteWhenAllItsRequirementsAre) {
  Nodes nodes;
  const Ids parts = {nodes.create(), nodes.create()};
  const NodeId both = nodes.create(parts);
  EXPECT_THROW(nodes.submit_virtually(both), std::logic_error);
  for (const NodeId part : parts) nodes.submit(part);
  nodes.submit_virtually(both);
  nodes.fire(parts[0]);
  EXPECT_FALSE(nodes.poll(both));
  nodes.fire(parts[1]);
  EXPECT_TRUE(nodes.poll(both));

  const NodeId nothing = nodes.create();
  nodes.submit_virtually(nothing);
  EXPECT_TRUE(nodes.poll(nothing));
}

TEST(Nodes, TheWalkLooksThroughVirtualNodesButNotCancelledOnes) {
  Nodes nodes;
  const Ids real = {nodes.create(), nodes.create(), nodes.create()};
  for (const NodeId node : real) nodes.submit(node);
  const NodeId passing = nodes.create(Ids{real[1], real[0]});
  const NodeId cancelled = nodes.create(Ids{real[2]});
  const NodeId last = nodes.create(Ids{passing, cancelled, real[0]});
  nodes.submit_virtually(passing);
  nodes.cancel(cancelled);
  nodes.flag_with_ancestors(real[0]);
  EXPECT_THAT(nodes.nonvirtual_requirements(last), ElementsAre(real[1], real[0]));
  EXPECT_FALSE(nodes.known_complete(real[2]));
  EXPECT_FALSE(nodes.cancelled(last));
}

TEST(Nodes, ADestroyedNodeCoversNothing) {
  Nodes nodes;
  const NodeId a = nodes.create();
  const NodeId b = nodes.create(Ids{a});
  const NodeId c = nodes.create(Ids{b});
  nodes.destroy(b);
  const NodeId d = nodes.create();
  nodes.add_requirements(d, Ids{c, a});
  EXPECT_THAT(nodes.requirements(d), ElementsAre(c, a));
  nodes.submit(a);
  EXPECT_THROW(nodes.destroy(a), std::logic_error);
}

TEST(Builder, AWriterRequiresEveryReaderNewestFirstAndSupersedesThem) {
  Runtime runtime;
  const NodeId first = add(runtime, kWrite);
  const Ids readers = {add(runtime, kRead), add(runtime, kRead)};
  EXPECT_THAT(conflicts_of(runtime, readers[1]), ElementsAre(first));
  const NodeId second = add(runtime, kWrite);
  EXPECT_THAT(conflicts_of(runtime, second), ElementsAre(readers[1], readers[0]));
  EXPECT_THAT(runtime.builder().users_of(0), ElementsAre(second));
}

TEST(Builder, AReadSupersedesOnlyAReadWithinTwoEdges) {
  Runtime runtime;
  const NodeId first = add(runtime, kRead);
  const NodeId unrelated = add(runtime, kRead);
  const NodeId after_first = add(runtime, kRead, {first});
  EXPECT_THAT(runtime.builder().users_of(0), ElementsAre(unrelated, after_first));
}

TEST(Builder, DisjointRangesConflictUnlessPagesSeparateThem) {
  const Accessor low{.buffer = 0, .writes = true, .offset = {0, 0, 0}, .range = {1, 1, 10}};
  const Accessor high{.buffer = 0, .writes = true, .offset = {0, 0, 10}, .range = {1, 1, 10}};
  for (const auto& [page, conflicts] : {std::pair(Accessor::kAll, 1U), {8, 1}, {10, 0}}) {
    Runtime runtime;
    runtime.builder().set_page_size(0, {1, 1, page});
    add(runtime, low);
    EXPECT_EQ(conflicts_of(runtime, add(runtime, high)).size(), conflicts) << page;
    EXPECT_EQ(runtime.builder().users_of(0).size(), 2);
  }
}

TEST(Builder, AUserThatIsKnownToBeCompleteIsNotRequired) {
  Runtime runtime;
  const NodeId first = add(runtime, kWrite);
  runtime.submit(first);
  runtime.wait(first);
  EXPECT_THAT(conflicts_of(runtime, add(runtime, kRead)), IsEmpty());
}

// Upstream, which tries every path, takes 16 s for 56 of these.
TEST(Builder, TwoSetsOfBuffersWrittenInTurnBuildQuickly) {
  Runtime runtime;
  NodeId last = 0;
  for (uint32_t kernel = 0; kernel < 1000; ++kernel) {
    const BufferId read_set = kernel / 8 % 2 * 8;
    std::vector<Accessor> accessors = {{8 - read_set + kernel % 8, true}};
    for (BufferId buffer = 0; buffer < 8; ++buffer) accessors.push_back({read_set + buffer, false});
    last = runtime.builder().add_command_group(accessors);
  }
  EXPECT_EQ(conflicts_of(runtime, last).size(), 8);
}

TEST(Lanes, AsBuiltAChainAlternatesBetweenTwoLanes) {
  const Graph chain = graph_of("A>B>C>D>E>F");
  // Two of the waits are the entry fence and the final join.
  EXPECT_EQ(check(schedule_adaptivecpp(chain)).stats.waits, 5 + 2);
  EXPECT_EQ(check(schedule_adaptivecpp(chain, {.settings = {{"FENCELINE_LANE_AFFINITY", "1"}}})).stats.waits, 0);
}

TEST(Lanes, ElisionKeepsTheLatestOnALaneAndForgetsEarlierWaits) {
  Runtime runtime;
  const Ids writers = {add(runtime, kWrite), add(runtime, {1, true})};
  for (const NodeId writer : writers) runtime.submit(writer, {.preferred_lane = 0});
  for (int reader = 0; reader < 2; ++reader) {
    EXPECT_THAT(runtime.submit(add(runtime, kRead, writers), {.preferred_lane = 3}).waits, ElementsAre(writers[1]));
  }
  EXPECT_THAT(runtime.submit(add(runtime, kRead, writers), {.preferred_lane = 0}).waits, IsEmpty());
  EXPECT_EQ(runtime.submit(add(runtime, kRead, writers), {.group = LaneGroup::kHost}).waits, writers);
}

TEST(Runtime, AFailedLaunchCutsTheOrderThroughIt) {
  for (const bool fails : {false, true}) {
    Runtime runtime;
    const Ids operations = {add(runtime, kWrite), add(runtime, kWrite), add(runtime, kRead)};
    runtime.submit(operations[0], {.preferred_lane = 0});
    if (fails) {
      runtime.submit_and_fail(operations[1], {.preferred_lane = 0});
    } else {
      runtime.submit(operations[1], {.preferred_lane = 0});
    }
    runtime.submit(operations[2], {.preferred_lane = 1});
    const Graph graph = graph_of(fails ? "A!x B:disabled!x C?x" : "A!x B!x C?x");
    const Schedule schedule = runtime.schedule(graph, [](NodeId operation) { return operation / 2; });
    EXPECT_EQ(findings_text(check(schedule)), fails ? "unordered A>C" : "ok");
  }
}

TEST(Runtime, DependingOnAnUpdateFlagsALaterWriterCompleteTooEarly) {
  for (const bool depends : {false, true}) {
    Runtime runtime;
    const NodeId update = runtime.builder().add_update(kRead);
    runtime.submit(update, {.group = LaneGroup::kCopy});
    const NodeId writer = add(runtime, kWrite);
    runtime.submit(writer, {.preferred_lane = 0});
    if (depends) runtime.builder().add_command_group({}, Ids{update});
    runtime.wait(update);
    EXPECT_FALSE(runtime.nodes().fired(writer));
    EXPECT_EQ(runtime.nodes().known_complete(writer), depends);
    EXPECT_EQ(runtime.submit(add(runtime, kRead), {.preferred_lane = 1}).waits, depends ? Ids{} : Ids{writer});
  }
}

}  // namespace
}  // namespace fenceline::acpp
