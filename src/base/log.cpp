#include "base/log.h"

#include <array>
#include <cstdio>
#include <mutex>
#include <set>
#include <utility>

#include "base/clock.h"
#include "base/error.h"

namespace serac {
namespace {

constexpr std::size_t kMaxIgnoredPerMinute = 100;

struct IgnoredFailures {
  std::mutex mutex;  // Guards the rest.
  bool are_shown = false;
  double minute_began = 0;
  std::set<std::string> logged;
};

IgnoredFailures& ignored_failures() {
  static auto* const failures = new IgnoredFailures();  // Never destroyed, since threads outlive main.
  return *failures;
}

}  // namespace

void log(Severity severity, std::string_view message, std::initializer_list<Json::Member> fields) {
  constexpr std::array kNames{"info", "warning", "error"};
  Json entry = Json::object({{"time", format_exact_time(now_ms())},
                             {"level", kNames.at(std::to_underlying(severity))},
                             {"message", message}});
  for (const auto& [key, value] : fields) entry.set(key, value);
  const std::string line = entry.dump() + '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

void log_failure(std::string_view action, const Error& error) {
  log(Severity::kError, format("cannot {}: {}", action, error.what()), {{"code", error.kind().code()}});
}

void log_ignored(std::string_view action, const Error& error) {
  IgnoredFailures& failures = ignored_failures();
  const std::scoped_lock lock(failures.mutex);
  if (!failures.are_shown) return;
  if (const double now = steady_seconds(); now - failures.minute_began >= 60) {
    failures.minute_began = now;
    failures.logged.clear();
  }
  const std::string message = format("cannot {}: {}", action, error.what());
  if (failures.logged.size() < kMaxIgnoredPerMinute && failures.logged.insert(message).second)
    log(Severity::kWarning, message, {{"code", error.kind().code()}, {"ignored", true}});
}

void show_ignored_failures() {
  const std::scoped_lock lock(ignored_failures().mutex);
  ignored_failures().are_shown = true;
}

}  // namespace serac
