#pragma once

#include <string_view>

#include "base/json.h"

namespace serac {

// The same as Json::parse, for the text of a large metadata file. Its snapshots are nearly all of it, and
// the table's next file repeats them. So the process keeps those of the last few tables, and parses only the
// ones whose text it has not seen. Thread-safe.
Json parse_with_cached_snapshots(std::string_view text);

}  // namespace serac
