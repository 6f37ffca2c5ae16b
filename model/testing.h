// How the model's tests write a schedule, and ask both judges about it.
#pragma once

#include <gtest/gtest.h>

#include "model/backend.h"
#include "model/checker.h"
#include "model/notation.h"
#include "model/simulator.h"

namespace fenceline {

inline Schedule launched(std::string_view graph, std::string_view ops) { return schedule_of(graph_of(graph), ops); }

// Without a launch stream.
inline Schedule plain(std::string_view graph, std::string_view ops) {
  Schedule schedule = launched(graph, ops);
  schedule.launch_stream.reset();
  return schedule;
}

// That many nodes like `node`, with no edges, run in turn on stream 0.
inline Schedule in_one_stream(uint32_t count, Node node) {
  GraphBuilder builder;
  Schedule schedule;
  while (builder.size() < count) {
    node.id = std::to_string(builder.size());
    schedule.ops.push_back(Op::run(0, builder.add_node(node)));
  }
  schedule.graph = std::move(builder).build();
  return schedule;
}

inline Schedule cached(Schedule schedule, Scope release, Scope acquire = Scope::kSystem) {
  schedule.release = release;
  schedule.acquire = acquire;
  return schedule;
}

// The checker's findings, which must also be the simulator's.
inline std::string verdict(const Schedule& schedule) {
  const std::string text = findings_text(check(schedule));
  EXPECT_EQ(text, findings_text(schedule, simulate_all(schedule).findings)) << "the simulator disagrees";
  EXPECT_EQ(text, findings_text(check(schedule, CheckOptions::verdict_only())));
  return text;
}

// `text` that many times, with each "#" in it counting from 0.
inline std::string repeated(int count, std::string_view text) {
  std::string all;
  for (int index = 0; index < count; ++index) {
    for (const char letter : text) all += letter == '#' ? std::to_string(index) : std::string(1, letter);
  }
  return all;
}

// The report with what the reference simulator has to add.
inline Report simulated(Report report) {
  SimulatorBackend simulator;
  return confirmed(simulator, std::move(report));
}

}  // namespace fenceline
