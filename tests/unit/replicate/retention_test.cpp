#include <filesystem>

#include "replicate/restore.h"
#include "support/two_sites.h"
#include "table/allowance.h"

namespace serac {
namespace {

class Retaining : public TwoSites {
 protected:
  // Returns a file that only an expired snapshot had.
  std::string replicate_and_expire_a_file() {
    const std::string file = orders.append(2);
    orders.append(3);
    EXPECT_TRUE(is_replicated(replicate()));
    orders.merge_manifests(file);
    orders.expire_snapshots();
    EXPECT_TRUE(is_replicated(replicate(tidy)));
    return in_replica(file);
  }

  std::size_t replica_snapshots() const { return dr.load("orders").metadata["snapshots"].items().size(); }

  OperationOptions tidy{.clean_up = true};
};

TEST_F(Retaining, AFileIsDeletedOnlyAfterTheGracePeriodAndStrangersNever) {
  const std::string file = replicate_and_expire_a_file();
  EXPECT_TRUE(std::filesystem::exists(file));
  const std::string stranger = dr.warehouse + "/sales/orders/data/not-serac.parquet";
  Storage().create(stranger, "rows");

  settings.retention.grace_ms = 0;
  EXPECT_EQ(replicate(tidy).status, TableStatus::kUnchanged);
  EXPECT_FALSE(std::filesystem::exists(file));
  EXPECT_TRUE(std::filesystem::exists(stranger));
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Retaining, AFileThatIsReachableAgainIsNotDeleted) {
  settings.snapshots = SnapshotChoice::kLatest;
  const std::string file = orders.append(2);
  const std::int64_t first = orders.entry().metadata.integer("current-snapshot-id");
  ASSERT_TRUE(is_replicated(replicate()));
  orders.merge_manifests(file);
  ASSERT_TRUE(is_replicated(replicate()));
  orders.roll_back_to(first);
  settings.retention.grace_ms = 0;
  ASSERT_TRUE(is_replicated(replicate(tidy)));
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Retaining, SharedDataIsNeverDeleted) {
  settings.data = DataChoice::kShared;
  settings.retention.grace_ms = 0;
  const std::string file = replicate_and_expire_a_file();
  EXPECT_TRUE(std::filesystem::exists(prod.warehouse + file.substr(dr.warehouse.size())));
}

TEST_F(Retaining, AMassDeletionWaitsForTheOperator) {
  orders.append(1);
  const std::int64_t nearly_empty = orders.entry().metadata.integer("current-snapshot-id");
  std::string file;
  for (int i = 0; i < 100; ++i) file = orders.append(1);
  ASSERT_TRUE(is_replicated(replicate()));
  orders.roll_back_to(nearly_empty);
  orders.expire_snapshots();
  settings.retention.grace_ms = 0;
  EXPECT_TRUE(replicate(tidy).deletion_held);
  EXPECT_TRUE(std::filesystem::exists(in_replica(file)));
  EXPECT_FALSE(replicate({.clean_up = true, .confirm_deletions = true}).deletion_held);
  EXPECT_FALSE(std::filesystem::exists(in_replica(file)));
}

TEST_F(Retaining, HistoryOutlivesTheSourcesExpiryUntilItsTimeIsUp) {
  settings.retention = {.retain_ms = kDayMs, .grace_ms = 0};
  const std::string file = replicate_and_expire_a_file();
  EXPECT_EQ(replica_snapshots(), 3);
  EXPECT_EQ(dr.load("orders").metadata["snapshot-log"].items().size(), 3);
  EXPECT_TRUE(std::filesystem::exists(file));
  EXPECT_TRUE(is_consistent(check()));
  EXPECT_EQ(replicate().status, TableStatus::kUnchanged);

  settings.retention.retain_ms = 0;
  EXPECT_TRUE(is_replicated(replicate(tidy)));
  EXPECT_EQ(replica_snapshots(), 1);
  EXPECT_FALSE(std::filesystem::exists(file));
}

TEST_F(Retaining, AReusedSchemaIdFailsTheTable) {
  settings.retention.retain_ms = kDayMs;
  replicate_and_expire_a_file();
  prod.commit("orders", [](Json& metadata) {
    metadata.edit("schemas").items().at(0).edit("fields").items().pop_back();
  });
  EXPECT_TRUE(has_failed(replicate(), "schema-id 0"));
}

TEST_F(Retaining, ADroppedTableStaysUnlessTheJobSaysDropAndMostRemain) {
  prod.create("refunds");
  run_job();
  prod.catalog->drop({{"sales"}, "refunds"});
  run_job();
  EXPECT_EQ(dr.table_names(), (Strings{"orders", "refunds"}));
  settings.retention.drop_tables = true;
  run_job();
  EXPECT_EQ(dr.table_names(), Strings{"orders"});
  prod.catalog->drop({{"sales"}, "orders"});
  EXPECT_TRUE(run_job().at(0).deletion_held);
  EXPECT_EQ(dr.table_names(), Strings{"orders"});
}

TEST_F(Retaining, RestoreRebuildsADamagedSourceAtAnEarlierTime) {
  orders.append(2);
  const std::vector<std::int64_t> rows = prod.rows("orders");
  const std::int64_t then = orders.entry().metadata["snapshot-log"].items().back().integer("timestamp-ms");
  orders.append(3);
  ASSERT_TRUE(is_replicated(replicate()));
  std::filesystem::remove_all(prod.warehouse + "/sales/orders/data");

  const TableId id{{"sales"}, "orders"};
  EXPECT_TRUE(has_failed(restore_table(route(dr, prod), {id, id}), "--overwrite"));
  ASSERT_TRUE(is_replicated(
      restore_table(route(dr, prod), {.table = id, .name = id, .time_ms = then, .overwrite = true})));
  EXPECT_EQ(prod.rows("orders"), rows);
  ASSERT_TRUE(is_replicated(replicate()));
  EXPECT_EQ(dr.rows("orders"), rows);
}

TEST(Limits, HoursMayRunOverMidnight) {
  const Limits nights{.from_minute = std::int64_t{22} * 60, .until_minute = std::int64_t{6} * 60};
  EXPECT_EQ(reason_to_pause(nights, 23 * kHourMs, 0), "");
  EXPECT_EQ(reason_to_pause(nights, kDayMs + (5 * kHourMs), 0), "");
  EXPECT_TRUE(contains(reason_to_pause(nights, 6 * kHourMs, 0), "22:00"));
  EXPECT_EQ(reason_to_pause({.bytes_per_day = 10}, 0, 9), "");
  EXPECT_NE(reason_to_pause({.bytes_per_day = 10}, 0, 10), "");
}

}  // namespace
}  // namespace serac
