#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "base/json.h"
#include "stream/kafka/consumer.h"
#include "stream/sink/change_batch.h"

namespace serac::stream::kafka {

// A record in Debezium's JSON envelope.
struct Event {
  std::int64_t offset = 0;
  std::optional<Action> action;  // None for what changes no row.
  bool is_tombstone = false;
  Json key;
  Json before;
  Json after;
  // Kafka Connect's descriptions of the fields; null without schemas.
  std::shared_ptr<const Json> key_fields;
  std::shared_ptr<const Json> row_fields;
  std::int64_t time_ms = 0;
  std::string key_change;  // The same in the delete and the insert that make up one.
};

// For one topic, whose schemas seldom change.
class EnvelopeParser {
 public:
  // Throws kDamaged.
  Event parse(const Record& record);

 private:
  // The text before the payload, and the fields that it describes.
  struct KnownSchema {
    std::string opening;
    std::shared_ptr<const Json> fields;
  };

  static Json unwrap(std::string_view text, KnownSchema& known, bool is_envelope);

  KnownSchema key_;
  KnownSchema value_;
};

}  // namespace serac::stream::kafka
