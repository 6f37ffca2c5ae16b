// policies and runtimes.
#include <fmt/ranges.h>

#include "base/file.h"
#include "cli/commands.h"
#include "formats/json/writer.h"
#include "hip_backend/runtimes/runtimes.h"
#include "sched/policies.h"

namespace fenceline {

Exit run_policies(const Arguments& arguments) {
  std::vector<BuiltinPolicy> policies(builtin_policies().begin(), builtin_policies().end());
  policies.push_back({.name = kRuntimePolicy, .summary = "whatever the --runtime library does with a native hipGraph"});
  policies.push_back(
      {.name = "exec:COMMAND", .summary = "your own program: a graph per line in, its ops per line out"});
  std::string text;
  JsonWriter json;
  json.begin_object().key("policies").begin_array();
  for (const BuiltinPolicy& policy : policies) {
    text += fmt::format("{:<18}{}\n", policy.name, policy.summary);
    if (!policy.settings.empty()) text += fmt::format("{:<18}  --set {}\n", "", fmt::join(policy.settings, ", "));
    json.begin_object(JsonLayout::kOneLine).field("name", policy.name).field("summary", policy.summary);
    json.key("settings").list(policy.settings).end();
  }
  json.end().end();
  write_file(arguments.output, arguments.json ? std::move(json).finish() : text);
  return Exit::kHolds;
}

Exit run_runtimes(const Arguments& arguments) {
  std::string fetched;
  if (!arguments.action.empty()) {
    if (arguments.version.empty()) throw InputError("name the version to fetch; `fenceline runtimes` lists them");
    fetched = fetch_runtime(arguments.version).name;
  }
  std::vector<RuntimeInfo> runtimes = list_runtimes();
  runtimes.append_range(list_other_fetched_runtimes());
  std::string text;
  JsonWriter json;
  json.begin_object().key("runtimes").begin_array();
  for (const auto& [version, source, runtime] : runtimes) {
    if (!fetched.empty() && version != fetched) continue;
    const std::string place = runtime ? runtime->library.string() : "not fetched: fenceline runtimes fetch " + version;
    text += fmt::format("{:<8}{:<14}{}\n", version, source, place);
    json.begin_object(JsonLayout::kOneLine).field("version", version).field("source", source);
    json.field("available", runtime.has_value());
    if (runtime) json.field("path", place);
    json.end();
  }
  json.end().end();
  write_file(arguments.output, arguments.json ? std::move(json).finish() : text);
  return Exit::kHolds;
}

}  // namespace fenceline
