#include "extract/removal.h"

#include "storage/local/link_fence.h"
#include "storage/path.h"
#include "table/clean_up.h"

namespace serac::extract {

void clean_up_extract(Extractor& extractor, const TableId& name, const OperationOptions& options,
                      TableReport& report) {
  Catalog& target = *extractor.target;
  const CatalogEntry entry = load_existing(target, name);
  const std::optional<Record> record = Record::read(*extractor.source, entry);
  if (!record) return;
  ThreadPool& pool = extractor.resources.pool();
  Retention retention = extractor.job.retention;
  retention.grace_ms = std::clamp<std::int64_t>(now_ms() - record->rebuilt_ms, 0, retention.grace_ms);
  clean_up(target, name, entry, retention, options.confirm_deletions, pool, report);
  remove_orphans(target, name, entry,
                 std::min(entry.metadata.integer("last-updated-ms"), now_ms() - retention.grace_ms), pool);
  // They have the names of columns that are hidden now.
  Storage storage = target.storage().with(entry.vended);
  const std::string location = canonical_path(entry.metadata.string("location"));
  const LinkFence fence(Strings{location});
  for (const Json& logged : entry.metadata["metadata-log"].items()) {
    const std::string& path = logged.string("metadata-file");
    if (logged.integer("timestamp-ms") < record->rebuilt_ms && fence.holds(path))
      storage.at(path).remove(path);
  }
}

void discard_extract(Extractor& extractor, const TableId& name) {
  Catalog& target = *extractor.target;
  const CatalogEntry entry = load_existing(target, name);
  clean_up(target, name, entry, {.grace_ms = 0, .max_percent = 100}, extractor.resources.pool());
  target.drop(name);
  Storage storage = target.storage().with(entry.vended);
  purge_table(storage, entry, {canonical_path(entry.metadata.string("location"))},
              extractor.resources.pool());
}

}  // namespace serac::extract
