#pragma once

#include <functional>
#include <set>

#include "base/thread_pool.h"
#include "table/namespaces.h"
#include "table/operation_options.h"
#include "table/selection.h"

namespace serac {

// A table of the target that the job has made.
struct OwnTable {
  TableId source_name;             // That of the table which it was made from.
  std::string identity;            // Of that table, and the same under any name.
  bool is_untouched = false;       // Nobody else has committed to it.
  std::optional<Loss> if_dropped;  // Where a restore can undo that.
  bool is_view = false;
};

// A table of the source that the target lacks under its name.
struct Newcomer {
  std::string identity;
  // Set where several tables can have one identity: whether that table of the target is this one.
  std::function<bool(const CatalogEntry&)> is_same_table;
};

// What the source has under a name.
enum class NameUse : std::uint8_t {
  kSameTable,
  kOtherTable,
  kFree,
  kSeemsFree,  // Its storage may only be away.
};

// How a kind of job knows its tables in the target, so that their renames and drops can be followed.
class TargetTables {
 public:
  TargetTables(Catalog& target, const Selection& covered, ThreadPool& threads)
      : catalog(target), selection(covered), pool(threads) {}
  virtual ~TargetTables() = default;

  // Every name here is the target's, unless it says otherwise.
  virtual std::optional<CatalogEntry> load(const TableId& id) { return catalog.load(id); }
  // Empty if the job has not made it. It asks no server.
  virtual std::optional<OwnTable> recognize(const TableId& id, const CatalogEntry& entry) const = 0;
  // Asks the source about the table's `source_name`.
  virtual NameUse look_up(const OwnTable& table) const = 0;

  // A free name for one of the job's tables that is in a rename's way. Without one, nothing is renamed.
  virtual std::optional<TableId> spare_name(const TableId& /*id*/, const CatalogEntry& /*entry*/) const {
    return std::nullopt;
  }
  // Creates the new name's namespace if need be.
  virtual void rename(const TableId& from, const TableId& to) {
    create_missing_namespaces(catalog, catalog, to.space);
    catalog.rename(from, to);
  }

  // Whether a table that the source has dropped lives on as one of the source's `present`, and so is not
  // needed.
  virtual bool is_superseded(const CatalogEntry& /*entry*/, const std::set<TableId>& /*present*/) {
    return false;
  }
  // Leaves the files. If the drop `is_held`, it only reports that.
  virtual TableReport drop(const TableId& id, const OperationOptions& options, bool is_held);
  virtual void remove(const TableId& id) { catalog.drop(id); }

  Catalog& catalog;
  const Selection& selection;
  ThreadPool& pool;
};

// Makes the report that of a drop which waits for --confirm-deletions.
void hold_drop(TableReport& report);

// Takes a table that cannot be read for someone else's, unless that may pass: kTransient is thrown.
std::optional<CatalogEntry> load_if_readable(TargetTables& tables, const TableId& id);

}  // namespace serac
