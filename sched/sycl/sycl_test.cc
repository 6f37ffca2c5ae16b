#include <gtest/gtest.h>

#include "model/checker.h"
#include "model/notation.h"
#include "sched/sycl/builder.h"
#include "sched/sycl/partitions.h"

namespace fenceline::sycl {
namespace {

constexpr GraphProperties kWithBuffers{.assume_buffer_outlives_graph = true};

CommandGroup group(const std::string& id, std::vector<Handle> depends_on = {}) {
  return {.node = {.id = id}, .depends_on = std::move(depends_on)};
}
CommandGroup group(const std::string& id, Mode mode) { return {.node = {.id = id}, .accessors = {{"b", mode}}}; }
CommandGroup barrier(std::vector<Handle> wait_list = {}) {
  return {.node = {.id = "_"}, .depends_on = std::move(wait_list), .barrier = true};
}

// As in "AB BC", in the order added.
std::string edges_of(const Builder& builder) {
  const Graph graph = builder.finalize();
  std::string text;
  for (const auto [from, to] : graph.edges())
    text.append(text.empty() ? "" : " ").append(graph.name(from)).append(graph.name(to));
  return text;
}

std::string verdict(const Graph& graph, const PolicyOptions& options = {}) {
  return findings_text(check_with_relaunch(schedule_sycl_graph(graph, options)));
}

std::string partitions_text(std::string_view text) {
  const Graph graph = graph_of(text);
  std::string listed;
  for (const Partition& partition : find_partitions(graph)) {
    listed += '{';
    for (const NodeId node : partition.nodes) listed += graph.name(node);
    listed += '}';
  }
  return listed;
}

TEST(Explicit, PredecessorsAreTheUnionOfPropertyHandlerAndAccessors) {
  Builder builder(kWithBuffers);
  const Handle a = builder.add(group("A"));
  const Handle b = builder.add(group("B"));
  builder.add(group("C", Mode::kWrite));
  builder.add({.node = {.id = "D"}, .accessors = {{"b", Mode::kRead}}, .depends_on = {b, a}}, {.depends_on = {a}});
  builder.add(group("E"));
  builder.add(group("F"), {.depends_on_all_leaves = true});
  EXPECT_EQ(edges_of(builder), "AD BD CD DF EF");
}

TEST(Explicit, ABadEdgeIsRefusedAndLeavesNoTrace) {
  Builder builder;
  Builder other;
  const Handle foreign = other.add(group("X"));
  const Handle a = builder.add(group("A"));
  const Handle b = builder.add(group("B"));
  builder.make_edge(b, a);
  builder.make_edge(b, a);
  EXPECT_THROW(builder.make_edge(a, a), Invalid);
  EXPECT_THROW(builder.make_edge(a, b), Invalid);
  EXPECT_THROW(builder.make_edge(a, foreign), Invalid);
  EXPECT_THROW(builder.add(group("C", {foreign})), Invalid);
  EXPECT_THROW(builder.add(barrier()), Invalid);
  EXPECT_EQ(builder.finalize(), graph_of("A B B>A"));
}

TEST(Explicit, NoCycleCheckLeavesTheCycleToFinalize) {
  Builder builder({.no_cycle_check = true});
  const Handle a = builder.add(group("A"));
  builder.make_edge(builder.add(group("B", {a})), a);
  EXPECT_THROW(builder.finalize(), CycleError);
}

TEST(Accessors, NeedABufferThatOutlivesTheGraphAndDoesNotWriteBack) {
  EXPECT_THROW(Builder().add(group("A", Mode::kRead)), Invalid);
  EXPECT_THROW(Builder(kWithBuffers).add({.accessors = {{"b", Mode::kRead, /*writes_back=*/true}}}), Invalid);
}

TEST(Accessors, AsBuiltOnlyAReadAfterAWriteIsOrdered) {
  struct Pair {
    Mode first;
    Mode second;
    bool as_built;
  };
  for (const Pair pair : {Pair{Mode::kWrite, Mode::kRead, true},
                          {Mode::kDiscardWrite, Mode::kAtomic, true},
                          {Mode::kRead, Mode::kWrite, false},
                          {Mode::kRead, Mode::kReadWrite, false},
                          {Mode::kWrite, Mode::kWrite, false},
                          {Mode::kWrite, Mode::kDiscardReadWrite, false}}) {
    for (const bool every_hazard : {false, true}) {
      Builder builder({.assume_buffer_outlives_graph = true, .order_every_hazard = every_hazard});
      builder.add(group("A", pair.first));
      builder.add(group("B", pair.second));
      EXPECT_EQ(verdict(builder.finalize()), pair.as_built || every_hazard ? "ok" : "unordered A>B");
    }
  }
}

TEST(Accessors, AReadSkipsAWriterThatAnotherFollowsDirectly) {
  Builder builder(kWithBuffers);
  for (const char* id : {"A", "B"}) builder.add(group(id, Mode::kReadWrite));
  for (const char* id : {"C", "D"}) builder.add(group(id, Mode::kRead));
  EXPECT_EQ(edges_of(builder), "AB BC BD");
}

TEST(Recording, AnInOrderQueueChainsOnlyItsOwnNodes) {
  Builder builder;
  const QueueId in_order = builder.make_queue({.in_order = true});
  const QueueId other = builder.make_queue();
  builder.begin_recording(in_order);
  builder.begin_recording(other);
  builder.record(in_order, group("A"));
  for (const char* id : {"X", "Y"}) builder.record(other, group(id));
  builder.record(in_order, group("B"));
  EXPECT_EQ(edges_of(builder), "AB");
}

TEST(Recording, ForbidsExplicitCallsAndWaits) {
  Builder builder;
  const QueueId queue = builder.make_queue();
  EXPECT_THROW(builder.begin_recording(builder.make_queue({.device = 1})), Invalid);
  builder.begin_recording(queue);
  const Handle a = *builder.record(queue, group("A"));
  const Handle b = *builder.record(queue, group("B"));
  EXPECT_THROW(builder.begin_recording(queue), Invalid);
  EXPECT_THROW(builder.add(group("C")), Invalid);
  EXPECT_THROW(builder.make_edge(a, b), Invalid);
  EXPECT_THROW(builder.wait(queue), Invalid);
  EXPECT_THROW(builder.wait(a), Invalid);
  builder.end_recording(queue);
  builder.wait(queue);
  builder.make_edge(a, b);
  EXPECT_EQ(edges_of(builder), "AB");
}

TEST(Recording, SpreadsToAQueueThatDependsOnARecordedEvent) {
  Builder builder;
  const QueueId first = builder.make_queue();
  const QueueId second = builder.make_queue();
  builder.begin_recording(first);
  const Handle a = *builder.record(first, group("A"));
  EXPECT_FALSE(builder.record(second, group("X")));
  builder.record(second, group("B", {a}));
  EXPECT_TRUE(builder.recording(second));
  EXPECT_EQ(builder.finalize(), graph_of("A>B"));
}

TEST(Recording, ABarrierWaitsForItsListOrElseItsQueuesLeaves) {
  for (const bool with_list : {false, true}) {
    Builder builder;
    const QueueId queue = builder.make_queue();
    builder.begin_recording(queue);
    const Handle a = *builder.record(queue, group("A"));
    builder.record(queue, group("B"));
    builder.record(queue, with_list ? barrier({a}) : barrier());
    for (const char* id : {"C", "D"}) builder.record(queue, group(id));
    EXPECT_EQ(edges_of(builder), with_list ? "A_ _C _D" : "A_ B_ _C _D");
  }
}

TEST(Recording, ABarrierMissesANodeWithASuccessorOnAnotherQueue) {
  Builder builder;
  const QueueId first = builder.make_queue();
  builder.begin_recording(first);
  const Handle a = *builder.record(first, group("A"));
  builder.record(builder.make_queue(), group("B", {a}));
  builder.record(first, barrier());
  builder.record(first, group("C"));
  EXPECT_EQ(edges_of(builder), "AB _C");
}

// `submitted` are ordered one after the other, yet the graph is no single path.
void expect_ordered_but_no_path(const Builder& builder, const std::vector<NodeId>& submitted) {
  const Graph graph = builder.finalize();
  const NodeOrder order = happens_before(schedule_sycl_graph(graph));
  for (size_t i = 1; i < submitted.size(); ++i) EXPECT_TRUE(order.ordered(submitted[i - 1], submitted[i]));
  EXPECT_FALSE(find_partitions(graph).front().in_order);
}

TEST(LinearSubmit, AloneItMakesASinglePath) {
  Builder builder;
  for (const char* id : {"A", "B", "C"}) builder.submit(group(id));
  EXPECT_EQ(edges_of(builder), "AB BC");
  EXPECT_TRUE(find_partitions(builder.finalize()).front().in_order);
}

TEST(LinearSubmit, AnAccessorAddsAnEdge) {
  Builder builder(kWithBuffers);
  builder.submit(group("A", Mode::kWrite));
  builder.submit(group("B"));
  builder.submit(group("C", Mode::kRead));
  EXPECT_EQ(edges_of(builder), "AB BC AC");
  expect_ordered_but_no_path(builder, {0, 1, 2});
}

TEST(LinearSubmit, SoDoesDependsOn) {
  Builder builder;
  const Handle x = builder.add(group("X"));
  builder.submit(group("A"));
  builder.submit(group("B", {x}));
  EXPECT_EQ(edges_of(builder), "AB XB");
  expect_ordered_but_no_path(builder, {1, 2});
}

TEST(LinearSubmit, AnExplicitJoinBetweenTwoCallsBranchesOff) {
  Builder builder;
  builder.submit(group("A"));
  builder.add(group("X"));
  builder.add(group("J"), {.depends_on_all_leaves = true});
  builder.submit(group("B"));
  EXPECT_EQ(edges_of(builder), "AJ XJ AB");
  expect_ordered_but_no_path(builder, {0, 3});
}

TEST(Partitions, AHostTaskStandsBetweenItsAncestorsAndItsDescendants) {
  EXPECT_EQ(partitions_text("A H:host B C A>H>B>C"), "{A}{H}{BC}");
  EXPECT_EQ(verdict(graph_of("A H:host B C A>H>B>C")), "ok");
}

TEST(Partitions, AHostTaskCreatedBeforeItsAncestorIsNumberedAgain) {
  EXPECT_EQ(partitions_text("G:host H:host A B C A>H>B>G C>G"), "{CA}{H}{B}{G}");
}

TEST(Partitions, AnEdgeIntoANodeThatIsNoRootIsLost) {
  EXPECT_EQ(partitions_text("A B C H:host A>H A>C B>C"), "{BC}{A}{H}");
  EXPECT_EQ(verdict(graph_of("A B C H:host A>H A>C B>C")), "unordered A>C");
}

TEST(Partitions, TheOldSortDropsANodeWithPredecessorsInsideAndOutside) {
  const Graph graph = graph_of("H:host H>A>B H>B");
  EXPECT_EQ(verdict(graph), "ok");
  EXPECT_EQ(verdict(graph, {.settings = {{"FENCELINE_SYCL_OLD_SORT", "1"}}}), "missing B");
}

TEST(Partitions, AnEmptySubGraphCutsThePathThroughIt) {
  EXPECT_EQ(verdict(graph_of("A G{x y} B A>G>B")), "ok");
  EXPECT_EQ(verdict(graph_of("A G{} B A>G>B")), "unordered A>B");
}

}  // namespace
}  // namespace fenceline::sycl
