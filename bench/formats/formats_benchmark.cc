// Whole commands on JSON files, beside Boost's transitive reduction; each reader and writer; and the checker beside
// Spin. A command's time is its own CPU time, user and system, so that other load on the machine matters little.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <functional>

#include "formats/dot/dot.h"
#include "formats/exporters/promela.h"
#include "formats/json/json.h"
#include "formats/read.h"
#include "model/checker.h"
#include "proptests/generators.h"
#include "proptests/schedules.h"
#include "proptests/suites/formats/shell.h"
#include "proptests/suites/sched/reference.h"
#include "sched/segmented.h"

namespace fenceline {
namespace {

namespace fs = std::filesystem;

const fs::path kFolder = fs::temp_directory_path() / fmt::format("fenceline-bench-{}", getpid());

struct Input {
  std::string name;
  std::function<Graph()> make;
};

Input windowed(const std::string& shape, uint32_t nodes, uint32_t window) {
  return {fmt::format("{}/{}", shape, nodes), [=] { return window_graph(nodes, 4, window); }};
}

Input of_family(Family family, uint32_t nodes) {
  return {fmt::format("{}/{}", to_string(family), nodes), [=] { return family_graph(family, nodes); }};
}

// Runs `job` in a process of its own, and gives what that used. A child's peak memory starts at its parent's, so large
// inputs are made this way too.
rusage in_child(const std::function<void()>& job) {
  const pid_t child = fork();
  if (child == 0) {
    job();
    _exit(0);
  }
  int status = 0;
  rusage usage = {};
  if (wait4(child, &status, 0, &usage) != child || status != 0) throw std::runtime_error("a child process failed");
  return usage;
}

double seconds(const rusage& usage) {
  return usage.ru_utime.tv_sec + usage.ru_stime.tv_sec + 1e-6 * (usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

void time_command(benchmark::State& state, const std::vector<std::string>& words, const std::string& output) {
  std::vector<const char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(word.c_str());
  arguments.push_back(nullptr);
  const auto run = [&] {
    fs::remove(output);
    return in_child([&] {
      if (std::freopen(output.c_str(), "w", stdout) != nullptr) {
        execv(arguments[0], const_cast<char**>(arguments.data()));
      }
      _exit(1);
    });
  };
  // Untimed: in a virtual machine, the first to use a page pays for the host's finding one.
  run();
  while (state.KeepRunning()) {
    const rusage usage = run();
    state.SetIterationTime(seconds(usage));
    state.counters["peak_MB"] = usage.ru_maxrss / 1024.0;
  }
}

void add_command(const std::string& command, const Input& input, int iterations) {
  benchmark::RegisterBenchmark(
      fmt::format("command/{}/{}", command, input.name),
      [=](benchmark::State& state) {
        const std::string file = kFolder / "input.json";
        in_child([&] {
          write_file(file, command == "check" ? to_json(schedule_segmented(input.make())) : to_json(input.make()));
        });
        time_command(state, {"fenceline", command, file}, kFolder / "output");
        state.counters["file_MB"] = fs::file_size(file) / 1e6;
      })
      ->UseManualTime()
      ->Iterations(iterations)
      ->Unit(benchmark::kMillisecond);
}

void add_commands() {
  for (const Input& input : {windowed("last-8", 30'000, 8), windowed("last-50", 30'000, 50),
                             windowed("last-1000", 30'000, 1000), windowed("all-earlier", 30'000, 30'000)}) {
    add_command("prune", input, /*iterations=*/20);
    benchmark::RegisterBenchmark(
        "boost_prune/" + input.name,
        [=](benchmark::State& state) {
          const Graph graph = input.make();
          while (state.KeepRunning())
            state.SetIterationTime(seconds(in_child([&] { benchmark::DoNotOptimize(boost_reduction(graph)); })));
        })
        ->UseManualTime()
        ->Iterations(1)
        ->Unit(benchmark::kMillisecond);
  }
  for (const char* command : {"prune", "schedule", "check"}) {
    add_command(command, windowed("last-50", 100'000, 50), /*iterations=*/10);
    add_command(command, windowed("last-50", 1'000'000, 50), /*iterations=*/10);
  }
}

// `prepare` takes the schedule, and returns what is to be timed, which returns how many bytes it has handled.
void add_library_call(const std::string& job, const Input& input, auto prepare) {
  benchmark::RegisterBenchmark(job + "/" + input.name, [=](benchmark::State& state) {
    const auto timed = prepare(schedule_segmented(input.make()));
    int64_t bytes = 0;
    while (state.KeepRunning()) bytes += timed();
    state.SetBytesProcessed(bytes);
  })->Unit(benchmark::kMicrosecond);
}

void add_readers_and_writers(const Input& input) {
  const auto reading = [](const std::string& text) {
    return [=] {
      benchmark::DoNotOptimize(parse_document(text));
      return text.size();
    };
  };
  add_library_call("read_json", input, [=](const Schedule& schedule) { return reading(to_json(schedule)); });
  add_library_call("read_dot", input, [=](const Schedule& schedule) { return reading(to_dot(schedule.graph)); });
  add_library_call("write_json", input,
                   [](const Schedule& schedule) { return [=] { return to_json(schedule).size(); }; });
  add_library_call("write_dot", input,
                   [](const Schedule& schedule) { return [=] { return to_dot(schedule).size(); }; });
}

// Spin's time leaves out generating and compiling its verifier. The row "empty" shows what starting it costs.
void add_spin(const Input& input) {
  const auto schedule = [=] {
    Random random(1);
    return right_schedule(input.make(), /*streams=*/4, random);
  };
  benchmark::RegisterBenchmark("spin_search/" + input.name,
                               [=](benchmark::State& state) {
                                 write_file(kFolder / "model.pml", to_promela(schedule()));
                                 shell(kFolder, "spin -a model.pml && gcc -w -O2 -DSAFETY -o pan pan.c");
                                 time_command(state, {kFolder / "pan", "-n", "-w18"}, kFolder / "output");
                                 const std::string output = Source::read(kFolder / "output").text();
                                 if (!output.contains("errors: 0")) state.SkipWithError("Spin found a fault");
                                 state.counters["states"] =
                                     std::stod(output.substr(output.rfind('\n', output.find("states, stored"))));
                               })
      ->UseManualTime()
      ->Iterations(500)
      ->Unit(benchmark::kMicrosecond);
  benchmark::RegisterBenchmark("spin_rival_checker/" + input.name, [=](benchmark::State& state) {
    Report report{.schedule = schedule()};
    while (state.KeepRunning()) report = check(std::move(report.schedule), CheckOptions::verdict_only());
    if (report.verdict != Verdict::kOk) state.SkipWithError("the checker found a fault");
  })->Unit(benchmark::kMicrosecond);
}

}  // namespace
}  // namespace fenceline

int main(int argc, char** argv) {
  using namespace fenceline;
  benchmark::Initialize(&argc, argv);
  add_commands();
  for (const Input& input :
       {windowed("last-50", 30, 50), windowed("last-50", 30'000, 50), of_family(Family::kReal, 1000)}) {
    add_readers_and_writers(input);
  }
  for (const Input& input :
       {Input{"empty", [] { return Graph(); }}, windowed("last-8", 20, 8), windowed("all-earlier", 20, 20),
        of_family(Family::kLayered, 20), of_family(Family::kForkJoin, 20), of_family(Family::kManyRoots, 20)}) {
    add_spin(input);
  }
  fs::create_directory(kFolder);
  benchmark::RunSpecifiedBenchmarks();
  fs::remove_all(kFolder);
}
