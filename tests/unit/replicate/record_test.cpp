#include "replicate/record.h"

#include "base/hash.h"
#include "support/testing.h"

namespace serac {
namespace {

constexpr std::string_view kTable = R"json({
  "format-version": 2, "table-uuid": "u", "location": "/t", "last-updated-ms": 5, "last-sequence-number": 1,
  "current-schema-id": 0, "default-spec-id": 0, "default-sort-order-id": 0, "current-snapshot-id": 7,
  "schemas": [{"schema-id": 0, "fields": [{"id": 1, "name": "n", "type": "decimal(9, 2)"}]}],
  "partition-specs": [{"spec-id": 0, "fields": [{"source-id": 1, "transform": "identity", "name": "n"}]}],
  "snapshots": [{"snapshot-id": 7, "timestamp-ms": 5, "manifest-list": "/t/list.avro"}],
  "properties": {"colour": "red", "serac.owner": "ignored"}})json";

TEST(Record, TheDigestIsTheOneThatReplicasHaveStored) {
  const Strings facts{"counters 1 0",
                      "defaults 0 0 0",
                      "property colour=red",
                      "ref main 7   ",
                      "schema 0 1 n",
                      "schema 0 struct<n: decimal(9,2)>",
                      "snapshot 7 /t/list.avro",
                      "spec 0",
                      "spec-id 0 1 identity n",
                      "table u 2 /t"};
  EXPECT_EQ(state_digest(Json::parse(kTable)), fingerprint(join(facts, "\n")));
}

}  // namespace
}  // namespace serac
