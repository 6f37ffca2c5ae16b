// All that a search for faults remembers. Merging is commutative and associative, so the tally of a run is the same
// however its cases were dealt out to threads and shards.
#pragma once

#include <map>
#include <set>
#include <string>

#include "proptests/symptom.h"
#include "workflows/coverage.h"

namespace fenceline {

// A case that went wrong, by its index. Lower is a better place to start shrinking.
struct Exemplar {
  uint32_t feature_count = 0;
  bool unusual_streams = false;
  uint32_t size = 0;
  uint64_t index = 0;
  // What was seen, in case it does not recur.
  std::string seen;
  auto operator<=>(const Exemplar&) const = default;
};

struct Sighting {
  uint64_t cases = 0;
  Exemplar best;
  Exemplar first;

  void merge(const Sighting& other);
  bool operator==(const Sighting&) const = default;
};

// A symptom, and a feature that may be to blame for it: "kernel" if plain kernels show it too. Each suspect keeps its
// own exemplars, so a fault seen twice is shrunk beside one seen a thousand times.
struct Suspect {
  Symptom symptom;
  Feature feature;
  auto operator<=>(const Suspect&) const = default;
};

// All that one faulty case showed: each symptom, with the features that may be to blame for it.
using Signature = std::map<Symptom, FeatureSet>;

struct Tally {
  Coverage coverage;
  uint64_t faulty_cases = 0;
  std::map<Suspect, Sighting> sightings;
  // Each faulty case counts under one.
  std::map<Signature, uint64_t> cases_by_signature;
  Sighting inconclusive;
  // What the judges said that they could not see. Only a few are kept, the first in sorted order.
  std::set<std::string> limits;
  // The search stopped early, at its time limit or by an interrupt.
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
