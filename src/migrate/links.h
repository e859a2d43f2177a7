#pragma once

#include "config/config.h"
#include "migrate/hive_state.h"

namespace serac {

// Both throw kRefused if a symbolic link on local disk leads out of the job's warehouse and mappings.

// A folder that the metastore places elsewhere is read too, and no link may lead out of it either.
void refuse_links_out_of_source(const Migration& job, const HiveState& hive,
                                const std::vector<const HiveFile*>& files);
// `location` is the Iceberg table's, and what is written there must also stay there.
void refuse_links_out_of_target(const Migration& job, const std::string& location);

}  // namespace serac
