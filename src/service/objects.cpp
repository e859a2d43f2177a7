#include "service/objects.h"

#include <algorithm>
#include <set>

#include "base/error.h"
#include "base/hash.h"
#include "base/sealing.h"
#include "config/config_file.h"
#include "config/document.h"
#include "config/secrets.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::size_t kLongestName = 200;

template <typename List>
auto find_named(List& objects, std::string_view kind, std::string_view name) {
  return std::ranges::find_if(
      objects, [&](const Object& object) { return object.kind == kind && object.name == name; });
}

// The command line names a job without its kind.
std::span<const std::string_view> rivals_of(std::string_view kind) {
  if (is_job_kind(kind)) return kJobKinds;
  return {std::ranges::find(kKinds, kind), 1};
}

Json document_of(const std::vector<Object>& objects) {
  Json document = Json::object();
  for (const std::string_view kind : kKinds) {
    for (const Object& object : objects) {
      if (object.kind == kind) document.edit(kind).set(object.name, object.fields);
    }
  }
  return document;
}

// Also inside the objects that it has inline.
void for_each_name(std::string_view kind, Json& fields,
                   const std::function<void(std::string_view, Json&)>& visit) {
  for_each_reference(kind, fields, [&](std::string_view of, Json& reference) {
    if (reference.is_string()) {
      visit(of, reference);
    } else {
      for_each_name(of, reference, visit);
    }
  });
}

void follow_rename(std::vector<Object>& objects, const Object& before, Object& after) {
  // Its rows are filed under the name that it had.
  if (after.fields["type"].text() == "jdbc" && !after.fields["properties"].has("catalog")) {
    after.fields.edit("properties")
        .set("catalog", before.fields["properties"].has("catalog") ? before.fields["properties"]["catalog"]
                                                                   : Json(before.name));
  }
  for (Object& other : objects) {
    for_each_name(other.kind, other.fields, [&](std::string_view kind, Json& name) {
      if (kind == before.kind && name.string() == before.name) name = after.name;
    });
  }
}

// Without its record, a group would take the config's primary for the present one.
void refuse_to_lose_a_record(const Config& config, const std::string& catalog) {
  for (const auto& [name, job] : config.jobs) {
    const auto* group = std::get_if<FailoverGroup>(&job);
    if (group == nullptr || (group->source.name != catalog && group->target.name != catalog)) continue;
    if (group->data == DataChoice::kShared && canonical_path(group->source.warehouse.location) ==
                                                  canonical_path(group->target.warehouse.location)) {
      fail(Fault::kUsage, "catalog '{}' cannot be renamed, since the record of group '{}' goes by its name",
           catalog, name);
    }
  }
}

Strings changed_fields(const Json& before, const Json& after, const std::string& prefix = "") {
  std::set<std::string> keys;
  for (const Json* side : {&before, &after}) {
    for (const auto& [key, value] : side->members()) keys.insert(key);
  }
  Strings changed;
  for (const std::string& key : keys) {
    if (before[key] == after[key]) continue;
    if (before[key].is_object() && after[key].is_object()) {
      changed.append_range(changed_fields(before[key], after[key], cat("{}{}.", prefix, key)));
      continue;
    }
    const auto shown = [&](const Json& side) {
      return side.has(key) ? with_secrets_hidden(side)[key].text() : "(unset)";
    };
    changed.push_back(cat("{}{}: {} -> {}", prefix, key, shown(before), shown(after)));
  }
  return changed;
}

}  // namespace

Json Object::to_json() const {
  Json json = Json::object({{"id", id}, {"name", name}});
  for (const auto& [key, value] : with_secrets_hidden(fields).members()) json.set(key, value);
  return json;
}

Objects::Objects(Database& database, std::string key) : database_(database), key_(std::move(key)) {
  for (const Json& row : database_.select("objects", "true ORDER BY name", {})) {
    const std::optional<std::string> text = unseal(key_, row.string("sealed"));
    if (!text)
      fail(Fault::kDenied,
           "the state was encrypted with another key; restore its secret.key or SERAC_STATE_KEY");
    objects_.push_back({row.string("uuid"), row.string("kind"), row.string("name"), Json::parse(*text)});
  }
}

std::vector<Object> Objects::list(std::string_view kind) const {
  const std::scoped_lock lock(mutex_);
  List found = objects_;
  std::erase_if(found, [&](const Object& object) { return object.kind != kind; });
  return found;
}

Object Objects::get(std::string_view kind, const std::string& reference) const {
  const std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(objects_, reference, &Object::id);
  if (found == objects_.end() || found->kind != kind) found = find_named(objects_, kind, reference);
  if (found == objects_.end()) fail(Fault::kNotFound, "there is no {} '{}'", singular(kind), reference);
  return *found;
}

Config Objects::config() const {
  const std::scoped_lock lock(mutex_);
  return read_config(document_of(objects_));
}

Config Objects::config_with_draft(std::string_view kind, const Json& body) const {
  const std::scoped_lock lock(mutex_);
  Json named = body;
  if (!named.has("name")) named.set("name", kDraft);
  Object draft = parse(kind, named, body.has("id") ? get(kind, body["id"].text()).id : "");
  if (draft.fields["type"].text() == "jdbc" && !draft.fields["properties"].has("catalog"))
    draft.fields.edit("properties").set("catalog", draft.name);
  Json document = document_of(objects_);
  document.edit(kind).set(kDraft, draft.fields);
  return read_config(document);
}

