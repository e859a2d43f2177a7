#include "base/log.h"

#include <array>
#include <cstdio>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace serac {

void log(Severity severity, std::string_view message, std::initializer_list<Json::Member> fields) {
  constexpr std::array kNames{"info", "warning", "error"};
  const std::int64_t time_ms = now_ms();
  Json entry =
      Json::object({{"time", cat("{}.{:03}Z", format_time(time_ms, "%Y-%m-%dT%H:%M:%S"), time_ms % 1000)},
                    {"level", kNames.at(std::to_underlying(severity))},
                    {"message", message}});
  for (const auto& [key, value] : fields) entry.set(key, value);
  const std::string line = entry.dump() + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace serac
