#include <algorithm>
#include <ranges>

#include "base/hash.h"
#include "migrate/migrator.h"
#include "simulation/tables.h"

namespace serac::simulation {
namespace {

constexpr const char* kParquet =
    "org.apache.hadoop.hive.ql.io.parquet.MapredParquetInputFormat "
    "org.apache.hadoop.hive.ql.io.parquet.serde.ParquetHiveSerDe";

// A partitioned table, of which each change is atomic.
class Hive {
 public:
  explicit Hive(World& world) : world_(world) {
    world.hive_table = {.id = orders(),
                        .type = "EXTERNAL_TABLE",
                        .birth = "1",
                        .columns = {{"id", "bigint"}, {"note", "string"}},
                        .partition_keys = {{"day", "int"}},
                        .folder = {{}, location_, kParquet}};
  }

  // An insert, an overwrite or a drop, of one of three partitions.
  void change() {
    const std::string day = std::to_string(world_.draw(3));
    const HiveFolder folder{{day}, cat("{}/day={}", location_, day), kParquet};
    const std::size_t choice = world_.draw(5);
    if (choice >= 3) {
      const auto is_inside = [&](const auto& pair) { return pair.first.starts_with(folder.location); };
      std::erase_if(world_.files, is_inside);
      std::erase_if(rows_by_file_, is_inside);
    }
    if (choice == 4) {
      std::erase(world_.hive_partitions, folder);
    } else {
      if (!std::ranges::contains(world_.hive_partitions, folder)) world_.hive_partitions.push_back(folder);
      // Hive gives the files of an overwrite the names of those that they replace.
      const std::string path = cat("{}/{}", folder.location, choice == 3 ? "000000_0" : random_uuid());
      write_rows(source_->storage(), path, {make_row(++last_id_, day)});
      rows_by_file_[path] = cat("{} {}", last_id_, day);
    }
    states.insert(rows());
  }

  Rows rows() const { return {std::from_range, rows_by_file_ | std::views::values}; }

  std::set<Rows> states{Rows{}};

 private:
  World& world_;
  const std::unique_ptr<Catalog> source_ = connect(catalog_at("a"));
  const std::string location_ = warehouse_of("a") + "/sales.db/orders";
  std::map<std::string, std::string> rows_by_file_;
  std::int64_t last_id_ = 0;
};

}  // namespace

void migrate(World& world) {
  Migration job{{.name = "job",
                 .source = catalog_at("a"),
                 .target = catalog_at("b"),
                 .include = {Scope::parse("sales.*")},
                 .retention = {.grace_ms = 0}}};
  job.snapshots_kept = 2;
  const auto target = connect(job.target);
  Hive hive(world);
  world.read_only_site = "a";
  world.interlude = [&] { hive.change(); };
  world.invariants = [&] {
    const std::optional<CatalogEntry> table = target->load(orders());
    world.expect(!table || hive.states.contains(rows_of_whole_table(*target, *table)),
                 "the table has rows that Hive never had together");
  };
  const auto run = [&] {
    Observer observer;
    Migrator migrator(job, observer);
    for (const TableReport& report : migrate_tables(migrator, {.clean_up = true})) {
      if (!report.error.empty()) throw Error(Fault::kFailed, report.error);
    }
  };

  for (int round = 0; round < world.rounds(6); ++round) {
    for (std::size_t changes = world.draw(3) + 1; changes > 0; --changes) hive.change();
    world.live(run);
  }
  world.calm_down();
  world.live(run);
  world.expect(rows_of_whole_table(*target, load_existing(*target, orders())) == hive.rows(),
               "the table has not caught up");
}

}  // namespace serac::simulation
