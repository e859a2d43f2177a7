#include "catalog/catalog.h"

#include "base/error.h"
#include "iceberg/metadata.h"

namespace serac {

void Catalog::register_entry(const TableId& id, const CatalogEntry* /*base*/, const CatalogEntry& /*entry*/) {
  fail(Fault::kRefused, "this catalog cannot register {}", id.to_string());
}

void Catalog::rename(const TableId& from, const TableId& /*to*/) {
  fail(Fault::kRefused, "this catalog cannot rename {}", from.to_string());
}

CatalogEntry load_existing(const Catalog& catalog, const TableId& id) {
  if (std::optional<CatalogEntry> entry = catalog.load(id)) return std::move(*entry);
  if (id.space.empty()) {
    fail(Fault::kNotFound, "there is no table at {}", catalog.fixed_location(id).value_or(id.name));
  }
  catalog.check_exists();
  Strings names;
  for (Listed& listed : catalog.list(id.space)) names.push_back(std::move(listed.name));
  const Strings near = near_names(id.name, names, 3);
  fail(Fault::kNotFound, "there is no table {}{}", id.to_string(),
       near.empty() ? "" : "; near names: " + join(near, ", "));
}

CatalogEntry read_entry(const Storage& storage, const std::string& metadata_location) {
  const std::string bytes = storage.read(metadata_location);
  return {metadata_location, while_reading(metadata_location, [&] { return parse_metadata_file(bytes); })};
}

Properties with_changes(Properties properties, const PropertyChanges& changes) {
  for (const auto& [key, value] : changes) {
    properties.erase(key);
    if (value) properties[key] = *value;
  }
  return properties;
}

std::vector<Namespace> all_namespaces_of(const Catalog& catalog) {
  std::vector<Namespace> spaces = catalog.list_namespaces({});
  for (std::size_t next = 0; next < spaces.size(); ++next)
    spaces.append_range(catalog.list_namespaces(spaces[next]));
  return spaces;
}

}  // namespace serac
