#pragma once

#include <mutex>
#include <string>
#include <vector>

#include "config/config.h"
#include "service/database.h"

namespace serac {

// A warehouse, catalog, scope, mapping or job.
struct Object {
  std::string id;
  std::string kind;
  std::string name;
  Json fields;  // As in a config file.

  // With its id and name, and without its secrets.
  Json to_json() const;
};

// The service's objects, which together are always a valid config. Thread-safe. A mistake throws
// kUsage; a taken name or an object in use, kConflict.
class Objects {
 public:
  // Their fields are stored sealed with `key`.
  Objects(Database& database, std::string key);

  std::vector<Object> list(std::string_view kind) const;
  // By id or by name. Throws kNotFound.
  Object get(std::string_view kind, const std::string& reference) const;
  Config config() const;
  // The config if `body` were saved, which names it `kDraft`.
  Config config_with_draft(std::string_view kind, const Json& body) const;
  // The object with all that it refers to put in, and without what has no effect.
  Json meaning_of(const Object& object) const;

  // `body` has the name and the fields. With an `id` it replaces that object.
  Object save(std::string_view kind, const Json& body, const std::string& id = "");
  void remove(const Object& object);
  // Makes the objects those of `document`, by name. Returns [{kind, name, action, fields}].
  Json apply(const Json& document, bool prune, bool dry_run);
  Json to_document() const;

  static constexpr const char* kDraft = "this one";

 private:
  using List = std::vector<Object>;

  Object parse(std::string_view kind, const Json& body, const std::string& id) const;
  void commit(List next);

  Database& database_;
  const std::string key_;
  mutable std::recursive_mutex mutex_;
  List objects_;
};

}  // namespace serac
