#include <gtest/gtest.h>

#include "base/error.h"
#include "fuzz/fuzzer.h"
#include "iceberg/metadata.h"
#include "iceberg/metadata_cache.h"

namespace serac {
namespace {

TEST(MetadataFile, ALargeOneReadsAsItsBytesSayWhateverWasReadLast) {
  Json metadata = Json::parse(R"({"format-version": 2, "snapshots": [{"snapshot-id": 1, "summary": {}}]})");
  metadata.edit("snapshots").items().front().set("padding", std::string(3 << 20, 'a'));
  const std::string written = encode_metadata_file(metadata, "v1.metadata.json");

  Json read = parse_metadata_file(written);
  EXPECT_TRUE(read.dump() == written);
  read.edit("snapshots").items().front().edit("summary").set("operation", "append");
  EXPECT_TRUE(parse_metadata_file(written).dump() == written);

  std::string damaged = written;
  damaged[damaged.size() / 2] = 'b';
  EXPECT_TRUE(parse_metadata_file(damaged).dump() == damaged);
}

TEST(MetadataFile, ASnapshotThatWasReadBeforeIsShared) {
  const std::string start = R"({"location": "/a-table-with-a-long-name", "snapshots": [{"snapshot-id": 1})";
  const Json first = parse_with_cached_snapshots(start + "]}");
  const Json second = parse_with_cached_snapshots(start + R"(, {"snapshot-id": 2}]})");

  EXPECT_EQ(&first["snapshots"].items().at(0).members(), &second["snapshots"].items().at(0).members());
  EXPECT_EQ(second["snapshots"].items().at(1).integer("snapshot-id"), 2);
}

TEST(FuzzMetadataFile, TheCacheChangesNoResultAndNoError) {
  const auto outcome = [](const std::function<Json()>& parse) {
    std::string text;
    const std::optional<Error> failure = failure_of([&] { text = parse().dump(); });
    return failure ? format("error: {}", failure->what()) : text;
  };
  fuzz({R"({"location": "/a-table-with-a-long-name/{[{", "snapshots": [{"summary": {"a": "}\"\\"}}, 7,
            [{"in": "an inner list"}], {"list": [{"snapshot-id": 1.50}]}], "refs": {"main": [{}]},
            "snapshots": [{}]})",
        R"([{"a list at the top, with text enough to be cut": [{}]}])"},
       [&](std::string_view text) {
         const std::string wanted = outcome([&] { return Json::parse(text); });
         EXPECT_EQ(outcome([&] { return parse_with_cached_snapshots(text); }), wanted) << text;
         if (wanted.starts_with("error")) fail(Fault::kDamaged, "{}", wanted);
       });
}

}  // namespace
}  // namespace serac
