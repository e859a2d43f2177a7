#pragma once

#include "catalog/catalog.h"

namespace serac {

// Of the table properties that serac keeps for itself.
constexpr std::string_view kRecordPrefix = "serac.";

// Changes with any commit that changes the table, and not with how a catalog words its metadata.
std::string state_digest(const Json& metadata);

std::string catalog_fingerprint(const Catalog& catalog);
std::string owner_fingerprint(const Catalog& catalog, const TableId& id);

}  // namespace serac
