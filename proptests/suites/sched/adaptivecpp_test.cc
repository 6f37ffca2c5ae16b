// Drives the model of AdaptiveCpp's runtime through random calls. The reference is the program as its author means it:
// a graph of command groups with their buffers, against which the checker judges all that the runtime has submitted.
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <iostream>

#include "model/checker.h"
#include "model/notation.h"
#include "sched/adaptivecpp/runtime.h"

namespace fenceline {
namespace {

struct Program {
  std::vector<Node> groups;
  std::vector<Edge> depends_on;
  // Groups are submitted in order. One that is not yet, or whose launch failed, does no work.
  uint32_t submitted = 0;

  Graph graph() const {
    GraphBuilder builder;
    for (const Node& group : groups) builder.add_node(group);
    for (const auto [from, to] : depends_on) builder.add_edge(from, to);
    return std::move(builder).build();
  }
};

struct System {
  acpp::Runtime runtime;
  // For each group.
  std::vector<NodeId> operations;
};

using Command = rc::state::Command<Program, System>;

void expect_all_owed_pairs_ordered(const Program& program, System& system) {
  const Schedule schedule = system.runtime.schedule(program.graph(), [&](NodeId operation) {
    return std::ranges::find(system.operations, operation) - system.operations.begin();
  });
  RC_ASSERT(findings_text(check(schedule, CheckOptions::verdict_only())) == "ok");
  const acpp::Nodes& nodes = system.runtime.nodes();
  for (const NodeId node : system.operations)
    RC_ASSERT(!nodes.known_complete(node) || nodes.cancelled(node) || nodes.fired(node));
}

struct Add : Command {
  std::vector<acpp::Accessor> accessors;
  // How many groups back, or 0 for none.
  uint32_t depends_on = *rc::gen::element(0, 0, 1, 2, 3);

  Add() {
    for (BufferId buffer = 0; buffer < 2; ++buffer) {
      if (const int mode = *rc::gen::element(0, 1, 2); mode > 0) accessors.push_back({buffer, mode == 2});
    }
  }
  void checkPreconditions(const Program& program) const override { RC_PRE(depends_on <= program.groups.size()); }
  void apply(Program& program) const override {
    const NodeId id = program.groups.size();
    Node& group = program.groups.emplace_back(Node{.id = "g" + std::to_string(id), .enabled = false});
    for (const acpp::Accessor& accessor : accessors)
      (accessor.writes ? group.writes : group.reads).push_back(std::to_string(accessor.buffer));
    if (depends_on > 0) program.depends_on.push_back({id - depends_on, id});
  }
  void run(const Program& /*program*/, System& system) const override {
    std::vector<NodeId> events;
    if (depends_on > 0) events.push_back(system.operations[system.operations.size() - depends_on]);
    system.operations.push_back(system.runtime.builder().add_command_group(accessors, events));
  }
  void show(std::ostream& out) const override {
    out << "add";
    for (const acpp::Accessor& accessor : accessors) out << (accessor.writes ? " write " : " read ") << accessor.buffer;
    if (depends_on > 0) out << " after " << depends_on << " back";
  }
};

template <bool kFails>
struct Launch : Command {
  // 2 leaves the choice to the runtime.
  uint32_t lane = *rc::gen::element(0, 1, 2);

  void checkPreconditions(const Program& program) const override { RC_PRE(program.submitted < program.groups.size()); }
  void apply(Program& program) const override { program.groups[program.submitted++].enabled = !kFails; }
  void run(const Program& program, System& system) const override {
    const acpp::Target target{.preferred_lane = lane < 2 ? std::optional(lane) : std::nullopt};
    if (kFails) {
      system.runtime.submit_and_fail(system.operations[program.submitted], target);
    } else {
      system.runtime.submit(system.operations[program.submitted], target);
    }
    expect_all_owed_pairs_ordered(nextState(program), system);
  }
  void show(std::ostream& out) const override { out << (kFails ? "cancel" : "submit") << " with lane hint " << lane; }
};
using Submit = Launch<false>;
using Cancel = Launch<true>;

// A poll after the device has finished flags one node, and a wait its ancestors too.
template <bool kWaits>
struct Observe : Command {
  uint32_t back = *rc::gen::element(1, 2, 3);

  void checkPreconditions(const Program& program) const override { RC_PRE(back <= program.submitted); }
  void run(const Program& program, System& system) const override {
    const NodeId operation = system.operations[program.submitted - back];
    if (kWaits) {
      system.runtime.wait(operation);
    } else {
      system.runtime.finish(operation);
      RC_ASSERT(system.runtime.poll(operation));
    }
    RC_ASSERT(system.runtime.nodes().known_complete(operation));
    expect_all_owed_pairs_ordered(program, system);
  }
  void show(std::ostream& out) const override { out << (kWaits ? "wait " : "complete ") << back << " back"; }
};
using Complete = Observe<false>;
using Wait = Observe<true>;

RC_GTEST_PROP(AdaptiveCpp, KeepsEveryOwedPairWhileNoLaunchFails, ()) {
  System system{acpp::Runtime(*rc::gen::element(0, 1, 2, 10), {.affinity = *rc::gen::arbitrary<bool>()})};
  rc::state::check(Program(), system, rc::state::gen::execOneOfWithArgs<Add, Add, Submit, Submit, Complete, Wait>());
}

TEST(AdaptiveCpp, ACancelledNodeIsFoundToCutTheOrderThroughIt) {
  const rc::detail::TestResult result = rc::detail::checkTestable([] {
    System system{acpp::Runtime()};
    rc::state::check(Program(), system, rc::state::gen::execOneOfWithArgs<Add, Add, Submit, Cancel, Complete, Wait>());
  });
  ASSERT_TRUE(result.is<rc::detail::FailureResult>());
  const auto& failure = result.get<rc::detail::FailureResult>();
  EXPECT_NE(failure.description.find("unordered"), std::string::npos) << failure.description;
  const std::string calls = failure.counterExample.back().second;
  std::cout << calls << '\n';
  // Shrunk: something is submitted, the next launch fails, and what comes after it overtakes the first.
  const size_t cancel = calls.find("cancel");
  ASSERT_NE(cancel, std::string::npos);
  EXPECT_LT(calls.find("submit"), cancel);
  EXPECT_NE(calls.find("submit", cancel), std::string::npos);
}

}  // namespace
}  // namespace fenceline
