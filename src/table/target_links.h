#pragma once

#include "config/config.h"

namespace serac {

// Throws kRefused if a symbolic link on local disk leads the table at `location` out of the job's warehouse
// and mappings, or its files out of the table.
void refuse_links_out_of_target(const CopySettings& job, const std::string& location);
void refuse_links_out_of_target(const Strings& roots, const std::string& location);

}  // namespace serac
