// All that a run remembers of its cases. Merging is commutative and associative, so the tally of a run is the same
// however its cases were dealt out to threads and shards.
#pragma once

#include <map>
#include <set>
#include <string>

#include "proptests/symptom.h"
#include "workflows/fuzz/coverage.h"

namespace fenceline {

// A case that went wrong, by its index. Lower is a better place to start shrinking.
struct FailingCase {
  uint32_t feature_count = 0;
  bool unusual_streams = false;
  uint32_t size = 0;
  uint64_t index = 0;
  // What was seen, in case it does not recur.
  std::string seen;
  auto operator<=>(const FailingCase&) const = default;
};

struct Bucket {
  uint64_t cases = 0;
  FailingCase best;
  FailingCase first;

  void merge(const Bucket& other);
  bool operator==(const Bucket&) const = default;
};

// A symptom, and a feature that may be to blame for it: "kernel" if plain kernels show it too. Each key keeps its
// own failing cases, so a fault seen twice is shrunk beside one seen a thousand times.
struct BucketKey {
  Symptom symptom;
  Feature feature;
  auto operator<=>(const BucketKey&) const = default;
};

// All that one faulty case showed: each symptom, with the features that may be to blame for it.
using Signature = std::map<Symptom, FeatureSet>;

struct Tally {
  Coverage coverage;
  uint64_t faulty_cases = 0;
  std::map<BucketKey, Bucket> buckets;
  // Each faulty case counts under one.
  std::map<Signature, uint64_t> cases_by_signature;
  Bucket inconclusive;
  // What the judges said that they could not see. Only a few are kept, the first in sorted order.
  std::set<std::string> limits;
  // The run stopped early, at its time limit or by an interrupt.
  bool timed_out = false;
  bool interrupted = false;
  // It stopped short of the last case of an enumeration, so what it was to prove is open.
  bool is_unfinished_proof = false;

  void add_limit(const std::string& limit);
  void merge(const Tally& other);
  void write(JsonWriter& json) const;
  static Tally read(JsonValue object);
  bool operator==(const Tally&) const = default;
};

}  // namespace fenceline
