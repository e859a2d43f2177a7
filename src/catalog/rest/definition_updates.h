#pragma once

#include <map>
#include <vector>

#include "base/json.h"

namespace serac {

struct Updates {
  // The reference holds until the next call.
  Json& add(std::string_view action, std::initializer_list<Json::Member> members);

  Json list = Json::array();
};

using ById = std::map<std::int64_t, Json>;

ById by_id(const std::vector<Json>& items, std::string_view id_key);
std::vector<std::int64_t> ids_missing_from(const ById& items, const ById& others);
[[noreturn]] void refuse_commit(const std::string& reason);

// Those of `wanted` that `present` lacks, in order. A server gives each the id of an equal one, or
// else the highest id plus one; this throws kRefused unless that is the id that it has.
std::vector<Json> additions(std::string_view noun, const std::vector<Json>& present,
                            const std::vector<Json>& wanted, std::string_view id_key);

// For schemas, partition specs and sort orders.
void update_definitions(const Json& base, const Json& wanted, Updates& updates);
void remove_unused_definitions(const Json& base, const Json& wanted, Updates& updates);

}  // namespace serac
