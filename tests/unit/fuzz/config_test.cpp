#include <gtest/gtest.h>

#include "config/config_file.h"
#include "fuzz/fuzzer.h"

namespace serac {
namespace {

TEST(FuzzConfig, File) {
  const std::string text = R"yaml(
warehouses:
  prod: &a {location: "s3://prod/warehouse", properties: {s3.region: us-east-1}}
catalogs:
  prod: {type: hive, warehouse: prod, properties: {uri: "thrift://127.0.0.1:9083"}}
  dr: {type: jdbc, warehouse: ./dr, properties: {uri: "jdbc:sqlite:dr.db"}}
scopes:
  sales: {namespace: sales, pattern: "o.*"}
mappings:
  old: {source: {warehouse: prod, path: old}, target: {warehouse: /dr, path: new}}
replications:
  r:
    source: prod
    target: dr
    include: [sales, "a.*"]
    mappings: [old]
    retain: 30d
    limits: {bandwidth: 10MiB, hours: "22:00-06:00"}
migrations:
  m: {source: prod, target: dr, keep-snapshots: 5}
streams:
  s: {source: {postgres: "postgresql://a@127.0.0.1/b"}, tables: ["public.*"], target: dr, namespace: app,
      exclude-columns: [public.t.c], partition-by: {public.t: ["bucket(4, id)", "day(at)"]}}
failover-groups:
  g: {primary: prod, secondary: dr, timeout: 5s, endpoint: {clients: [{id: a, secret: b}]}}
)yaml";
  fuzz({text}, [](std::string_view input) { parse_config(std::string(input), "/serac.yaml"); });
}

}  // namespace

}  // namespace serac
