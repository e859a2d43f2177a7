#pragma once

#include "base/json.h"

namespace serac {

// As apply_table_updates, for a view.
Json apply_view_updates(const Json& base, const Json& updates, std::int64_t time_ms);

// The first metadata of the view that a REST create request describes.
Json new_view(const Json& request, const std::string& location, std::int64_t time_ms);

}  // namespace serac
