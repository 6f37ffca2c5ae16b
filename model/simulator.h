// The reference simulator executes a schedule one step at a time. It is slow, meant to be obviously right, and shares
// no logic with the checker, not even the flat graph, so that each can catch the other's mistakes.
//
// A state is how far each op has got, which signals are set, and how far each write has been released and acquired.
// A fault is something seen in a state: a node starts while one that is owed before it has not finished.
#pragma once

#include <span>
#include <vector>

#include "model/finding.h"
#include "model/node_order.h"

namespace fenceline {

// Findings have only their kind and nodes (and `certain`), and are sorted by those.
struct Simulation {
  // Of one interleaving, the steps taken.
  std::vector<Step> steps;
  std::vector<Finding> findings;
  // False if a replayed step was not allowed, or if there were too many pairs to watch or states to visit.
  bool complete = true;
};

// One interleaving, chosen by `seed`, until nothing can move.
Simulation simulate_one(const Schedule& schedule, uint64_t seed);

// Every interleaving. The findings are then exactly the checker's.
Simulation simulate_all(const Schedule& schedule, uint32_t max_states = 1'000'000);

// The given interleaving, such as a witness. It ends in a deadlock if it does so with or without shared queues.
Simulation replay(const Schedule& schedule, std::span<const Step> steps);

// For a run seen on hardware, which shows only when working nodes start and finish. Every other op executes as soon as
// it can. Returns how many of the steps were allowed. Exact unless a signal is reset.
size_t allowed_run_steps(const Schedule& schedule, std::span<const Step> steps);

// Holds each node in turn unfinished, and sees which others can still start. Exact unless a signal is reset.
NodeOrder simulated_order(const Schedule& schedule);

}  // namespace fenceline
