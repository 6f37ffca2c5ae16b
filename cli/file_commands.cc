// The commands that take one file.
#include "base/text.h"
#include "cli/commands.h"
#include "formats/convert.h"
#include "formats/json/json.h"
#include "formats/read.h"
#include "report/json.h"
#include "report/text.h"
#include "report/view.h"
#include "sched/levels.h"
#include "sched/prune.h"
#include "sched/segments.h"
#include "workflows/check/check.h"

namespace fenceline {
namespace {

Report judge_as_asked(Document document, const Arguments& arguments) {
  if (!arguments.policy && document.has_ops)
    return judge_document(std::move(document), /*policy=*/std::nullopt, arguments.setup({}));
  const std::string policy = arguments.chosen_policy();
  const Setup setup = arguments.setup({&policy, 1});
  if (!arguments.policy) tell("the file has no ops, so this is the schedule of " + policy);
  return judge_document(std::move(document), policy, setup);
}

void schedule_by_policy(Document& document, const Arguments& arguments) {
  const std::string policy = arguments.chosen_policy();
  const size_t told = document.doubts.size();
  for (const std::string& note : schedule_document(document, policy, arguments.setup({&policy, 1})))
    tell("note: " + note);
  for (const std::string& doubt : std::span(document.doubts).subspan(told)) tell("warning: " + printable(doubt));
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
  const Report report = judge_as_asked(read_input(arguments.file), arguments);
  write_file(arguments.output, arguments.json ? report_json(report) : report_text(report));
  return exit_for(report.verdict);
}

Exit run_convert(const Arguments& arguments) {
  Document document = read_input(arguments.file);
  const bool needs_ops = arguments.to == "perfetto" || arguments.to == "promela";
  if (arguments.to == "hip" && traits_of(arguments.chosen_policy()).schedules_natively) {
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
  const Report report = judge_as_asked(std::move(document), arguments);
  const Segments segments = find_segments(report.subject().graph.flat());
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
