#pragma once

#include "base/json.h"

namespace serac {

// A field of a wanted schema with this id is new, whatever its name.
constexpr std::int64_t kNewField = -1;

// A table without columns or snapshots, for the functions below to shape.
Json empty_table(const std::string& location, int format_version);

// Makes `wanted`, a struct, the current schema. A field keeps the id that it is given or, without
// one, the id of its namesake in the latest schema that has one, if Iceberg lets that become its
// type. `spec` has the partition fields as {name, transform, source}, the last a column's name.
// `key` names the identifier fields.
void evolve_table(Json& metadata, Json wanted, const std::vector<Json>& spec,
                  const std::vector<std::string>& key = {});

// Gives a partition field the id that it has had in any of the table's specs.
void reuse_field_id(Json& field, const Json& metadata);

// Drops the oldest snapshots beyond `kept`, apart from those that refs name.
void expire_old_snapshots(Json& metadata, std::int64_t kept);

}  // namespace serac
