// What a property run exercised. A green run means little without it: a policy that keeps to one stream passes
// whatever its marker logic does.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "formats/json/reader.h"
#include "formats/json/writer.h"
#include "model/finding.h"
#include "proptests/generators.h"

namespace fenceline {

struct Coverage {
  uint64_t cases = 0;
  uint64_t multi_stream_cases = 0;
  uint64_t nodes = 0;
  uint64_t edges = 0;
  uint64_t cross_stream_edges = 0;
  uint64_t waits = 0;
  uint64_t packets = 0;
  uint64_t most_nodes = 0;
  uint64_t most_out_edges = 0;
  uint64_t most_in_edges = 0;
  uint64_t most_streams = 0;
  // Cases of each, by the enum's value.
  std::array<uint64_t, kFamilies.size()> families = {};
  std::array<uint64_t, kFeatureCount> features = {};

  void add(const Case& tried, FeatureSet used, const Report& report);
  void merge(const Coverage& other);
  // Why a pass would prove little. Empty if there is no such reason.
  std::vector<std::string> weaknesses() const;

  void write(JsonWriter& json) const;
  static Coverage read(JsonValue object);
  bool operator==(const Coverage&) const = default;
};

}  // namespace fenceline
