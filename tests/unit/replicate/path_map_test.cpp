#include "replicate/path_map.h"

#include "replicate/inventory.h"
#include "support/testing.h"

namespace serac {
namespace {

TEST(PathMap, TakesTheLongestPrefixOnASlash) {
  const PathMap paths({{"s3://prod/w", "file:///dr/w"}, {"s3://prod/w/old", "/archive"}});
  EXPECT_EQ(paths.target_of("s3://prod/w/old/f"), "/archive/f");
  EXPECT_EQ(paths.target_of("s3a://prod/w/older/f"), "file:///dr/w/older/f");
  EXPECT_TRUE(fails_with(Fault::kRefused, "s3://prod/w2/f", [&] { paths.target_of("s3://prod/w2/f"); }));
}

TEST(PathMap, NeitherDecodesNorTidies) {
  EXPECT_EQ(PathMap({{"s3://a", "s3://b"}}).target_of("s3://a/x=%2F+ y//f"), "s3://b/x=%2F+ y//f");
}

TEST(PathMap, RefusesAPathThatClimbsOut) {
  const PathMap paths({{"/w/t", "/dr/t"}});
  EXPECT_TRUE(fails_with(Fault::kRefused, "'..'", [&] { paths.target_of("/w/t/../../etc/passwd"); }));
  EXPECT_TRUE(fails_with(Fault::kRefused, "'..'", [&] { paths.readable("/w/t/data/../../other"); }));
}

TEST(PathMap, NeverGivesTwoFilesOneName) {
  EXPECT_TRUE(
      fails_with(Fault::kRefused, "/dr", [] { PathMap({{"/a", "/dr"}, {"/b", "file:/dr/"}}).roots(); }));
  const PathMap nested({{"/a", "/dr"}, {"/b", "/dr/b"}});
  EXPECT_EQ(nested.target_of("/b/f"), "/dr/b/f");
  EXPECT_TRUE(fails_with(Fault::kRefused, "/a/b/f", [&] { nested.target_of("/a/b/f"); }));
}

TEST(AlternativeName, KeepsTheExtensionAndLeadsBackToThePlainName) {
  for (const std::string plain : {"/t.x/m0.avro", "/t.x/no-extension"}) {
    const std::string other = alternative_name(plain, "bytes");
    EXPECT_NE(other, plain);
    EXPECT_EQ(other.ends_with(".avro"), plain.ends_with(".avro"));
    EXPECT_EQ(plain_name(other), plain);
  }
}

}  // namespace
}  // namespace serac
