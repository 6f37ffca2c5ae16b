#include "workflows/shard_files.h"

#include <fmt/format.h>

#include <map>

#include "base/text.h"

namespace fenceline {

void write_shard_field(JsonWriter& json, Shard shard, std::string_view run, const std::function<void()>& write_state) {
  json.key("shard")
      .begin_object()
      .field("index", shard.index)
      .field("count", shard.count)
      .field("run", run)
      .key("state");
  write_state();
  json.end();
}

void read_shards(std::span<const std::string> paths, std::string_view run,
                 const std::function<void(JsonValue)>& read_state) {
  std::map<uint64_t, std::string_view> path_of;
  uint64_t count = 0;
  for (const std::string& path : paths) {
    const JsonDocument document(Source::read(path));
    const std::optional<JsonValue> shard = document.root().find("shard");
    if (!shard) document.source().fail("this is not the result of a run with --shard and --json");
    if (const std::string_view its_run = shard->at("run").string(); its_run != run) {
      document.source().fail(fmt::format("this shard is of another run\n  its run:  {}\n  this run: {}",
                                         printable(its_run), printable(run)));
    }
    if (path_of.empty()) count = shard->at("count").uint64();
    const uint64_t index = shard->at("index").uint64();
    if (shard->at("count").uint64() != count || index >= count) {
      document.source().fail(fmt::format("expected one of {} shards, as in {}", count, paths.front()));
    }
    if (const auto [other, is_new] = path_of.emplace(index, path); !is_new) {
      document.source().fail(fmt::format("shard {}/{} is also in {}", index, count, other->second));
    }
    read_state(shard->at("state"));
  }
  for (uint64_t index = 0; index < count; ++index) {
    if (!path_of.contains(index)) throw InputError(fmt::format("shard {}/{} is missing from the merge", index, count));
  }
}

}  // namespace fenceline
