#include "config/secrets.h"

#include "support/testing.h"

namespace serac {
namespace {

TEST(Secrets, APasswordGivenAsANumberIsHiddenAndRestored) {
  const Json stored = Json::parse(R"({"sasl.password": 123456, "fetch.min.bytes": 7})");
  const Json shown = with_secrets_hidden(stored);
  EXPECT_EQ(shown.dump(), R"({"sasl.password":"********","fetch.min.bytes":7})");
  EXPECT_EQ(with_secrets_restored(shown, stored).dump(), stored.dump());
}

TEST(Secrets, AKeyInNestedFormIsHidden) {
  EXPECT_EQ(with_secrets_hidden(Json::parse(R"({"ssl": {"key": {"pem": "private"}}})")).dump(),
            R"({"ssl":{"key":{"pem":"********"}}})");
}

}  // namespace
}  // namespace serac
