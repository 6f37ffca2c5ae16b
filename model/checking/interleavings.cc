#include "model/checking/interleavings.h"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <ranges>
#include <unordered_set>

namespace fenceline::checking {
namespace {

// Beside the number of states, this bounds time and memory where states are large: some seconds, under a gigabyte.
constexpr size_t kMaxWork = 400'000'000;

struct SameState {
  size_t operator()(const Interleavings::State* state) const {
    size_t hash = std::hash<std::vector<bool>>()(state->signals);
    boost::hash_combine(hash, state->heads);
    boost::hash_combine(hash, state->passed);
    return hash;
  }
  bool operator()(const Interleavings::State* a, const Interleavings::State* b) const {
    return a->heads == b->heads && a->signals == b->signals && a->passed == b->passed;
  }
};

void lower_to(std::vector<Tick>& floor, const std::vector<Tick>& known) {
  if (floor.empty()) floor = known;
  std::ranges::transform(floor, known, floor.begin(), std::ranges::min);
}

}  // namespace

std::vector<const Interleavings::State*> Interleavings::State::path() const {
  std::vector<const State*> states;
  for (const State* state = this; state->parent != nullptr; state = state->parent) states.push_back(state);
  std::ranges::reverse(states);
  return states;
}

Interleavings::Interleavings(const Program& program, const Neighbours& neighbours, Queues queues, Route route,
                             uint32_t max_states)
    : program_(program),
      neighbours_(neighbours),
      queues_(queues),
      route_(std::move(route)),
      furthest_(program.lane_count()) {
  explore(max_states);
  if (program.has_choices()) find_floors();
}

void Interleavings::explore(uint32_t max_states) {
  const size_t lanes = program_.lane_count();
  Heads start(program_, neighbours_, queues_, route_);
  start.advance();
  states_.push_back({.heads = {start.ticks().begin(), start.ticks().end()},
                     .signals = std::vector<bool>(program_.signal_count()),
                     .passed = std::vector(route_.size(), std::vector<Tick>(lanes)),
                     .past = std::vector<Tick>(lanes)});
  std::unordered_set<const State*, SameState, SameState> seen = {&states_.front()};

  // Breadth first, so that paths are short. The states grow as they are read, which rules out iterators.
  for (size_t index = 0; index < states_.size(); ++index) {  // NOLINT(modernize-loop-convert)
    const State& state = states_[index];
    std::ranges::transform(furthest_, state.heads, furthest_.begin(), std::ranges::max);
    gave_up_ |= states_.size() > max_states || work_ > kMaxWork;
    if (gave_up_) continue;
    bool moved = false;
    for (const Tick head : state.heads) {
      std::optional<State> next = after_choice(state, head);
      if (!next) continue;
      gave_up_ |= work_ > kMaxWork;
      if (gave_up_) break;
      moved = true;
      if (seen.contains(&*next)) continue;
      seen.insert(&states_.emplace_back(*std::move(next)));
      work_ += lanes * (lanes + 8) + program_.signal_count() / 4;
    }
    if (!moved && !gave_up_) note_end(state);
  }
}

std::optional<Interleavings::State> Interleavings::after_choice(const State& state, Tick choice) {
  if (choice == program_.never() || !program_.is_choice(choice, route_)) return std::nullopt;
  const Op op = program_.op(choice);
  if (op.kind == OpKind::kAwait && !state.signals[op.target]) return std::nullopt;
  Heads heads(program_, neighbours_, queues_, route_);
  heads.assign(state.heads);
  if (heads.blocker(choice) != 0) return std::nullopt;

  std::vector<bool> signals = state.signals;
  if (op.kind == OpKind::kSet || op.kind == OpKind::kReset) signals[op.target] = op.kind == OpKind::kSet;
  heads.execute(choice);
  work_ += heads.advance(signals);
  Past past(program_, neighbours_);
  past.assign(state.past);
  std::vector<Tick> added;
  past.include(choice, added);
  work_ += added.size();

  State next{.heads = {heads.ticks().begin(), heads.ticks().end()},
             .signals = std::move(signals),
             .passed = state.passed,
             .past = {past.ticks().begin(), past.ticks().end()},
             .parent = &state,
             .choice = choice};
  for (size_t leg = 0; leg < route_.size(); ++leg) {
    if (program_.serves_as(choice, route_[leg])) next.passed[leg] = leg == 0 ? next.past : next.passed[leg - 1];
  }
  return next;
}

void Interleavings::note_end(const State& state) {
  const auto ops_left = [&](const State& end) {
    size_t left = 0;
    for (Tick head : end.heads) {
      for (; head != program_.never(); head = neighbours_.next[head]) ++left;
    }
    work_ += left;
    return left;
  };
  const size_t left = ops_left(state);
  if (left == 0) {
    if (completion_ == nullptr) completion_ = &state;
  } else if (deadlock_ == nullptr || left > ops_left(*deadlock_)) {
    deadlock_ = &state;
  }
}

std::vector<Tick> Interleavings::trace(const State& state) const {
  std::vector<Tick> ticks;
  Heads heads(program_, neighbours_, queues_, route_);
  heads.advance(&ticks);
  for (const State* step : state.path()) {
    ticks.push_back(step->choice);
    heads.execute(step->choice);
    heads.advance(step->signals, &ticks);
  }
  return ticks;
}

void Interleavings::find_floors() {
  // A state takes lanes times lanes numbers here. Without floors nothing is refuted, which is all that giving up means.
  if (size_t{program_.lane_count()} * program_.lane_count() > kMaxWork / 4) {
    gave_up_ = true;
    return;
  }
  floors_.resize(program_.lane_count());
  for (const State& state : states_) {
    for (Lane lane = 0; lane < floors_.size(); ++lane) lower_to(floors_[lane][state.heads[lane]], state.known());
  }
  for (auto& by_head : floors_) {
    const std::vector<Tick>* further = nullptr;
    for (std::vector<Tick>& floor : by_head | std::views::values | std::views::reverse) {
      if (further != nullptr) lower_to(floor, *further);
      further = &floor;
    }
  }
}

bool Interleavings::guarantees(Place before, Place after) const {
  if (!program_.has_choices()) return false;
  if (floors_.empty()) return true;
  const auto& by_head = floors_[after.lane];
  const auto passed = by_head.upper_bound(after.tick);
  return passed == by_head.end() || passed->second[before.lane] >= before.tick;
}

const Interleavings::State* Interleavings::counterexample(Place before, Place after, const Past& needed) const {
  const State* best = nullptr;
  size_t best_size = 0;
  for (const State& state : states_) {
    // A state whose Past holds `after` has gone too far to end with its start.
    if (state.heads[after.lane] <= after.tick || state.past[after.lane] >= after.tick) continue;
    if (state.known()[before.lane] >= before.tick) continue;
    size_t size = 0;
    for (Lane lane = 0; lane < state.past.size(); ++lane) {
      size += neighbours_.position[std::max(state.past[lane], needed.ticks()[lane])];
    }
    if (best != nullptr && size >= best_size) continue;
    best = &state;
    best_size = size;
  }
  return best;
}

}  // namespace fenceline::checking
