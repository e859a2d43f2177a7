#include "catalog/open.h"
#include "catalog/pointer_catalog.h"
#include "support/testing.h"

namespace serac {
namespace {

TEST(CatalogNames, HiveAndGlueTakeOnlyPlainOnes) {
  EXPECT_NO_THROW(require_plain_namespace("Hive", {"sales_2"}));
  EXPECT_TRUE(fails_with(Fault::kRefused, "unlike Orders", [] { require_plain_name("Hive", "Orders"); }));
  EXPECT_TRUE(fails_with(Fault::kRefused, "Glue has no nested",
                         [] { require_plain_namespace("Glue", split("sales.eu", '.')); }));
}

TEST(CatalogNames, JdbcRefusesAZeroByte) {
  const Scratch scratch;
  const Properties properties{{"uri", "jdbc:sqlite:" + (scratch / "catalog.db")}};
  const auto catalog = open_catalog({.type = "jdbc", .name = "test", .properties = properties}, Storage());
  const TableId id{{"sales"}, std::string("orders") + '\0' + "x"};
  EXPECT_TRUE(fails_with(Fault::kRefused, "zero byte", [&] { catalog->metadata_location(id); }));
  EXPECT_TRUE(fails_with(Fault::kRefused, "zero byte", [&] { catalog->drop(id); }));
}

}  // namespace
}  // namespace serac
