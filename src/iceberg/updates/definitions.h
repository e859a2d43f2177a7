#pragma once

#include <optional>

#include "base/json.h"

namespace serac {

// One of the numbered lists of a table or view, while a commit changes it. Mistakes throw kUsage.
class Definitions {
 public:
  struct Layout {
    std::string_view noun;
    std::string_view list;
    std::string_view id_key;
    std::string_view current_key;
    std::int64_t first_id;
  };

  static constexpr Layout kSchemas{"schema", "schemas", "schema-id", "current-schema-id", 0};
  static constexpr Layout kSpecs{"partition spec", "partition-specs", "spec-id", "default-spec-id", 0};
  static constexpr Layout kOrders{"sort order", "sort-orders", "order-id", "default-sort-order-id", 1};
  static constexpr Layout kVersions{"view version", "versions", "version-id", "current-version-id", 1};

  Definitions(Json& metadata, Layout layout) : metadata_(metadata), layout_(layout) {}

  // It takes the id of an equal one, else `id`, else the highest plus one. Returns whether it is new.
  bool add(Json definition, std::optional<std::int64_t> id = std::nullopt);
  // An id of -1 stands for the one last added.
  const Json& get(std::int64_t id) const;
  const Json& current() const;
  void choose(std::int64_t id);
  void remove(const Json& ids);

 private:
  Json& metadata_;
  Layout layout_;
  std::optional<std::int64_t> last_added_;
};

// Applies an update that tables and views both have. False for any other.
bool apply_common_update(Json& metadata, const Json& update);

}  // namespace serac
