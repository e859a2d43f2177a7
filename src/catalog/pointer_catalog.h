#pragma once

#include "catalog/catalog.h"

namespace serac {

// A catalog that holds, for each name, the location of a metadata file that the client writes.
class PointerCatalog : public Catalog {
 public:
  explicit PointerCatalog(Storage storage) : storage_(std::move(storage)) {}

  const Storage& storage() const override { return storage_; }
  Storage& storage() override { return storage_; }

  std::optional<CatalogEntry> load(const TableId& id) const override;
  std::string commit(const TableId& id, const CatalogEntry* base, Json metadata) override;
  void register_entry(const TableId& id, const CatalogEntry* base, const CatalogEntry& entry) override;

 protected:
  // Points `id` at `next` if it points at `base`, or without a base if the name is free.
  // Tries once. Throws kConflict, or kTransient when it may or may not have happened.
  virtual void swap_pointer(const TableId& id, const CatalogEntry* base, const CatalogEntry& next) = 0;

 private:
  void swap_and_settle(const TableId& id, const CatalogEntry* base, const CatalogEntry& next);

  Storage storage_;
};

// For Hive and Glue, whose tables say in their parameters whether they are Iceberg's.
Listed listed_by_parameters(std::string name, const Properties& parameters);
// Throws kRefused for a table that is not.
std::string location_of_iceberg(const TableId& id, const Listed& listed);
// Both turn names into lower case, and some versions of Hive put them into SQL unescaped. These throw
// kRefused, naming `product`, for a name with more than a-z, 0-9 and _, and for a nested namespace.
void require_plain_name(std::string_view product, const std::string& name);
void require_plain_namespace(std::string_view product, const Namespace& space);

// Writes `metadata` under a new name that follows `previous_location`'s version, and returns it.
std::string write_metadata_file(Storage& storage, const Json& metadata, std::string_view previous_location);

// Whether `entry` is the metadata file at `location`, or has it in its log.
bool descends_from(const CatalogEntry& entry, const std::string& location);

}  // namespace serac
