#include "table/doctor.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "base/aws/credentials.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/sql/sql.h"
#include "catalog/hadoop/hadoop_catalog.h"
#include "iceberg/write/evolution.h"
#include "storage/path.h"
#include "storage/s3/object_lock.h"

namespace serac {
namespace {

// Servers share no codes for these, so their words have to do.
std::string cause_of(const Error& error) {
  Strings said = split(to_lower(error.what()), ' ');
  // A path may hold any word, so only its scheme counts.
  for (std::string& word : said) {
    if (word.contains('/')) word.resize(word.contains("://") ? word.find("://") + 3 : 0);
  }
  const std::string text = join(said, " ");
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
  };
  if (mentions({"region"})) return "region";
  if (mentions({"no answer", "certificate", "nosuchbucket", "no such bucket", "containernotfound", "not from",
                "does not answer like", "there is no iceberg", "unknown database", "thrift://",
                "database \""})) {
    return "address";
  }
  if (mentions({"password authentication failed", "no password supplied"})) return "credentials";
  if (error.fault() == Fault::kDenied) {
    const bool unknown_caller =
        mentions({"credentials", "signature", "accesskey", "token", "password", "login", " 401",
                  "unrecognizedclient", "authenticat", "authorizationfailure", "role \""});
    return unknown_caller ? "credentials" : "permission";
  }
  return error.fault() == Fault::kTransient || error.fault() == Fault::kNotFound ? "address" : "other";
}

const Properties& without_patience() {
  static const Properties properties{{"s3.retry.num-retries", "1"}};
  return properties;
}

// A local folder lists as empty even if it is missing, or is a file.
void require_folder(const std::string& location, bool may_be_new) {
  std::filesystem::path path = canonical_path(location);
  std::error_code ignored;
  while (may_be_new && path.has_relative_path() && !exists(path, ignored)) path = path.parent_path();
  if (!exists(path, ignored)) fail(Fault::kNotFound, "there is no folder {}", path.string());
  if (!is_directory(path, ignored)) fail(Fault::kNotFound, "{} is a file, not a folder", path.string());
  if (may_be_new && access(path.c_str(), W_OK) != 0) fail_with_errno("write in", path.string());
}

constexpr std::size_t kMostNamespacesTried = 8;

// A table that is broken says nothing of its catalog.
std::optional<CatalogEntry> load_any(const Catalog& catalog, const Namespace& space) {
  for (const Listed& listed : catalog.list(space) | std::views::take(3)) {
    std::optional<CatalogEntry> entry;
    const std::optional<Error> failure = failure_of([&] {
      if (listed.kind == ObjectKind::kTable && catalog.abilities().builds_metadata)
        entry = catalog.load({space, listed.name});
    });
    if (failure && failure->fault() != Fault::kRefused && failure->fault() != Fault::kDamaged)
      throw Error(*failure);
    if (entry) return entry;
  }
  return std::nullopt;
}

// Under one name, since some servers keep what was staged for good.
void try_to_create(Catalog& catalog, const CatalogConfig& config, const std::vector<Namespace>& spaces) {
  std::optional<Error> failure;
  for (const Namespace& space : spaces | std::views::take(kMostNamespacesTried)) {
    const TableId id{space, "serac_doctor"};
    const std::string& warehouse = config.warehouse.location;
    Json metadata = empty_table(warehouse.empty() ? "" : default_table_location(warehouse, id), 2);
    evolve_table(
        metadata,
        Json::parse(R"({"type": "struct", "fields": [{"name": "id", "required": false, "type": "long"}]})"),
        {});
    failure = failure_of([&] {
      const Prospect prospect = catalog.prepare_table(id, metadata);
      Storage storage = catalog.storage().with(prospect.vended);
      const std::string probe = join_path(prospect.location, "metadata/.serac-probe-" + random_uuid());
      storage.create(probe, "");
      storage.at(probe).remove(probe);
      for (const std::string& folder : {std::string(parent_folder(probe)), prospect.location})
        storage.at(folder).remove_empty_folder(folder);
    });
    catalog.abandon_table(id);
    if (!failure || failure->fault() != Fault::kDenied) break;
  }
  if (failure) throw Error(*failure);
}

}  // namespace

Diagnosis diagnose(std::string kind, std::string name, const std::function<std::string()>& test) {
  Diagnosis diagnosis{std::move(kind), std::move(name)};
  try {
    diagnosis.message = test();
  } catch (const Error& error) {
    if (error.fault() == Fault::kStopped) throw;
    diagnosis.cause = cause_of(error);
    diagnosis.message = error.what();
  }
  return diagnosis;
}

Json Diagnosis::to_json() const {
  return Json::object({{"kind", kind},
                       {"name", name},
                       {"ok", cause.empty()},
                       {"cause", text_or_null(cause)},
                       {"message", message}});
}

