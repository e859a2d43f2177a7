#include "stream/sink/record.h"

#include "base/error.h"
#include "base/retry.h"
#include "table/own_table.h"

namespace serac::stream {
namespace {

constexpr std::string_view kRecordKey = "serac-stream.record";
constexpr std::string_view kReloadKey = "serac-stream.reload";
constexpr std::int64_t kVersion = 1;

}  // namespace

std::optional<StreamRecord> StreamRecord::read(const Json& metadata) {
  const Json& properties = metadata["properties"];
  if (!properties.has(kRecordKey)) return std::nullopt;
  const Json stored = Json::parse(properties.string(kRecordKey));
  if (stored.integer("version") > kVersion)
    fail(Fault::kRefused, "a newer version of serac has written the table");
  return StreamRecord{.stream = stored.string("stream"),
                      .source = stored.string("source"),
                      .position = properties[kPositionKey].text(),
                      .definition = stored["definition"],
                      .key = stored["key"].strings(),
                      .schema_id = stored.integer("schema-id"),
                      .staged = stored.optional_integer("staged"),
                      .published = stored.optional_integer("published"),
                      .asks_for_reload = properties.has(kReloadKey)};
}

void StreamRecord::write(Json& metadata) const {
  Json& properties = metadata.edit("properties");
  properties.set(kPositionKey, position);
  properties.set(kRecordKey, Json::object({{"version", kVersion},
                                           {"stream", stream},
                                           {"source", source},
                                           {"key", key},
                                           {"schema-id", schema_id},
                                           {"staged", or_null(staged)},
                                           {"published", or_null(published)},
                                           {"definition", definition}})
                                 .dump());
  asks_for_reload ? properties.set(kReloadKey, "true") : properties.erase(kReloadKey);
}

void ask_for_reload(Catalog& catalog, const TableId& id, const std::string& stream) {
  RetryPolicy{.retries = 20, .first_wait_seconds = 0.01, .longest_wait_seconds = 1}.run([&] {
    const CatalogEntry entry = load_existing(catalog, id);
    std::optional<StreamRecord> record = StreamRecord::read(entry.metadata);
    if (!record || record->stream != stream)
      fail(Fault::kRefused, "{} is not a table of this stream", id.to_string());
    if (std::exchange(record->asks_for_reload, true)) return;
    Json metadata = entry.metadata;
    record->write(metadata);
    Storage storage = storage_for_writing(catalog, id, &entry, metadata);
    try {
      commit_own_table(catalog, storage, id, &entry, std::move(metadata));
    } catch (const Error& error) {
      if (error.fault() != Fault::kConflict && error.fault() != Fault::kCommitUnknown) throw;
      throw Error(Fault::kTransient, error.what());
    }
  });
}

}  // namespace serac::stream
