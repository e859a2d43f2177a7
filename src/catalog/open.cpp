#include "catalog/open.h"

#include "base/error.h"
#include "catalog/glue/glue_catalog.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "catalog/hive/hive_catalog.h"
#include "catalog/jdbc/jdbc_catalog.h"
#include "catalog/rest/rest_catalog.h"

namespace serac {
namespace {

std::unique_ptr<Catalog> open_jdbc(const CatalogSettings& settings, Storage storage) {
  const auto uri = find_property(settings.properties, {"uri"});
  if (!uri) fail(Fault::kUsage, "a jdbc catalog needs the property uri, such as jdbc:sqlite:/srv/catalog.db");
  SqlAddress address = SqlAddress::parse(*uri);
  for (const auto& [key, value] : settings.properties) {
    if (key == "jdbc.user" || key == "jdbc.password" || key.starts_with("jdbc.ssl"))
      address.options[key.substr(5)] = value;
  }
  return std::make_unique<JdbcCatalog>(
      find_property(settings.properties, {"catalog"}).value_or(settings.name), std::move(address),
      std::move(storage));
}

std::unique_ptr<Catalog> open_hadoop(const CatalogSettings& settings, Storage storage) {
  if (settings.warehouse.empty()) fail(Fault::kUsage, "a hadoop catalog needs a warehouse");
  return std::make_unique<HadoopCatalog>(settings.warehouse, std::move(storage));
}

}  // namespace

const Strings& catalog_types() {
  static const Strings types{"glue", "hadoop", "hive", "jdbc", "rest"};
  return types;
}

std::unique_ptr<Catalog> open_catalog(const CatalogSettings& settings, Storage storage) {
  if (settings.type == "jdbc") return open_jdbc(settings, std::move(storage));
  if (settings.type == "hadoop") return open_hadoop(settings, std::move(storage));
  if (settings.type == "hive")
    return std::make_unique<HiveCatalog>(settings.properties, settings.warehouse, std::move(storage));
  if (settings.type == "glue") return std::make_unique<GlueCatalog>(settings.properties, std::move(storage));
  if (settings.type == "rest") return std::make_unique<RestCatalog>(settings.properties, std::move(storage));
  fail(Fault::kUsage, "unknown catalog type '{}'{}", settings.type,
       suggestion(settings.type, catalog_types()));
}

}  // namespace serac
