#include "failover/group_record.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace serac {
namespace {

constexpr std::array<std::string_view, 4> kStateNames{"new", "away", "unverified", "ready"};

}  // namespace

std::string_view name_of(SecondaryState state) { return kStateNames.at(std::to_underlying(state)); }

void check_record_format(const Json& json) {
  if (json.integer("format") != 1)
    fail(Fault::kRefused, "it has format {}, which needs a later serac", json.integer("format"));
}

Json GroupRecord::to_json(std::size_t site) const {
  return Json::object({{"format", 1},
                       {"epoch", epoch},
                       {"turn", turn},
                       {"this-site", site == primary ? "primary" : "secondary"},
                       {"secondary-state", name_of(secondary_state)},
                       {"holder", holder},
                       {"written-ms", now_ms()}});
}

GroupRecord GroupRecord::from_json(const Json& json, std::size_t site) {
  check_record_format(json);
  const auto* state = std::ranges::find(kStateNames, json.string("secondary-state"));
  if (state == kStateNames.end()) fail(Fault::kDamaged, "its secondary-state is unknown");
  return {json.integer("epoch"), json.integer("turn"),
          json.string("this-site") == "primary" ? site : 1 - site,
          static_cast<SecondaryState>(state - kStateNames.begin()), json["holder"].text()};
}

}  // namespace serac
