#include "table/doctor.h"

#include <algorithm>

#include "base/error.h"
#include "base/hash.h"
#include "storage/path.h"

namespace serac {
namespace {

// Servers share no codes for these, so their words have to do.
std::string cause_of(const Error& error) {
  const std::string text = to_lower(error.what());
  const auto mentions = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(words, [&](std::string_view word) { return text.contains(word); });
  };
  if (mentions({"region"})) return "region";
  if (mentions({"no answer", "certificate", "nosuchbucket", "no such bucket", "containernotfound", "not from",
                "does not answer like", "there is no iceberg", "unknown database", "database \""})) {
    return "address";
  }
  if (error.fault() == Fault::kDenied) {
    const bool unknown_caller =
        mentions({"credentials", "signature", "accesskey", "token", "password", "login", "401",
                  "unrecognizedclient", "authenticat", "authorizationfailure", "role \""});
    return unknown_caller ? "credentials" : "permission";
  }
  return error.fault() == Fault::kTransient || error.fault() == Fault::kNotFound ? "address" : "other";
}

Diagnosis attempt(std::string kind, std::string name, const std::function<std::string()>& test) {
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

const Properties& without_patience() {
  static const Properties properties{{"s3.retry.num-retries", "1"}};
  return properties;
}

}  // namespace

Json Diagnosis::to_json() const {
  return Json::object({{"kind", kind},
                       {"name", name},
                       {"ok", cause.empty()},
                       {"cause", text_or_null(cause)},
                       {"message", message}});
}

Diagnosis diagnose_warehouse(const std::string& name, const Warehouse& warehouse, bool is_target) {
  return attempt("warehouse", name, [&]() -> std::string {
    Storage storage(overlay(without_patience(), warehouse.properties));
    const bool is_empty = storage.list(warehouse.location).empty();
    if (!is_target) return is_empty ? "can be listed, and holds nothing" : "can be listed";
    const std::string probe = join_path(warehouse.location, ".serac-probe-" + random_uuid());
    storage.create(probe, "first");
    const bool overwritten = storage.create(probe, "second") || storage.read(probe) != "first";
    const auto left_behind = failure_of([&] { storage.at(probe).remove(probe); });
    if (overwritten)
      fail(Fault::kRefused, "the store ignores conditional writes; set s3.conditional-writes to false");
    return left_behind ? cat("can be listed, read and written, but {} cannot be deleted", probe)
                       : "can be listed, read and written";
  });
}

Diagnosis diagnose_catalog(const CatalogConfig& config, bool is_target) {
  return attempt("catalog", config.name, [&] {
    const std::unique_ptr<const Catalog> catalog = connect(config, {}, without_patience());
    if (!is_target) catalog->check_exists();
    return cat("has {}", count_of(catalog->list_namespaces({}).size(), "namespace"));
  });
}

}  // namespace serac
