#include "proptests/rapidcheck.h"

#include <rapidcheck.h>

#include <ostream>

#include "model/notation.h"
#include "proptests/shrink.h"

namespace fenceline {
namespace {

Random seeded_by(rc::Random source) { return Random(source.next()); }

rc::Seq<Graph> simpler_graphs(const Graph& graph) {
  const auto steps = std::make_shared<const Simplifications>(graph);
  return rc::seq::mapMaybe(rc::seq::range<size_t>(0, steps->size()), [steps](size_t index) -> rc::Maybe<Graph> {
    if (const std::optional<Graph> simpler = steps->at(index)) return *simpler;
    return rc::Nothing;
  });
}

rc::Seq<Case> simpler_cases(const Case& drawn) {
  return rc::seq::map(simpler_graphs(drawn.graph), [drawn](const Graph& graph) { return drawn.with(graph); });
}

rc::Seq<Schedule> simpler_schedules(const Schedule& schedule) {
  std::vector<Schedule> simpler;
  for (OpId op = 0; op < schedule.ops.size(); ++op) {
    simpler.push_back(without_ops(schedule, {&op, 1}));
    if (schedule.ops[op].any_order) simpler.emplace_back(schedule).ops[op].any_order = false;
  }
  if (!schedule.queues.empty()) simpler.emplace_back(schedule).queues.pop_back();
  if (schedule.release != Scope::kSystem) simpler.emplace_back(schedule).release = Scope::kSystem;
  if (schedule.acquire != Scope::kSystem) simpler.emplace_back(schedule).acquire = Scope::kSystem;
  return rc::seq::fromContainer(std::move(simpler));
}

}  // namespace

void showValue(const Graph& graph, std::ostream& out) { out << '"' << graph_text(graph) << '"'; }

void showValue(const Case& drawn, std::ostream& out) {
  showValue(drawn.graph, out);
  out << " on " << drawn.streams << " streams" << (drawn.is_asked_twice ? ", asked twice" : "");
}

void showValue(const Schedule& schedule, std::ostream& out) {
  showValue(schedule.graph, out);
  out << " with ops \"" << ops_text(schedule) << "\", release " << to_string(schedule.release) << ", acquire "
      << to_string(schedule.acquire);
  for (const auto& [stream, device] : schedule.stream_devices) out << ", stream " << stream << " on device " << device;
  if (!schedule.launch_stream) out << ", no launch stream";
  for (const auto [stream, host] : schedule.queues) out << ", stream " << stream << " on the queue of " << host;
}

namespace gen {

rc::Gen<Graph> graph(const GeneratorOptions& options) {
  return [options](const rc::Random& source, int /*size*/) {
    Random random = seeded_by(source);
    return rc::shrinkable::shrinkRecur(random_graph(random, options), &simpler_graphs);
  };
}

rc::Gen<Case> test_case(const GeneratorOptions& options) {
  return case_drawn_by([options](Random& random) { return random_case(random, options); });
}

rc::Gen<Case> case_drawn_by(std::function<Case(Random&)> draw) {
  return [draw = std::move(draw)](const rc::Random& source, int /*size*/) {
    Random random = seeded_by(source);
    return rc::shrinkable::shrinkRecur(draw(random), &simpler_cases);
  };
}

rc::Gen<Schedule> schedule(const ScheduleOptions& options) {
  return [options](const rc::Random& source, int /*size*/) {
    Random random = seeded_by(source);
    return rc::shrinkable::shrinkRecur(random_schedule(random, options), &simpler_schedules);
  };
}

rc::Gen<uint64_t> seed() {
  return [](const rc::Random& source, int /*size*/) { return rc::shrinkable::just(seeded_by(source).next()); };
}

}  // namespace gen
}  // namespace fenceline
