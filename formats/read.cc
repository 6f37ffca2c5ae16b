#include "formats/read.h"

#include "base/text.h"
#include "formats/dot/dot.h"
#include "formats/importers/dagbench.h"
#include "formats/importers/torch_trace.h"
#include "formats/json/json.h"

namespace fenceline {
namespace {

// Both languages' files can start with a comment, though only DOT's may.
std::string_view first_words(std::string_view text) {
  for (text = trimmed(text); text.starts_with('#') || text.starts_with("//") || text.starts_with("/*");) {
    const std::string_view end = text.starts_with("/*") ? "*/" : "\n";
    const size_t at = text.find(end);
    text = at == std::string_view::npos ? "" : trimmed(text.substr(at + end.size()));
  }
  return text;
}

std::optional<Document> read_other_tools_json(JsonValue root) {
  if (!root.is_object() || root.find("nodes")) return std::nullopt;
  if (const auto events = root.find("traceEvents")) return document_from_torch_trace(*events);
  if (const auto task_graph = root.find("task_graph")) return document_from_dagbench(*task_graph);
  if (root.find("tasks") && root.find("dependencies")) return document_from_dagbench(root);
  return std::nullopt;
}

Document read_json(Source source) {
  const JsonDocument json(std::move(source));
  std::optional<Document> document = read_other_tools_json(json.root());
  if (!document) return document_from_json(json.root());
  for (const std::string_view key :
       {"edges", "ops", "launch_stream", "queues", "release", "acquire", "stream_devices", "inconclusive"}) {
    if (const auto value = json.root().find(key)) {
      value->fail("not read in a " + std::string(document->format) + ": convert the file to JSON, and add it there");
    }
  }
  return *std::move(document);
}

}  // namespace

Document read_document(Source source) {
  if (trimmed(source.text()).empty()) source.fail("the file is empty");
  const std::string_view words = first_words(source.text());
  if (words.starts_with('{') || words.starts_with('[')) return read_json(std::move(source));
  const std::string start = lower_case(words.substr(0, 7));
  if (start == "digraph" || start.starts_with("strict") || start.starts_with("graph") || words.empty()) {
    return document_from_dot(source);
  }
  source.fail_at(words.data() - source.text().data(),
                 "expected JSON ('{') or DOT ('digraph'), found " +
                     in_quotes(words.substr(0, std::min<size_t>(words.find('\n'), 24))));
}

}  // namespace fenceline