Json Objects::meaning_of(const Object& object) const {
  const std::scoped_lock lock(mutex_);
  Json fields = object.fields;
  fields.erase("notes");
  // A switch is asked for by a catalog's name.
  if (object.kind == "failover-groups")
    fields.set("site-names", Json::array({object.fields["primary"], object.fields["secondary"]}));
  for_each_name(object.kind, fields, [&](std::string_view kind, Json& name) {
    if (const auto found = find_named(objects_, kind, name.string()); found != objects_.end())
      name = meaning_of(*found);
  });
  return fields;
}

Object Objects::parse(std::string_view kind, const Json& body, const std::string& id) const {
  if (!body.is_object()) fail(Fault::kUsage, "a {} must be a JSON object", singular(kind));
  const std::string name = body["name"].text();
  if (trim(name).empty() || name.size() > kLongestName || name.contains('/') || name.contains("${") ||
      std::ranges::any_of(name, [](unsigned char letter) { return letter < ' '; })) {
    fail(Fault::kUsage, "a {} needs a name of up to {} characters, without /", singular(kind), kLongestName);
  }
  Json fields = Json::object();
  for (const auto& [key, value] : body.members()) {
    if (!value.is_null() && key != "id" && key != "name" && key != "status") fields.set(key, value);
  }
  const Json stored = id.empty() ? Json() : get(kind, id).fields;
  fields = with_secrets_restored(fields, stored);
  // Falling back on the object's name would hide the rows that are filed under this one.
  if (fields["type"].text() == "jdbc" && stored["type"] == fields["type"] &&
      !fields["properties"].has("catalog") && stored["properties"].has("catalog")) {
    fields.edit("properties").set("catalog", stored["properties"]["catalog"]);
  }
  return {id.empty() ? random_uuid() : id, std::string(kind), name, std::move(fields)};
}

void Objects::commit(List next) {
  read_config(document_of(next));
  for (Object& object : next) {
    object.fields = normalized(object.kind, object.fields, "");
    object.fields.erase("start");
  }
  std::ranges::sort(next, {}, &Object::name);
  database_.transaction([&] {
    database_.execute("DELETE FROM objects");
    for (const Object& object : next) {
      database_.insert("objects", {Json::object({{"uuid", object.id},
                                                 {"kind", object.kind},
                                                 {"name", object.name},
                                                 {"sealed", seal(key_, object.fields.dump())}})});
    }
  });
  objects_ = std::move(next);
}

Object Objects::save(std::string_view kind, const Json& body, const std::string& id) {
  const std::scoped_lock lock(mutex_);
  Object object = parse(kind, body, id);
  List next = objects_;
  std::erase_if(next, [&](const Object& other) { return other.id == id; });
  for (const std::string_view rival : rivals_of(kind)) {
    if (find_named(next, rival, object.name) != next.end())
      fail(Fault::kConflict, "there is already a {} '{}'", singular(rival), object.name);
  }
  if (!id.empty() && get(kind, id).name != object.name) {
    if (kind == "failover-groups" || kind == "streams")
      fail(Fault::kUsage, "a {} cannot be renamed, since what it has stored goes by its name",
           singular(kind));
    if (kind == "catalogs") refuse_to_lose_a_record(config(), get(kind, id).name);
    follow_rename(next, get(kind, id), object);
  }
  next.push_back(object);
  commit(std::move(next));
  return get(kind, object.id);
}

void Objects::remove(const Object& object) {
  const std::scoped_lock lock(mutex_);
  List next = objects_;
  std::erase_if(next, [&](const Object& other) { return other.id == object.id; });
  std::set<std::string> users;
  for (Object& other : next) {
    for_each_name(other.kind, other.fields, [&](std::string_view kind, const Json& name) {
      if (kind == object.kind && name.string() == object.name)
        users.insert(cat("{} '{}'", singular(other.kind), other.name));
    });
  }
  if (!users.empty()) {
    fail(Fault::kConflict, "{} '{}' is used by {}", singular(object.kind), object.name,
         join(Strings(users.begin(), users.end()), ", "));
  }
  commit(std::move(next));
}

Json Objects::apply(const Json& document, bool prune, bool dry_run) {
  const std::scoped_lock lock(mutex_);
  List next;
  for (const auto& [kind, named] : document.members()) {
    if (!std::ranges::contains(kKinds, kind))
      fail(Fault::kUsage, "there is no kind of object called '{}'", kind);
    for (auto [name, body] : named.members()) {
      const auto present = find_named(objects_, kind, name);
      body.set("name", name);
      next.push_back(parse(kind, body, present == objects_.end() ? "" : present->id));
    }
  }
  Json changes = Json::array();
  const auto note = [&](const Object& object, const char* action, const Strings& fields) {
    changes.push_back(
        Json::object({{"kind", object.kind}, {"name", object.name}, {"action", action}, {"fields", fields}}));
  };
  for (const Object& object : objects_) {
    if (document[object.kind].has(object.name)) continue;
    if (!prune) next.push_back(object);
    if (prune) note(object, "delete", {});
  }
  read_config(document_of(next));
  for (const Object& object : next) {
    if (object.kind == "monitors" && find_named(next, "replications", object.name) != next.end()) {
      fail(Fault::kConflict, "there is already a replication '{}'", object.name);
    }
    Json fields = normalized(object.kind, object.fields, "");
    fields.erase("start");
    const auto present = find_named(objects_, object.kind, object.name);
    if (present == objects_.end()) {
      note(object, "create", {});
    } else if (present->fields != fields) {
      note(object, "change", changed_fields(present->fields, fields));
    }
  }
  if (!dry_run) commit(std::move(next));
  return changes;
}

Json Objects::to_document() const {
  const std::scoped_lock lock(mutex_);
  return with_secrets_hidden(document_of(objects_));
}

}  // namespace serac
