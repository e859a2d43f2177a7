#include "catalog/catalog.h"

#include "base/error.h"
#include "iceberg/metadata.h"

namespace serac {

void Catalog::register_entry(const TableId& id, const CatalogEntry& /*entry*/) {
  fail(Fault::kRefused, "this catalog cannot register {}", id.to_string());
}

void Catalog::rename(const TableId& from, const TableId& /*to*/) {
  fail(Fault::kRefused, "this catalog cannot rename {}", from.to_string());
}

CatalogEntry read_entry(const Storage& storage, const std::string& metadata_location) {
  const std::string bytes = storage.read(metadata_location);
  return {metadata_location, while_reading(metadata_location, [&] { return parse_metadata_file(bytes); })};
}

}  // namespace serac
