// The commands that take one file.
#include "cli/commands.h"
#include "formats/convert.h"
#include "formats/json.h"
#include "formats/read.h"
#include "formats/text.h"
#include "proptests/judge.h"
#include "report/json.h"
#include "report/text.h"
#include "report/view.h"
#include "sched/levels.h"
#include "sched/prune.h"
#include "sched/segments.h"

namespace fenceline {
namespace {

// The file's own schedule for one launch, or else the policy's for one launch and two.
Report judge_document(Document document, const Arguments& arguments) {
  const bool has_policy = arguments.policy || !document.has_ops;
  std::vector<std::string> policies;
  if (has_policy) policies.push_back(arguments.chosen_policy());
  const Setup setup = arguments.setup(policies);
  if (!has_policy) {
    Report report =
        judge(std::move(document.schedule), document.doubts, {.timing = setup.options.timing}, Backends(setup).all());
    report.stats.measured_us = document.measured_us;
    return report;
  }
  if (!arguments.policy) tell("the file has no ops, so this is the schedule of " + policies.front());
  const Case tried{.graph = document.graph(), .streams = setup.options.streams, .doubts = document.doubts};
  return trials_of(policies.front(), setup)()(tried, {});
}

// Throws PolicyFailure.
void schedule_by_policy(Document& document, const Arguments& arguments) {
  const std::string policy = arguments.chosen_policy();
  const Setup setup = arguments.setup({&policy, 1});
  Plan plan = vetted_plan(*make_policy(policy, setup), document.graph(), setup.options);
  for (const std::string& note : plan.notes) tell("note: " + note);
  for (const std::string& doubt : doubts_of_a_copy(plan, document.graph())) {
    tell("warning: " + printable(document.doubts.emplace_back(doubt)));
  }
  document.schedule = std::move(plan.schedule);
  document.has_ops = true;
}

}  // namespace

Document read_input(const std::string& path) {
  Document document = read_document(path);
  for (const std::string& warning : document.warnings) tell("warning: " + warning);
  for (const std::string& doubt : document.doubts) tell("warning: " + printable(path) + ": " + printable(doubt));
  return document;
}

Exit run_schedule(const Arguments& arguments) {
  Document document = read_input(arguments.file);
  schedule_by_policy(document, arguments);
  write_file(arguments.output, to_json(document));
  return Exit::kHolds;
}

Exit run_check(const Arguments& arguments) {
  const Report report = judge_document(read_input(arguments.file), arguments);
  write_file(arguments.output, arguments.json ? report_json(report) : report_text(report));
  return exit_for(report.verdict);
}

Exit run_convert(const Arguments& arguments) {
  Document document = read_input(arguments.file);
  const bool needs_ops = arguments.to == "perfetto" || arguments.to == "promela";
  if (arguments.to == "hip" && arguments.policy == kHipPolicy) {
    // The program leaves the scheduling to the runtime that it meets.
    document = {.schedule = {.graph = document.graph()}};
  } else if (arguments.policy || (needs_ops && !document.has_ops)) {
    schedule_by_policy(document, arguments);
  }
  write_file(arguments.output, convert(document, arguments.to, arguments.chosen_timing()));
  return Exit::kHolds;
}

Exit run_view(const Arguments& arguments) {
  Document document = read_input(arguments.file);
  const bool has_policy = arguments.policy || !document.has_ops;
  const Report report = judge_document(std::move(document), arguments);
  const Segments segments = find_segments(report.schedule.graph.flat());
  write_file(arguments.output,
             view_html({.title = arguments.file + (has_policy ? ", " + arguments.chosen_policy() : ""),
                        .report = report,
                        .timing = arguments.chosen_timing(),
                        .segments = segments,
                        .levels = find_levels(segments)}));
  return Exit::kHolds;
}

Exit run_prune(const Arguments& arguments) {
  const Document document = read_input(arguments.file);
  write_file(arguments.output, to_json(Document{.schedule = {.graph = prune(document.graph(), arguments.depth)},
                                                .doubts = document.doubts}));
  return Exit::kHolds;
}

}  // namespace fenceline
