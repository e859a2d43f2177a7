#pragma once

#include "catalog/catalog.h"
#include "catalog/rest/rest_client.h"

namespace serac {

// An Iceberg REST catalog. A new table is registered where the server allows it; all else goes by
// updates, from which the server builds the metadata.
class RestCatalog : public Catalog {
 public:
  RestCatalog(const Properties& properties, Storage storage);

  std::string identity() const override { return client_.identity(); }
  Abilities abilities() const override;
  const Storage& storage() const override { return storage_; }
  Storage& storage() override { return storage_; }

  std::vector<Namespace> list_namespaces(const Namespace& parent) const override;
  std::optional<Properties> load_namespace(const Namespace& space) const override;
  std::vector<Listed> list(const Namespace& space) const override;
  std::optional<std::string> metadata_location(const TableId& id) const override;
  std::optional<CatalogEntry> load(const TableId& id) const override;
  void check_commit(const TableId& id, const CatalogEntry* base, const Json& metadata) const override;
  std::optional<Json> next_step(const CatalogEntry* base, const Json& metadata) const override;

  void create_namespace(const Namespace& space, const Properties& properties) override;
  void update_namespace(const Namespace& space, const PropertyChanges& changes) override;
  void drop_namespace(const Namespace& space) override;
  void drop(const TableId& id) override;
  Properties storage_properties_to_create(const TableId& id, const Json& metadata) override;
  std::string commit(const TableId& id, const CatalogEntry* base, Json metadata) override;
  void rename(const TableId& from, const TableId& to) override;

 private:
  std::string path_of(const Namespace& space, std::string_view collection) const;
  std::string path_of(const TableId& id, bool view) const;
  bool offers(std::string_view method, std::string_view collection) const;
  bool can_register(bool view) const { return offers("POST", view ? "register-view" : "register"); }
  // Also true for a server that does not say what it offers.
  bool may_register() const;
  // Creates nothing. It gets credentials for the folder, and some servers want it before a first
  // commit. Null if the server declines.
  Json stage(const TableId& id, const Json& metadata);
  Json fetch(const TableId& id, std::string_view query) const;
  Properties lent_properties(const Json& reply) const;
  RestReply register_file(const TableId& id, const CatalogEntry* base, Json metadata);
  RestReply send_commit(const TableId& id, const CatalogEntry* base, const std::string& path,
                        const Json& request);

  RestClient client_;
  Storage storage_;
  bool has_storage_credentials_;
};

}  // namespace serac
