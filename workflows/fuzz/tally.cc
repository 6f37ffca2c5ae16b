#include "workflows/fuzz/tally.h"

#include <algorithm>

namespace fenceline {
namespace {

void write_failing_case(JsonWriter& json, std::string_view key, const FailingCase& failing) {
  json.key(key).begin_object().field("case", failing.index).field("features", failing.feature_count);
  json.field("unusual_streams", failing.unusual_streams).field("size", failing.size).field("seen", failing.seen).end();
}

FailingCase read_failing_case(JsonValue object) {
  return {.feature_count = object.at("features").uint32(),
          .unusual_streams = object.at("unusual_streams").boolean(),
          .size = object.at("size").uint32(),
          .index = object.at("case").uint64(),
          .seen = std::string(object.at("seen").string())};
}

void write_bucket_fields(JsonWriter& json, const Bucket& bucket) {
  json.field("cases", bucket.cases);
  write_failing_case(json, "best", bucket.best);
  write_failing_case(json, "first", bucket.first);
}

Bucket read_bucket(JsonValue object) {
  return {object.at("cases").uint64(), read_failing_case(object.at("best")), read_failing_case(object.at("first"))};
}

Symptom read_symptom(JsonValue place, std::string_view name) {
  const std::optional<Symptom> symptom = Symptom::named(name);
  if (!symptom) place.fail("unknown symptom");
  return *symptom;
}

}  // namespace

void Bucket::merge(const Bucket& other) {
  if (other.cases == 0) return;
  if (cases == 0 || other.best < best) best = other.best;
  if (cases == 0 || other.first.index < first.index) first = other.first;
  cases += other.cases;
}

void Tally::add_limit(const std::string& limit) {
  constexpr size_t kMaxLimits = 8;
  limits.insert(limit);
  if (limits.size() > kMaxLimits) limits.erase(std::prev(limits.end()));
}

void Tally::merge(const Tally& other) {
  for (const std::string& limit : other.limits) add_limit(limit);
  coverage.merge(other.coverage);
  faulty_cases += other.faulty_cases;
  for (const auto& [key, bucket] : other.buckets) buckets[key].merge(bucket);
  for (const auto& [signature, cases] : other.cases_by_signature) cases_by_signature[signature] += cases;
  is_unfinished_proof |= other.is_unfinished_proof;
  inconclusive.merge(other.inconclusive);
  timed_out |= other.timed_out;
  interrupted |= other.interrupted;
}

void Tally::write(JsonWriter& json) const {
  json.begin_object()
      .field("faulty_cases", faulty_cases)
      .field("timed_out", timed_out)
      .field("interrupted", interrupted)
      .field("unfinished_proof", is_unfinished_proof);
  coverage.write(json.key("limits").list(limits).key("coverage"));
  write_bucket_fields(json.key("inconclusive").begin_object(JsonLayout::kOneLine), inconclusive);
  json.end().key("buckets").begin_array();
  for (const auto& [key, bucket] : buckets) {
    json.begin_object(JsonLayout::kOneLine)
        .field("symptom", key.symptom.text())
        .field("feature", to_string(key.feature));
    write_bucket_fields(json, bucket);
    json.end();
  }
  json.end().key("signatures").begin_array();
  for (const auto& [signature, cases] : cases_by_signature) {
    json.begin_object(JsonLayout::kOneLine).field("cases", cases).key("blamed").begin_object();
    for (const auto& [symptom, features] : signature) json.field(symptom.text(), features.text());
    json.end().end();
  }
  json.end().end();
}

Tally Tally::read(JsonValue object) {
  Tally tally{.coverage = Coverage::read(object.at("coverage")),
              .faulty_cases = object.at("faulty_cases").uint64(),
              .inconclusive = read_bucket(object.at("inconclusive")),
              .timed_out = object.at("timed_out").boolean(),
              .interrupted = object.at("interrupted").boolean(),
              .is_unfinished_proof = object.at("unfinished_proof").boolean()};
  for (const JsonValue limit : object.at("limits").items()) tally.add_limit(std::string(limit.string()));
  for (const JsonValue entry : object.at("buckets").items()) {
    const BucketKey key = {read_symptom(entry, entry.at("symptom").string()),
                           FeatureSet::parse(entry.at("feature").string()).members().front()};
    tally.buckets[key] = read_bucket(entry);
  }
  for (const JsonValue entry : object.at("signatures").items()) {
    Signature signature;
    for (const auto [name, features] : entry.at("blamed").members()) {
      signature[read_symptom(features, name)] = FeatureSet::parse(features.string());
    }
    tally.cases_by_signature[signature] = entry.at("cases").uint64();
  }
  return tally;
}

}  // namespace fenceline
