#include "hip_backend/trace/trace_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "formats/json/reader.h"
#include "formats/json/writer.h"

namespace fenceline::hip {
namespace {

constexpr std::string_view kFormat = "fenceline-trace/1";
constexpr std::array<std::string_view, 5> kKindNames = {"dispatch", "barrier", "copy", "handler", "host-wait"};

std::string_view name_of(Entry::Kind kind) { return kKindNames[static_cast<size_t>(kind)]; }

void write_entry(JsonWriter& json, const Entry& entry) {
  json.begin_object(JsonLayout::kOneLine).field("kind", name_of(entry.kind));
  if (entry.is_packet()) json.field("queue", entry.queue).field("device", entry.device).field("header", entry.header);
  if (entry.signals) json.field("signals", true);
  if (entry.waits_for_nothing) json.field("waits_for_nothing", true);
  if (!entry.after.empty()) json.key("after").list(entry.after);
  if (entry.kind == Entry::Kind::kDispatch) {
    json.field("kernel", entry.dispatch.kernel).key("grid").list(entry.dispatch.grid);
    json.key("workgroup").list(entry.dispatch.workgroup).key("arguments").list(entry.dispatch.arguments);
  } else if (entry.kind == Entry::Kind::kCopy) {
    json.field("destination", entry.copy.destination)
        .field("source", entry.copy.source)
        .field("bytes", entry.copy.bytes);
  }
  if (!entry.labels.empty()) json.key("labels").list(entry.labels);
  json.end();
}

void write_trace(JsonWriter& json, const Trace& trace) {
  json.begin_object().key("marks").list(trace.marks).field("released_at", trace.released_at);
  json.field("stuck", trace.is_stuck).field("doubt", trace.doubt).key("buffers").begin_array();
  for (const auto [label, address] : trace.buffers) {
    json.begin_object(JsonLayout::kOneLine).field("label", label).field("address", address).end();
  }
  json.end().key("allocations").begin_array();
  for (const Allocation& block : trace.allocations) {
    json.begin_object(JsonLayout::kOneLine).field("freed", block.is_freed).field("address", block.address);
    json.field("bytes", block.bytes).field("position", block.position).end();
  }
  json.end().key("entries").begin_array();
  for (const Entry& entry : trace.entries) write_entry(json, entry);
  json.end().end();
}

std::vector<uint32_t> read_numbers(const std::optional<JsonValue>& list,
                                   uint32_t highest = std::numeric_limits<uint32_t>::max()) {
  std::vector<uint32_t> numbers;
  if (!list) return numbers;
  for (const JsonValue item : list->items()) numbers.push_back(item.uint32(highest));
  return numbers;
}

std::array<uint32_t, 3> read_dimensions(JsonValue list) {
  const std::vector<uint32_t> sizes = read_numbers(list);
  if (sizes.size() != 3) list.fail("expected three sizes");
  return {sizes[0], sizes[1], sizes[2]};
}

Entry read_entry(JsonValue object, EntryId last) {
  const auto* name = std::ranges::find(kKindNames, object.at("kind").string());
  if (name == kKindNames.end()) object.at("kind").fail("unknown kind of entry");
  const auto flag = [&](std::string_view key) {
    return object.find(key).transform(&JsonValue::boolean).value_or(false);
  };
  Entry entry{.kind = static_cast<Entry::Kind>(name - kKindNames.begin()),
              .signals = flag("signals"),
              .waits_for_nothing = flag("waits_for_nothing"),

              .labels = read_numbers(object.find("labels"))};
  for (const EntryId earlier : read_numbers(object.find("after"), last)) entry.after.push_back(earlier);
  if (entry.is_packet()) {
    entry.queue = object.at("queue").uint32();
    entry.device = object.at("device").uint32();
    entry.header = object.at("header").uint32(std::numeric_limits<uint16_t>::max());
  }
  if (entry.kind == Entry::Kind::kDispatch) {
    entry.dispatch = {std::string(object.at("kernel").string()), read_dimensions(object.at("grid")),
                      read_dimensions(object.at("workgroup"))};
    for (const JsonValue word : object.at("arguments").items()) entry.dispatch.arguments.push_back(word.uint64());
  } else if (entry.kind == Entry::Kind::kCopy) {
    entry.copy = {object.at("destination").uint64(), object.at("source").uint64(), object.at("bytes").uint64()};
  }
  return entry;
}

Trace read_trace(JsonValue object) {
  const EntryId count = object.at("entries").size();
  Trace trace{.marks = read_numbers(object.at("marks"), count),
              .released_at = object.at("released_at").uint32(count),
              .is_stuck = object.at("stuck").boolean(),
              .doubt = std::string(object.at("doubt").string())};
  for (const JsonValue entry : object.at("entries").items()) trace.entries.push_back(read_entry(entry, count - 1));
  for (const JsonValue block : object.at("allocations").items()) {
    trace.allocations.push_back({block.at("freed").boolean(), block.at("address").uint64(), block.at("bytes").uint64(),
                                 block.at("position").uint32(count)});
  }
  for (const JsonValue buffer : object.at("buffers").items()) {
    trace.buffers.push_back({buffer.at("label").uint32(), buffer.at("address").uint64()});
  }
  return trace;
}

}  // namespace

std::string to_json(std::span<const Trace> traces) {
  JsonWriter json;
  json.begin_object().field("format", kFormat).key("traces").begin_array();
  for (const Trace& trace : traces) write_trace(json, trace);
  return std::move(json.end().end()).finish();
}

std::vector<Trace> read_traces(Source source) {
  const JsonDocument document(std::move(source));
  if (const JsonValue format = document.root().at("format"); format.string() != kFormat)
    format.fail(fmt::format("expected {}", kFormat));
  std::vector<Trace> traces;
  for (const JsonValue trace : document.root().at("traces").items()) traces.push_back(read_trace(trace));
  return traces;
}

std::string trace_text(const Trace& trace, std::span<const std::string> roles) {
  std::string text;
  for (EntryId id = 0; id < trace.entries.size(); ++id) {
    const Entry& entry = trace.entries[id];
    text += fmt::format("#{} {}", id, name_of(entry.kind));
    if (entry.is_packet()) text += fmt::format(" queue {} header {:#x}", entry.queue, entry.header);
    if (!entry.dispatch.kernel.empty()) text += " " + entry.dispatch.kernel;
    if (id < roles.size()) text += roles[id];
    for (const EntryId earlier : entry.after) text += fmt::format(" after #{}", earlier);
    text += '\n';
  }
  return text;
}

}  // namespace fenceline::hip
