// One or more tests for each of the rules in docs/safety.md.

#include <algorithm>
#include <filesystem>

#include "replicate/displace.h"
#include "support/two_sites.h"

namespace serac {
namespace {

using Safety = TwoSites;

template <typename Source>
concept CanCommit = requires(Source& source) { source.commit(TableId{}, nullptr, Json()); };
template <typename Source>
concept CanWriteFiles = requires(Source& source) { source.storage().create("", ""); };
using RouteSource = std::remove_reference_t<decltype(Route::source)>;
static_assert(CanCommit<Catalog> && CanWriteFiles<Catalog> && !CanCommit<RouteSource> &&
              !CanWriteFiles<RouteSource>);

TEST_F(Safety, TheSourceIsOnlyRead) {
  orders.delete_rows(orders.append(5), {1});
  prod.store->take_log();
  ASSERT_TRUE(is_replicated(replicate()));
  ASSERT_TRUE(is_consistent(check({Depth::kBytes, true})));
  for (const std::string& call : prod.store->take_log()) {
    EXPECT_TRUE(call.starts_with("read ") || call.starts_with("stat ") || call.starts_with("list ")) << call;
  }
}

TEST_F(Safety, MetadataIsWrittenOnlyAfterAllFilesAreDurable) {
  orders.delete_rows(orders.append(5), {1});
  ASSERT_TRUE(is_replicated(replicate()));
  const Strings log = dr.store->take_log();
  const auto commit =
      std::ranges::find_if(log, [](const std::string& call) { return call.starts_with("put "); });
  ASSERT_NE(commit, log.end());
  EXPECT_EQ(*(commit - 1), "flush ");
  EXPECT_TRUE(
      std::none_of(commit, log.end(), [](const std::string& call) { return call.starts_with("stage "); }));
}

TEST_F(Safety, AFailureAtAnyWriteLeavesAWholeReplicaAndTheNextRunFinishes) {
  for (int failing = 1;; ++failing) {
    ASSERT_TRUE(replicate().error.empty());
    const std::vector<std::int64_t> before = dr.rows("orders");
    orders.delete_rows(orders.append(3), {0});
    int writes = 0;
    dr.store->hook = [&](std::string_view verb, const std::string&) {
      if (verb != "read" && verb != "stat" && ++writes >= failing) fail(Fault::kFailed, "the disk is full");
    };
    const TableReport report = replicate();
    dr.store->hook = nullptr;
    if (report.status == TableStatus::kReplicated) {
      EXPECT_GT(failing, 6);
      break;
    }
    EXPECT_TRUE(has_failed(report, "the disk is full"));
    EXPECT_EQ(dr.rows("orders"), before);
  }
  EXPECT_EQ(dr.rows("orders"), prod.rows("orders"));
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Safety, ACommitThatRacesWithAnotherDoesNotReplaceIt) {
  ASSERT_TRUE(is_replicated(replicate()));
  orders.append(1);
  dr.store->hook = [&](std::string_view verb, const std::string&) {
    if (verb != "flush") return;
    dr.store->hook = nullptr;
    dr.commit("orders", [](Json& metadata) { metadata.edit("properties").set("owner", "finance"); });
  };
  EXPECT_TRUE(has_failed(replicate(), "someone else has committed"));
  EXPECT_EQ(dr.load("orders").metadata["properties"]["owner"].text(), "finance");
}

TEST_F(Safety, ACommitWhoseReplyIsLostIsFoundAndNothingIsDeleted) {
  const TestSite folders(scratch, "folders", "hadoop");
  orders.append(2);
  folders.store->hook = [&](std::string_view verb, const std::string& path) {
    if (verb == "put-done" && path.ends_with("v1.metadata.json")) fail(Fault::kTransient, "timed out");
  };
  EXPECT_TRUE(is_replicated(replicate(prod, folders)));
  EXPECT_TRUE(folders.load("orders").metadata_location.ends_with("/v1.metadata.json"));
  EXPECT_EQ(folders.store->take_log("remove "), Strings{});
  EXPECT_EQ(folders.rows("orders"), prod.rows("orders"));
}

TEST_F(Safety, TheTargetAloneKnowsThatNothingIsNew) {
  orders.append(2);
  ASSERT_TRUE(is_replicated(replicate()));
  const TestSite reopened(scratch, "dr");
  prod.store->take_log();
  EXPECT_EQ(replicate(prod, reopened).status, TableStatus::kUnchanged);
  EXPECT_EQ(prod.store->take_log(), Strings{"read " + orders.entry().metadata_location});
  EXPECT_EQ(reopened.store->take_log().size(), 1);
}

TEST_F(Safety, EachHopOfAChainReplacesTheRecord) {
  const TestSite third(scratch, "third");
  orders.delete_rows(orders.append(4), {2});
  ASSERT_TRUE(is_replicated(replicate()));
  ASSERT_TRUE(is_replicated(replicate(dr, third)));
  EXPECT_EQ(present(ReplicaRecord::read(third.load("orders").metadata)).source_metadata_location,
            dr.load("orders").metadata_location);
  EXPECT_FALSE(third.load("orders").metadata.dump().contains(prod.warehouse));
  EXPECT_EQ(third.rows("orders"), prod.rows("orders"));
}

TEST_F(Safety, AnUnmappedPathFailsTheTableBeforeAnyFileIsWritten) {
  orders.append(1);
  const std::string outside = orders.append(1, scratch / "prod-legacy");
  EXPECT_TRUE(has_failed(replicate(), outside));
  EXPECT_EQ(files_below(dr.warehouse), Strings{});

  settings.mappings = {{scratch / "prod-legacy", scratch / "dr/legacy"}};
  ASSERT_TRUE(is_replicated(replicate()));
  const std::vector<std::int64_t> rows = prod.rows("orders");
  std::filesystem::remove_all(prod.warehouse);
  std::filesystem::remove_all(scratch / "prod-legacy");
  EXPECT_EQ(dr.rows("orders"), rows);
}

TEST_F(Safety, ATargetThatALinkLeadsIntoTheSourceIsRefused) {
  std::filesystem::create_directory_symlink(prod.warehouse + "/sales/orders", dr.warehouse);
  const Strings before = files_below(prod.warehouse);
  EXPECT_TRUE(has_failed(replicate(), "one inside the other"));
  EXPECT_EQ(files_below(prod.warehouse), before);
}

TEST_F(Safety, FieldsThatSeracDoesNotKnowPassThrough) {
  orders.append(1);
  prod.commit("orders", [](Json& metadata) {
    metadata.set("vendor", Json::parse(R"({"ratio":1.10,"ids":[18446744073709551615,null]})"));
  });
  ASSERT_TRUE(is_replicated(replicate()));
  const Json source = prod.load("orders").metadata;
  const Json replica = dr.load("orders").metadata;
  EXPECT_EQ(replica["vendor"].dump(), source["vendor"].dump());
  EXPECT_EQ(replica["table-uuid"], source["table-uuid"]);
  EXPECT_EQ(replica["snapshot-log"], source["snapshot-log"]);
}

TEST_F(Safety, FailingBackKeepsTheOriginalsSpellingSoThatDeletesApply) {
  const std::string first = orders.append(4, format("file://{}/sales/orders/data", prod.warehouse));
  ASSERT_TRUE(is_replicated(replicate()));
  // A writer in the other site deletes from that file, which it knows by another spelling.
  const TestSite writer(scratch, "writer");
  SampleTable twin = writer.create("twin");
  twin.delete_rows(in_replica(first.substr(std::string_view("file://").size())), {0, 3});
  settings.mappings = {{writer.warehouse, scratch / "prod/writer"}};
  dr.commit("orders", [&](Json& metadata) {
    Json snapshot = twin.entry().metadata["snapshots"].items().at(0);
    snapshot.set("sequence-number", 2);
    metadata.set("last-sequence-number", 2);
    metadata.edit("snapshots").push_back(snapshot);
  });

  ASSERT_TRUE(is_replicated(replicate(dr, prod)));
  const TableMetadata back(prod.load("orders").metadata);
  const Storage storage;
  const std::string manifest = storage.read(read_manifests_of(back.snapshots.at(1), storage).at(0).path);
  EXPECT_EQ(for_each_entry(manifest,
                           [&](const ManifestEntry& entry) {
                             EXPECT_EQ(entry.file.bytes(field::kReferencedDataFile), first);
                             const std::string deletes = storage.read(std::string(entry.path));
                             EXPECT_EQ(read_position_deletes(deletes, entry.format()).runs.at(0).path, first);
                           }),
            1);
  EXPECT_EQ(prod.table_names(), Strings{"orders"});
}

TEST_F(Safety, AFileWithTheSameNameAndOtherContentIsNotReplaced) {
  const std::string file = orders.append(2);
  const std::string other(Storage().read(file).size(), 'x');
  Storage().create(in_replica(file), other);
  EXPECT_TRUE(has_failed(replicate(), in_replica(file)));
  EXPECT_EQ(Storage().read(in_replica(file)), other);
  EXPECT_EQ(dr.table_names(), Strings{});
}

TEST_F(Safety, WorkFollowsTheChange) {
  for (int i = 0; i < 10; ++i) orders.append(1);
  ASSERT_TRUE(is_replicated(replicate()));
  orders.append(1);
  prod.store->take_log();
  dr.store->take_log();
  EXPECT_EQ(replicate().files_copied, 1);
  EXPECT_EQ(prod.store->take_log(".avro").size(), 2);  // The new list and the new manifest.
  EXPECT_EQ(dr.store->take_log("-m0.avro").size(), 1);

  orders.merge_manifests();
  EXPECT_EQ(replicate().files_copied, 0);
  EXPECT_EQ(dr.store->take_log(".parquet"), Strings{});
  EXPECT_TRUE(is_consistent(check()));
}

TEST_F(Safety, AForeignCommitStaysUntilOverwriteAndIsThenKeptWhole) {
  orders.delete_rows(orders.append(3), {0});
  ASSERT_TRUE(is_replicated(replicate()));
  const std::vector<std::int64_t> displaced_rows = dr.rows("orders");
  dr.commit("orders", [](Json& metadata) { metadata.edit("properties").set("owner", "finance"); });
  EXPECT_TRUE(has_failed(replicate(), "--overwrite"));

  orders.append(1);
  ASSERT_TRUE(is_replicated(replicate({.overwrite = true})));
  EXPECT_TRUE(is_consistent(check()));
  const std::string kept = dr.table_names().at(1);
  EXPECT_TRUE(is_displaced_name(kept));
  EXPECT_EQ(dr.load(kept).metadata["properties"]["owner"].text(), "finance");
  std::filesystem::remove_all(dr.warehouse + "/sales/orders");
  EXPECT_EQ(dr.rows(kept), displaced_rows);
}

TEST_F(Safety, OverwriteKeepsATableWholeAfterAResetWasCutShort) {
  orders.append(3);
  ASSERT_TRUE(is_replicated(replicate()));
  const std::vector<std::int64_t> displaced_rows = dr.rows("orders");
  dr.commit("orders", [](Json& metadata) { metadata.edit("properties").set("owner", "finance"); });
  const TableId kept = displaced_name({{"sales"}, "orders"}, dr.load("orders"));
  dr.catalog->register_entry(kept, nullptr, dr.load("orders"));

  orders.append(1);
  ASSERT_TRUE(is_replicated(replicate({.overwrite = true})));
  EXPECT_TRUE(is_consistent(check()));
  EXPECT_EQ(dr.table_names(), (Strings{"orders", kept.name}));
  std::filesystem::remove_all(dr.warehouse + "/sales/orders");
  EXPECT_EQ(dr.rows(kept.name), displaced_rows);
}

TEST_F(Safety, ASourceRestoredFromBackupIsNoticedEvenAfterNewCommits) {
  orders.append(1);
  const CatalogEntry backup = orders.entry();
  set_property(orders, "lost", "yes");
  ASSERT_TRUE(is_replicated(replicate()));

  const TestSite restored(scratch, "restored");
  restored.catalog->create_namespace({"sales"}, {});
  restored.catalog->register_entry({{"sales"}, "orders"}, nullptr, backup);
  Route from_backup{*restored.catalog, *dr.catalog, route(prod, dr).settings, resources, observer};
  const TableNames names{{{"sales"}, "orders"}, {{"sales"}, "orders"}};
  EXPECT_TRUE(has_failed(replicate_table(from_backup, names, {}), "back in time"));
  restored.commit("orders", [](Json& metadata) {
    metadata.set("last-updated-ms", metadata.integer("last-updated-ms") + 60'000);
  });
  EXPECT_TRUE(has_failed(replicate_table(from_backup, names, {}), "back in time"));
}

TEST_F(Safety, ExpiryInTheSourceDeletesNothingInTheReplica) {
  orders.merge_manifests(orders.append(2));
  ASSERT_TRUE(is_replicated(replicate()));
  const Strings before = files_below(dr.warehouse);
  orders.expire_snapshots();
  ASSERT_TRUE(is_replicated(replicate()));
  EXPECT_TRUE(std::ranges::includes(files_below(dr.warehouse), before));
}

TEST_F(Safety, OneBadTableFailsAlone) {
  const std::string lost = orders.append(1);
  std::filesystem::remove(lost);
  prod.create("refunds").append(2);
  const std::vector<TableReport> reports = run_job();
  EXPECT_TRUE(has_failed(reports.at(0), lost));
  EXPECT_TRUE(is_replicated(reports.at(1)));
  EXPECT_EQ(dr.table_names(), Strings{"refunds"});
}

}  // namespace
}  // namespace serac
