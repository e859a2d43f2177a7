#include <algorithm>

#include "base/hash.h"
#include "failover/switch.h"
#include "iceberg/metadata.h"
#include "iceberg/write/evolution.h"
#include "iceberg/write/file_set.h"
#include "simulation/tables.h"
#include "table/own_table.h"

namespace serac::simulation {
namespace {

// As an engine does through the endpoint.
void append_row(Catalog& catalog, std::int64_t id) {
  const std::optional<CatalogEntry> base = catalog.load(orders());
  Json metadata = base ? base->metadata : empty_table(cat("{}/sales/orders-{}", catalog.identity(), id), 2);
  if (!base) evolve_table(metadata, orders_schema(), {});
  Storage storage = storage_for_writing(catalog, orders(), base ? &*base : nullptr, metadata);
  const DataFile file = write_rows(
      storage, cat("{}/data/{}.parquet", metadata.string("location"), random_uuid()), {make_row(id, "row")});
  FileSet(metadata, TableMetadata(metadata).current_snapshot_id, storage)
      .next(metadata, {.added = {std::make_shared<const DataFile>(file)}}, storage);
  catalog.commit(orders(), base ? &*base : nullptr, metadata);
}

class Drill {
 public:
  explicit Drill(World& world) : world_(world) {
    config_.synchronous = world.draw(2) == 0;
    world.invariants = [this] { all_rows(); };
  }

  void run() {
    for (int round = 0; round < 8; ++round) {
      const std::size_t choice = world_.draw(8);
      const std::string site = world_.draw(2) == 0 ? "a" : "b";
      if (choice == 0) world_.cut_off_site = site == "a" ? "b" : "a";
      if (choice >= 6) world_.cut_off_site.clear();
      const std::int64_t epoch = latest_epoch();
      live([&](Group& group) { choice < 3 ? switch_to(group, site, choice == 0) : write(group, epoch); });
    }
    world_.calm_down();
    world_.cut_off_site.clear();
    live([&](Group& group) { settle(group); });
    const Rows everywhere = all_rows();
    world_.expect(std::ranges::includes(everywhere, strandable_),
                  "an acknowledged commit is neither replicated nor stranded");
    world_.expect(rows_at(0) == rows_at(1), "the sites have not converged");
    world_.expect(std::ranges::includes(rows_at(0), promised_), "an acknowledged commit is lost");
  }

 private:
  void live(const std::function<void(Group&)>& work) {
    world_.live([&] {
      Observer observer;
      Group group(config_, observer);
      // The hold of a switch that has died lapses.
      if (group.ledger().maintain().is_held()) {
        world_.skip_ms(kMinuteMs);
        if (group.ledger().maintain().is_held()) fail(Fault::kFailed, "writes are still held");
      }
      work(group);
    });
  }

  std::int64_t latest_epoch() const {
    Observer observer;
    return Group(config_, observer).ledger().read().record.value_or(GroupRecord{}).epoch;
  }

  void write(Group& group, std::int64_t epoch) {
    const std::int64_t id = ++last_id_;
    if (group.ledger().confirm().holder.empty()) {
      const bool is_synchronous = group.status()["synchronous_now"].boolean();
      bool is_partitioned = false;
      group.write([&](const Roles& roles) {
        const Ledger::View view = group.ledger().last_view();
        const GroupRecord record = view.record.value_or(GroupRecord{});
        is_partitioned = record.epoch < epoch && !view.errors.at(record.secondary()).empty();
        append_row(roles.primary.catalog(), id);
        return Change{.tables = {orders()}};
      });
      // An old primary that cannot reach the new one goes on acknowledging asynchronous commits.
      const bool is_stranded = is_partitioned && !is_synchronous;
      (is_stranded ? strandable_ : promised_).insert(cat("{} row", id));
      if (!is_synchronous && !is_stranded) at_one_site_.insert(cat("{} row", id));
    }
    if (world_.draw(2) == 0) group.catch_up({});
  }

  void switch_to(Group& group, const std::string& site, bool hard) {
    if (hard) {
      for (const std::string& row : at_one_site_) promised_.erase(row);
      strandable_.merge(at_one_site_);
    }
    const Json report = switch_primary(group, {.to = site, .hard = hard});
    if (!hard && report.string("status") == "switched") at_one_site_.clear();
  }

  void settle(Group& group) {
    if (group.ledger().last_view().is_split) switch_to(group, "a", true);
    for (const TableReport& report : group.catch_up({})) {
      if (!report.error.empty()) throw Error(Fault::kFailed, report.error);
    }
  }

  Rows rows_at(std::size_t site) const {
    const std::optional<CatalogEntry> entry = catalogs_.at(site)->load(orders());
    return entry ? rows_of_whole_table(*catalogs_.at(site), *entry) : Rows{};
  }

  // With those of stranded copies.
  Rows all_rows() const {
    Rows all;
    for (const std::unique_ptr<Catalog>& catalog : catalogs_) {
      for (const Listed& table : catalog->list({"sales"})) {
        Rows rows = rows_of_whole_table(*catalog, read_entry(catalog->storage(), table.metadata_location));
        world_.expect(std::ranges::adjacent_find(rows) == rows.end(), "a row is there twice");
        all.merge(rows);
      }
    }
    return all;
  }

  World& world_;
  FailoverGroup config_{
      {.name = "lake", .source = catalog_at("a"), .target = catalog_at("b"), .mode = JobMode::kContinuous}};
  const std::array<std::unique_ptr<Catalog>, 2> catalogs_{connect(config_.source), connect(config_.target)};
  std::int64_t last_id_ = 0;
  Rows promised_;
  Rows at_one_site_;  // Promised, unless a hard failover comes first.
  Rows strandable_;
};

}  // namespace

void fail_over(World& world) { Drill(world).run(); }

}  // namespace serac::simulation
