#pragma once

#include <memory>
#include <optional>
#include <string>

#include "config/config.h"
#include "iceberg/write/file_set.h"
#include "stream/sink/apply.h"
#include "stream/sink/record.h"

namespace serac::stream {

// One Iceberg table of a stream. Changes are made to its files in memory, committed to `staging` by
// stage(), and to main by publish(). For one thread at a time. After an error it is of no further
// use: a new one starts from what the catalog says.
class Sink {
 public:
  // Writes nothing, unless it may `overwrite` and the table is not this stream's: that is set aside.
  Sink(const Stream& job, Catalog& catalog, ThreadPool& pool, TableId id, const std::string& source,
       bool overwrite);

  const StreamRecord& record() const { return record_; }
  // The schema that the record's definition goes with; null for a new table.
  const Json& recorded_schema() const;
  // Why the stream cannot go on from the record; empty if it can.
  std::string reason_to_reload() const;
  // What another writer has done to main, if anything.
  const std::string& notice() const { return notice_; }
  bool is_main_astray() const;
  bool has_unpublished() const;
  // Whether someone else has committed to the table, or dropped it.
  bool is_outdated() const;
  std::string metadata_location() const { return entry_ ? entry_->metadata_location : ""; }
  Storage storage() const;

  // `schema` is as evolve_table takes it. Needed before any of the calls below.
  void define(const Json& schema, const Strings& key, Json definition);
  const Shape& shape() const { return maker_->shape; }
  FileMaker& maker() { return *maker_; }

  LiveRows& rows();
  // Starts from no rows, as the answer to every reason to reload.
  void clear();
  void apply(const ChangeBatch& batch, const Restorer& restore);
  void advance(std::string position) { record_.position = std::move(position); }
  // Whether stage() would commit more than a position.
  bool has_unstaged() const { return has_new_rows_ || has_new_definition_; }

  void stage();
  void compact();
  // Returns the files that main gains.
  std::vector<FilePointer> publish();
  void clean_up();

 private:
  void weigh_main();
  const FileSet& staged_files();
  FileSet base_of_main();
  void commit();

  const Stream& job_;
  Catalog& catalog_;
  ThreadPool& pool_;
  const TableId id_;
  std::optional<CatalogEntry> entry_;
  Json metadata_;  // With what is not committed yet.
  StreamRecord record_;
  std::string notice_;
  std::unique_ptr<FileMaker> maker_;
  // These three are read when first needed.
  std::optional<FileSet> staged_;
  std::optional<FileSet> main_;
  std::optional<LiveRows> rows_;
  bool has_new_rows_ = false;
  bool has_new_definition_ = false;
};

}  // namespace serac::stream
