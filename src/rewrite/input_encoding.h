#pragma once

#include "rewrite/input.h"
#include "storage/storage.h"

namespace serac::rewrite {

// An input as text, for a worker with the same version of shards. It is never stored.
std::string encode_input(const Input& input);
Input decode_input(std::string_view text, const Storage& source);

}  // namespace serac::rewrite
