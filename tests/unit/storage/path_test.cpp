#include "storage/path.h"

#include "support/testing.h"

namespace serac {
namespace {

TEST(Path, SpellingsOfOnePlaceAreEqual) {
  for (const char* spelling : {"/x/y", "/x/y/", "file:/x/y", "file:///x/y"})
    EXPECT_EQ(canonical_path(spelling), "/x/y");
  for (const char* spelling : {"s3://b/k", "s3a://b/k/", "s3n://b/k"})
    EXPECT_EQ(canonical_path(spelling), "s3://b/k");
  EXPECT_EQ(canonical_path("./x"), canonical_path("x"));
}

TEST(Path, AnAbsolutePathKeepsItsSpelling) {
  EXPECT_EQ(absolute_path("file:/x/"), "file:/x");
  EXPECT_EQ(absolute_path("s3a://b/k/"), "s3a://b/k");
  EXPECT_EQ(absolute_path("../y", "/x/z"), "/x/y");
}

TEST(Path, AFolderEndsAtASlash) {
  EXPECT_EQ(path_below("/a/b", "/a/b/c"), "/c");
  EXPECT_EQ(path_below("/a/b", "/a/bc"), std::nullopt);
}

}  // namespace
}  // namespace serac
