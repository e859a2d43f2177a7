#pragma once

#include "storage/storage.h"
#include "transfer/resources.h"

namespace serac {

// Whether two files, each `size` bytes long, hold the same bytes. Reads both.
bool same_bytes(const Storage& first, const std::string& first_path, const Storage& second,
                const std::string& second_path, std::uint64_t size, TransferResources& resources);

}  // namespace serac
