#include "workflows/fuzz/output.h"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "base/text.h"
#include "formats/exporters/hip_program.h"
#include "formats/json/json.h"
#include "report/json.h"
#include "report/names.h"
#include "report/text.h"
#include "workflows/example_text.h"
#include "workflows/shard_files.h"

namespace fenceline {
namespace {

std::string replay_command(const FuzzRun& run, uint64_t index) {
  return fmt::format("{} --case {}", run.command, index);
}

std::string failure_text(const FuzzRun& run, const Failure& failure) {
  std::string text = fmt::format("{}, in {}\n", failure.title(), counted(failure.cases, "case"));
  text += example_text(failure.smallest, failure.report);
  if (failure.is_cut_off) {
    text += "  The run ended before this graph could be shrunk and tried again.\n";
    return text + fmt::format("  replay    {}\n", replay_command(run, failure.origin));
  }
  if (!failure.recurs) {
    text += "  This graph passed when it was tried again, so the failure depends on earlier cases or on chance.\n";
    return text + fmt::format("  replay    {} --cases {} --jobs 1\n", run.command, failure.origin + 1);
  }
  if (!failure.is_minimal) text += "  Shrinking was cut short, so a smaller graph may show this too.\n";
  text += fmt::format("  replay    {}\n", replay_command(run, failure.origin));
  if (!run.against && fits_in_a_command(failure.smallest)) {
    const std::string on = run.setup.on == BackendKind::kSim ? "" : fmt::format(" --on {}", to_string(run.setup.on));
    text += fmt::format("  or just   {}\n", check_command(failure.smallest, run.judging_options + on));
  }
  return text;
}

std::string hip_program(const FuzzRun& run, const Failure& failure) {
  const Report& report = failure.report;
  const Finding& finding = report.findings.front();
  HipProgramOptions options{.about = describe_policy(run.policy, run.setup) + ": " + finding_line(report, finding)};
  if (finding.before != kNoNode) options.slow_node = finding.before;
  // A runtime's own fault shows only if it is handed the graph.
  if (!traits_of(run.policy).schedules_natively && !report.subject().ops.empty())
    return to_hip(report.subject(), options);
  if (finding.kind == FindingKind::kRelaunch) options = {.launches = 2, .about = options.about};
  return to_hip(failure.smallest.graph, options);
}

template <class Enum>
std::string counts_text(std::span<const uint64_t> counts) {
  std::vector<std::string> parts;
  for (size_t index = 0; index < counts.size(); ++index) {
    if (counts[index] > 0) parts.push_back(fmt::format("{} {}", to_string(static_cast<Enum>(index)), counts[index]));
  }
  return parts.empty() ? "none" : fmt::to_string(fmt::join(parts, ", "));
}

std::string coverage_text(const FuzzRun& run, const Coverage& coverage) {
  std::string text = fmt::format(
      "Exercised {}, {} of them on several streams\n"
      "  in all    {} nodes, {} edges, {} cross-stream edges, {} waits, {} packets\n"
      "  at most   {} nodes, {} edges out of one node and {} into one, {}\n",
      counted(coverage.cases, "case"), coverage.multi_stream_cases, coverage.nodes, coverage.edges,
      coverage.cross_stream_edges, coverage.waits, coverage.packets, coverage.most_nodes, coverage.most_out_edges,
      coverage.most_in_edges, counted(coverage.most_streams, "stream"));
  if (run.is_exhaustive) return text;
  return text + fmt::format("  shapes    {}\n  kinds     {}\n", counts_text<Family>(coverage.families),
                            counts_text<Feature>(coverage.features));
}

// A run that found a fault has proved that much.
std::vector<std::string> weaknesses(const FuzzResult& result) {
  return result.verdict() == Verdict::kFault ? std::vector<std::string>() : result.tally.coverage.weaknesses();
}

std::vector<std::string> notes(const FuzzRun& run, const FuzzResult& result) {
  const Tally& tally = result.tally;
  std::vector<std::string> lines;
  const std::string done = counted(tally.coverage.cases, "case") +
                           (run.planned_cases == kEndless ? "" : fmt::format(" of {}", run.planned_cases));
  if (tally.interrupted) lines.push_back("the run was interrupted after " + done);
  if (tally.timed_out) lines.push_back("the time ran out after " + done);
  if (tally.is_unfinished_proof) lines.emplace_back("not every DAG was run, so nothing is proved of the others");
  const uint64_t shown =
      std::ranges::fold_left(result.failures | std::views::transform(&Failure::cases), uint64_t{0}, std::plus());
  if (shown > tally.faulty_cases) {
    lines.push_back(fmt::format("some cases show several failures, so the failures' counts add up to {}, not {}", shown,
                                tally.faulty_cases));
  }
  if (tally.inconclusive.cases > 0) {
    lines.push_back(fmt::format("{} could not be judged; the first, because {}; replay it with {}",
                                counted(tally.inconclusive.cases, "case"), printable(tally.inconclusive.first.seen),
                                replay_command(run, tally.inconclusive.first.index)));
  }
  for (const std::string& limit : tally.limits) lines.push_back(printable(limit));
  const uint64_t on_one_stream = tally.coverage.cases - tally.coverage.multi_stream_cases;
  if (traits_of(run.policy).schedules_natively && run.setup.on != BackendKind::kGpu && weaknesses(result).empty() &&
      2 * on_one_stream > tally.coverage.cases && tally.coverage.cases > 1) {
    lines.push_back(
        fmt::format("the runtime put only {} of {} graphs on several streams; the others needed no marker, so they "
                    "could not show a missing one",
                    tally.coverage.multi_stream_cases, tally.coverage.cases));
  }
  for (const std::string& weakness : weaknesses(result)) lines.push_back("this run proved little: " + weakness);
  return lines;
}

}  // namespace

std::string FuzzRun::subject(bool is_whole) const {
  std::string text = describe_policy(policy, setup);
  const char* device = setup.on == BackendKind::kGpu ? "real GPU" : "virtual GPU";
  if (against) {
    text += " against " + describe_policy(*against, setup.of_reference());
  } else if (traits_of(policy).schedules_natively) {
    text += fmt::format(" on the {}", device);
  } else {
    text += " on the simulator";
    if (setup.on != BackendKind::kSim) text += fmt::format(" and {} ({})", describe_runtime(setup), device);
  }
  text += is_exhaustive ? (is_whole && planned_cases > 1 ? ", every DAG" : ", some of the DAGs")
                        : fmt::format(", seed {}", seed);
  return shard ? text + fmt::format(", shard {}/{}", shard->index, shard->count) : text;
}

std::string fuzz_text(const FuzzRun& run, const FuzzResult& result) {
  std::string text;
  for (size_t index = 0; index < result.failures.size(); ++index) {
    text += fmt::format("Failure {} of {}: {}\n", index + 1, result.failures.size(),
                        failure_text(run, result.failures[index]));
  }
  text += coverage_text(run, result.tally.coverage) + "\n";
  for (const std::string& note : notes(run, result)) text += "note: " + note + "\n";
  const std::string found =
      result.failures.empty()
          ? "no failure"
          : fmt::format("{} in {}", counted(result.failures.size(), "failure"), result.tally.faulty_cases);
  return text + fmt::format("{}: {} {} {}: {}\n", to_string(result.verdict()), found,
                            result.failures.empty() ? "in" : "of", counted(result.tally.coverage.cases, "case"),
                            run.subject(!result.tally.is_unfinished_proof));
}

std::string fuzz_json(const FuzzRun& run, const FuzzResult& result) {
  JsonWriter json;
  json.begin_object().field("verdict", to_string(result.verdict())).field("seed", run.seed);
  json.field("cases", result.tally.coverage.cases).key("failures").begin_array();
  for (const Failure& failure : result.failures) {
    json.begin_object().field("cause", failure.title()).field("cases", failure.cases).field("case", failure.origin);
    json.field("replay", replay_command(run, failure.origin)).field("streams", failure.smallest.streams);
    json.field("minimal", failure.is_minimal);
    write_json(json.key("graph"), failure.smallest.graph);
    write_findings(json.key("findings"), failure.report);
    if (!failure.report.subject().ops.empty()) write_json(json.key("schedule"), failure.report.subject());
    json.end();
  }
  json.end().field("policy", run.policy);
  if (run.against) json.field("against", *run.against);
  if (run.setup.against_runtime) json.field("against_runtime", *run.setup.against_runtime);
  json.field("faulty_cases", result.tally.faulty_cases).field("inconclusive_cases", result.tally.inconclusive.cases);
  json.field("interrupted", result.tally.interrupted).field("proved_little", !weaknesses(result).empty());
  json.key("notes").list(notes(run, result));
  result.tally.coverage.write(json.key("coverage"));
  if (run.shard) write_shard_field(json, *run.shard, run.identity, [&] { result.tally.write(json); });
  json.end();
  return std::move(json).finish();
}

std::string keep_failure(const FuzzRun& run, const Failure& failure, const std::filesystem::path& directory) {
  std::string name = fmt::format("seed{}-case{}-{}", run.seed, failure.origin, failure.symptoms.front().text());
  std::ranges::replace(name, ' ', '-');
  const std::filesystem::path folder = directory / name;
  std::filesystem::create_directories(folder);
  write_file(folder / "graph.json", to_json(failure.smallest.graph));
  write_file(folder / "report.txt", run.subject(/*is_whole=*/false) + "\n" + failure_text(run, failure));
  const Report& report = failure.report;
  if (!report.subject().ops.empty()) write_file(folder / "schedule.json", to_json(report.subject()));
  write_file(folder / "repro.cpp", hip_program(run, failure));
  return folder;
}

}  // namespace fenceline
