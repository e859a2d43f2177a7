#pragma once

#include "catalog/catalog.h"

namespace serac {

// A Hadoop-style table: metadata/vN.metadata.json, of which the highest N is current.

// The table folder that a metadata file lies in.
std::string folder_beside(const std::string& metadata_location);

// The N in a file's name.
std::optional<std::int64_t> version_in(std::string_view name);
// Some readers look no further than this file.
std::string hint_path(const std::string& folder);
std::optional<std::int64_t> hinted_version(const Storage& storage, const std::string& folder);

// Empty if the folder holds no such table.
std::optional<std::string> current_metadata_file(const Storage& storage, const std::string& folder);

// Creates the version after `base`, and returns its location. Throws kConflict or kCommitUnknown.
std::string commit_to_folder(Storage& storage, const std::string& folder, const CatalogEntry* base,
                             Json metadata);

// The names of the metadata files in a folder, oldest first as far as names tell.
Strings list_metadata_files(const Storage& storage, const std::string& folder);

}  // namespace serac
