#include "workflows/policies/exec_policy.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <array>

#include "base/process.h"
#include "base/text.h"
#include "formats/json/json.h"

namespace fenceline {
namespace {

using std::chrono::milliseconds;
using std::chrono::steady_clock;

std::string request_for(const Graph& graph, const PolicyOptions& options) {
  JsonWriter json(JsonLayout::kOneLine);
  write_graph_fields(json.begin_object(), graph);
  json.field("streams", options.streams);
  if (!options.settings.empty()) {
    json.key("settings").begin_object();
    for (const auto& [name, value] : options.settings) json.field(name, value);
    json.end();
  }
  json.end();
  std::string line = std::move(json).finish();
  line.pop_back();
  return line;
}

// Ten seconds for the usual sizes of a property run, and more in step with the size for the few that are larger.
milliseconds default_timeout(const Graph& graph) {
  constexpr uint32_t kUsualNodes = 300;
  return std::chrono::seconds(10) * std::clamp(graph.size() / kUsualNodes, 1U, 10U);
}

class ExecPolicy final : public Policy {
 public:
  explicit ExecPolicy(ExecOptions options)
      : options_(std::move(options)), patience_(milliseconds(0), options_.hurries_after_a_hang) {}

  Plan plan(const Graph& graph, const PolicyOptions& options) override {
    patience_.set_timeout(options_.timeout.value_or(default_timeout(graph)));
    const std::string answer = ask(request_for(graph, options));
    // After a line that is not JSON, or one too many, the next line may not be the next answer.
    bool is_in_step = false;
    try {
      const JsonDocument document(Source("answer", answer));
      if (process_->has_unread_output()) throw InputError("one graph was answered with more than one line");
      is_in_step = true;
      return plan_from_json(document.root(), graph);
    } catch (const InputError& error) {
      if (!is_in_step) process_.reset();
      throw PolicyFailure(FindingKind::kRejected,
                          fmt::format("{}; the line was: {}", error.what(), printable(answer, /*max_characters=*/200)));
    }
  }

 private:
  std::string ask(const std::string& request) {
    const auto start = steady_clock::now();
    if (!process_) {
      // Unlike dash, bash gives its place to a simple command, so a crash is seen as the signal that it was.
      process_.emplace(Command{.arguments = {"bash", "--norc", "-c", options_.command}, .keep_errors = true});
    }
    try {
      std::string answer = process_->ask(request, patience_.timeout(request.size()));
      patience_.note_answer(request.size(), steady_clock::now() - start);
      return answer;
    } catch (const CutOff&) {
      process_.reset();
      throw;
    } catch (const ChildFailure& failure) {
      const std::string last_words = printable(process_->last_error_line());
      process_.reset();
      constexpr std::array kKinds = {FindingKind::kCrash, FindingKind::kTimeout, FindingKind::kRejected};
      report({.kind = kKinds[static_cast<size_t>(failure.cause())], .detail = failure.what()}, last_words);
    }
  }

  [[noreturn]] void report(const Finding& finding, const std::string& last_words) {
    for (const int status : {126, 127}) {
      if (patience_.has_had_an_answer() || finding.detail != describe_exit(W_EXITCODE(status, 0))) continue;
      throw InputError(fmt::format("cannot run the policy {}: {}", in_quotes(options_.command), last_words));
    }
    std::string detail = "the program " + finding.detail;
    if (finding.kind == FindingKind::kTimeout) {
      patience_.note_hang();
      detail += " (an answer must end in a newline, and be flushed)";
    }
    if (!last_words.empty()) detail += "; its standard error ended with: " + last_words;
    throw PolicyFailure(finding.kind, detail);
  }

  ExecOptions options_;
  std::optional<LineProcess> process_;
  Patience patience_;
};

}  // namespace

std::unique_ptr<Policy> make_exec_policy(ExecOptions options) {
  if (trimmed(options.command).empty()) throw InputError("exec: needs a command, as in --policy exec:./scheduler");
  return std::make_unique<ExecPolicy>(std::move(options));
}

}  // namespace fenceline
