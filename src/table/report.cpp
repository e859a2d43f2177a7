#include "table/report.h"

#include <array>
#include <utility>

namespace serac {
namespace {

Json problems_to_json(const std::vector<Problem>& problems) {
  Json list = Json::array();
  for (const Problem& problem : problems) {
    list.push_back(Json::object({{"path", problem.path}, {"reason", problem.reason}}));
  }
  return list;
}

}  // namespace

std::string_view name_of(TableStatus status) {
  constexpr std::array kNames{"replicated", "unchanged", "skipped", "failed"};
  return kNames.at(std::to_underlying(status));
}

std::string_view name_of(OperationType type) {
  constexpr std::array kNames{"COMMIT", "CREATE", "RENAME", "REPLACE", "DROP"};
  return kNames.at(std::to_underlying(type));
}

std::string_view name_of(CheckStatus status) {
  constexpr std::array kNames{"consistent", "behind", "inconsistent", "skipped", "failed"};
  return kNames.at(std::to_underlying(status));
}

Json TableReport::to_json() const {
  return Json::object({{"table", table},
                       {"status", name_of(status)},
                       {"metadata_location", text_or_null(metadata_location)},
                       {"files_copied", files_copied},
                       {"bytes_copied", bytes_copied},
                       {"warnings", warnings},
                       {"error", text_or_null(error)}});
}

Json CheckReport::to_json() const {
  return Json::object({{"table", table},
                       {"status", name_of(status)},
                       {"metadata_location", text_or_null(metadata_location)},
                       {"commits_behind", commits_behind},
                       {"files_checked", files_checked},
                       {"problems", problems_to_json(problems)},
                       {"repaired", problems_to_json(repaired)},
                       {"error", text_or_null(error)}});
}

bool is_acceptable(const CheckReport& report, JobMode mode) {
  return report.status == CheckStatus::kConsistent || report.status == CheckStatus::kSkipped ||
         (report.status == CheckStatus::kBehind && mode == JobMode::kContinuous);
}

}  // namespace serac
