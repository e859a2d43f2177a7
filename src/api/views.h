#pragma once

#include "api/router.h"
#include "service/service.h"

namespace serac {

// The service's state, as the API shows it.

// With its id, name and kind.
Json to_json(const JobSummary& job);
Json to_json(const JobStatus::Row& row);
// With its id and name, without its secrets, and for a job with its status.
Json to_json(const Object& object, const Service& service);

template <typename Range, typename Convert>
Json to_json_array(const Range& items, const Convert& convert) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(std::invoke(convert, item));
  return array;
}

template <typename Report>
Response reports_response(const std::vector<Report>& reports) {
  return json_response(reports_to_json(reports));
}

}  // namespace serac
