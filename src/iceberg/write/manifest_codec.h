#pragma once

#include "iceberg/write/data_file.h"

namespace serac {

// For tables of formats 2 and 3.

// Where a manifest's header keeps the stamps of its entries.
constexpr std::string_view kStampsKey = "serac.stamps";

std::string encode_manifest(const Json& metadata, std::span<const FileEntry> entries);
// `listed` is the manifest's record in a list, from which its entries inherit.
Manifest decode_manifest(const Json& metadata, const avro::Record& listed, std::string_view bytes);

// The manifest's record for a list, encoded.
std::string describe_in_list(const Json& metadata, const Manifest& manifest);
// `snapshot` is as the metadata is to have it.
std::string encode_manifest_list(const Json& metadata, const Json& snapshot,
                                 std::span<const std::shared_ptr<const Manifest>> manifests);

}  // namespace serac
