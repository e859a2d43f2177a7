#pragma once

#include "endpoint/exchange.h"

namespace serac {

// The reply that describes a table or view, with what a client needs to reach the primary's files.
EndpointReply describe_entry(const Exchange& exchange, const Site& primary, const CatalogEntry& entry);

// Throws 409 if a table or view has that name.
void require_free_name(const Catalog& catalog, const TableId& id, bool is_view,
                       std::string_view preface = "");

}  // namespace serac