Diagnosis diagnose_warehouse(const std::string& name, const Warehouse& warehouse, bool is_target) {
  return diagnose("warehouse", name, [&]() -> std::string {
    Storage storage(overlay(without_patience(), warehouse.properties));
    if (is_local_path(warehouse.location)) require_folder(warehouse.location, is_target);
    if (is_local_path(warehouse.location) && !std::filesystem::exists(canonical_path(warehouse.location)))
      return "does not exist yet, and can be created";
    const bool is_empty = storage.list(warehouse.location).empty();
    if (!is_target) return is_empty ? "can be listed, and holds nothing" : "can be listed";
    const std::string probe = join_path(warehouse.location, ".serac-probe-" + random_uuid());
    storage.create(probe, "first");
    const bool overwritten = storage.create(probe, "second") || storage.read(probe) != "first";
    const auto left_behind = failure_of([&] { storage.at(probe).remove(probe); });
    if (overwritten)
      fail(Fault::kRefused, "the store ignores conditional writes; set s3.conditional-writes to false");
    return left_behind ? format("can be listed, read and written, but {} cannot be deleted", probe)
                       : "can be listed, read and written";
  });
}

Diagnosis diagnose_object_lock(const std::string& job, const Warehouse& warehouse) {
  return diagnose("immutable", job, [&] {
    const Storage storage(overlay(without_patience(), warehouse.properties));
    require_object_lock(storage, warehouse.location);
    bool frees_space = true;
    best_effort("read a bucket's lifecycle",
                [&] { frees_space = expires_old_versions(storage, warehouse.location); });
    return format(
        "{} has S3 Object Lock{}", warehouse.location,
        frees_space ? "" : ", but no lifecycle rule expires old versions, so clean-up will free no space");
  });
}

Diagnosis diagnose_catalog(const CatalogConfig& config, bool is_target) {
  return diagnose("catalog", config.name, [&] {
    const std::unique_ptr<Catalog> catalog = connect(config, {}, without_patience());
    if (!is_target) catalog->check_exists();
    if (is_target && config.type == "jdbc") {
      if (const SqlAddress address = SqlAddress::parse(config.properties.at("uri"));
          address.driver == "sqlite")
        require_folder(std::string(parent_folder(canonical_path(address.database))), true);
    }
    std::vector<Namespace> spaces = catalog->list_namespaces({});
    const std::string count = format("has {}", count_of(spaces.size(), "namespace"));
    std::optional<CatalogEntry> sample;
    // A role may be let into only some of them.
    std::optional<Error> denial;
    bool has_listed = false;
    for (std::size_t next = 0; next < std::min(spaces.size(), kMostNamespacesTried) && !sample; ++next) {
      const Namespace space = spaces[next];
      denial = failure_of([&] {
        spaces.append_range(catalog->list_namespaces(space));
        sample = load_any(*catalog, space);
        has_listed = true;
      });
      if (denial && denial->fault() != Fault::kDenied) throw Error(*denial);
    }
    if (denial && !has_listed) throw Error(*denial);
    Strings facts{count};
    if (sample && catalog->abilities().builds_metadata && config.warehouse.location.empty()) {
      catalog->storage().with(sample->vended).stat(sample->metadata_location);
      facts.emplace_back("a table's files can be read");
    }
    if (catalog->abilities().hides_views) facts.emplace_back("its views are not open to these credentials");
    if (!is_target || !catalog->abilities().builds_metadata) return join(facts, "; ");
    const Namespace scratch{"serac_doctor"};
    if (spaces.empty()) catalog->create_namespace(scratch, {});
    const auto failure = failure_of(
        [&] { try_to_create(*catalog, config, spaces.empty() ? std::vector<Namespace>{scratch} : spaces); });
    if (spaces.empty()) best_effort("drop the scratch namespace", [&] { catalog->drop_namespace(scratch); });
    if (failure) throw Error(*failure);
    facts.emplace_back("it takes new tables");
    return join(facts, "; ");
  });
}

bool vends_access(const CatalogConfig& config, bool is_target) {
  bool vends = false;
  best_effort("ask whether a catalog vends credentials", [&] {
    const std::unique_ptr<Catalog> catalog = connect(config, {}, without_patience());
    if (!catalog->abilities().builds_metadata ||
        names_aws_credentials(overlay(config.properties, config.warehouse.properties), "s3"))
      return;
    // A target's diagnosis has written a file where a new table would lie.
    vends = is_target && !is_local_path(config.warehouse.location);
    for (const Namespace& space : catalog->list_namespaces({}) | std::views::take(kMostNamespacesTried)) {
      if (const std::optional<CatalogEntry> table = load_any(*catalog, space)) {
        vends = table->vended.vendor != nullptr;
        return;
      }
    }
  });
  return vends;
}

}  // namespace serac
