#include <filesystem>

#include "iceberg/metadata_edits.h"
#include "support/two_sites.h"
#include "table/own_table.h"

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
    EXPECT_TRUE(is_replicated(replicate(cleans_up)));
    return in_replica(file);
  }

  std::size_t replica_snapshots() const { return dr.load("orders").metadata["snapshots"].items().size(); }

  OperationOptions cleans_up{.clean_up = true};
};

TEST_F(Retaining, AFileIsDeletedOnlyAfterTheGracePeriodAndStrangersNever) {
  const std::string file = replicate_and_expire_a_file();
  EXPECT_TRUE(std::filesystem::exists(file));
  const std::string stranger = dr.warehouse + "/sales/orders/data/not-serac.parquet";
  Storage().create(stranger, "rows");

  settings.retention = {.grace_ms = 0, .is_grace_given = true};
  EXPECT_EQ(replicate(cleans_up).status, TableStatus::kUnchanged);
  EXPECT_FALSE(std::filesystem::exists(file));
  EXPECT_TRUE(std::filesystem::exists(stranger));
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Retaining, NoSnapshotIsRemovedWithoutItsNote) {
  orders.append(2);
  orders.append(3);
  ASSERT_TRUE(is_replicated(replicate()));
  orders.expire_snapshots();
  dr.store->hook = [](std::string_view verb, const std::string& path) {
    if (verb == "put" && path.contains("/serac-clean-up/") && path.ends_with(".json"))
      fail(Fault::kFailed, "no space left on device");
  };
  EXPECT_TRUE(has_failed(replicate(), "no space"));

  const CatalogEntry base = dr.load("orders");
  Json metadata = base.metadata;
  keep_only_current_snapshot(metadata);
  EXPECT_THROW(commit_own_table(*dr.catalog, dr.catalog->storage(), {{"sales"}, "orders"}, &base, metadata),
               Error);
  EXPECT_EQ(replica_snapshots(), 2);

  dr.store->hook = nullptr;
  EXPECT_TRUE(is_replicated(replicate()));
  EXPECT_EQ(replica_snapshots(), 1);
}

TEST_F(Retaining, AFileThatIsReachableAgainIsNotDeleted) {
  settings.snapshots = SnapshotChoice::kLatest;
  const std::string file = orders.append(2);
  const std::int64_t first = orders.entry().metadata.integer("current-snapshot-id");
  ASSERT_TRUE(is_replicated(replicate()));
  orders.merge_manifests(file);
  ASSERT_TRUE(is_replicated(replicate()));
  roll_back(orders, first);
  settings.retention = {.grace_ms = 0, .is_grace_given = true};
  ASSERT_TRUE(is_replicated(replicate(cleans_up)));
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Retaining, SharedDataIsNeverDeleted) {
  settings.data = DataChoice::kShared;
  settings.retention = {.grace_ms = 0, .is_grace_given = true};
  const std::string file = replicate_and_expire_a_file();
  EXPECT_TRUE(std::filesystem::exists(prod.warehouse + file.substr(dr.warehouse.size())));
}

TEST_F(Retaining, AMassDeletionWaitsForTheOperator) {
  orders.append(1);
  const std::int64_t nearly_empty = orders.entry().metadata.integer("current-snapshot-id");
  std::string file;
  for (int i = 0; i < 100; ++i) file = orders.append(1);
  ASSERT_TRUE(is_replicated(replicate()));
  roll_back(orders, nearly_empty);
  orders.expire_snapshots();
  settings.retention = {.grace_ms = 0, .is_grace_given = true};
  EXPECT_TRUE(replicate(cleans_up).deletion_held);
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
  settings.retention.is_retain_given = true;
  EXPECT_TRUE(is_replicated(replicate(cleans_up)));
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

}  // namespace
}  // namespace serac
