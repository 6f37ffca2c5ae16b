// A shard's JSON result carries, under "shard", all that a merge needs. Merging takes the policy and options from its
// own command line, never from these files, and refuses files that are not exactly the shards of that one run.
#pragma once

#include <functional>
#include <span>
#include <string>

#include "formats/json/reader.h"
#include "formats/json/writer.h"
#include "workflows/shard.h"

namespace fenceline {

// `run` is any text that is the same for the shards of one run and differs between runs. `write_state` writes one
// value.
void write_shard_field(JsonWriter& json, Shard shard, std::string_view run, const std::function<void()>& write_state);

// Calls `read_state` for each file. Throws InputError.
void read_shards(std::span<const std::string> paths, std::string_view run,
                 const std::function<void(JsonValue)>& read_state);

}  // namespace fenceline
