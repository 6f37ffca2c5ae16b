// The broken schedulers as an exec: program. Its arguments are flaws, by number. Where the library version throws, this
// one really crashes, hangs or answers with nonsense.
#include <unistd.h>

#include <iostream>

#include "formats/json/json.h"
#include "proptests/suites/jobs/broken_schedulers.h"

namespace fenceline {
namespace {

std::string answer(Policy& policy, const std::string& line) {
  const JsonDocument request(Source("request", line));
  try {
    const Plan plan = policy.plan(graph_from_json(request.root()), {.streams = request.root().at("streams").uint32()});
    JsonWriter json(JsonLayout::kOneLine);
    write_ops_fields(json.begin_object(), plan.schedule);
    return std::move(json.end()).finish();
  } catch (const PolicyFailure& failure) {
    std::cerr << failure.what() << '\n';
    if (failure.finding().kind == FindingKind::kCrash) std::abort();
    if (failure.finding().kind == FindingKind::kTimeout) pause();
    return "nonsense\n";
  }
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  std::vector<fenceline::Flaw> flaws;
  for (const char* number : std::span(argv + 1, argc - 1))
    flaws.push_back(static_cast<fenceline::Flaw>(std::stoi(number)));
  const auto policy = fenceline::make_flawed_policy(flaws);
  for (std::string line; std::getline(std::cin, line);) std::cout << fenceline::answer(*policy, line) << std::flush;
}
