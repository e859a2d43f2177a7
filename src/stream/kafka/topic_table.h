#pragma once

#include <set>
#include <string>
#include <vector>

#include "config/config.h"
#include "stream/kafka/envelope.h"

namespace serac::stream::kafka {

// The table that a topic's events describe. Columns are added and widened, and dropped only when
// excluded, since events that are sent again may be of an earlier form.
class TopicTable {
 public:
  // `schema` is null for a table of which nothing is known yet.
  TopicTable(const Stream& job, std::string source, const Json& schema, Strings key);

  // Makes room for the event's row, and returns whether that has changed the schema or the key.
  // Throws kRefused for another key, unless the table `is_empty`.
  bool adapt(const Event& event, bool is_empty, std::set<std::string>& warnings);
  Change change_of(const Event& event, const Event* old_half, std::set<std::string>& warnings) const;

  bool is_known() const { return !shape_.columns.empty(); }
  Json schema() const;  // For evolve_table.
  const Strings& key() const { return key_; }
  const Shape& shape() const { return shape_; }

 private:
  bool is_excluded(const std::string& column) const;
  bool adapt_column(const std::string& name, const Json& field, const Json& value, bool is_empty,
                    std::set<std::string>& warnings);
  std::string make_row(const Json& values, const Json* fields, bool is_key_alone,
                       std::set<std::string>& warnings) const;

  const Stream& job_;
  const std::string source_;
  Strings key_;
  Shape shape_;
  std::shared_ptr<const Json> known_fields_;
};

}  // namespace serac::stream::kafka
