#include "base/error.h"

#include <fmt/format.h>

#include <array>
#include <cerrno>
#include <system_error>
#include <utility>

#include "base/log.h"
#include "base/text.h"
#include "base/uri.h"

namespace serac {
namespace {

// In the order of Fault.
constexpr auto kFaultCodes =
    std::to_array<std::string_view>({"usage", "not-found", "denied", "unavailable", "conflict",
                                     "commit-unknown", "damaged", "refused", "stopped", "failed"});

struct CauseFacts {
  std::string_view code;
  Fault fault;
  std::string_view remedies;  // With spaces between them.
};

// In the order of Cause.
constexpr auto kCauses = std::to_array<CauseFacts>({
    {"target-diverged", Fault::kRefused, "overwrite"},
    {"no-mapping", Fault::kRefused, "add-mapping"},
    {"deletion-held", Fault::kRefused, "confirm-deletions"},
    {"wrong-size", Fault::kDamaged, "fix-sizes"},
    {"file-in-the-way", Fault::kRefused, "repair"},
    {"replica-damaged", Fault::kDamaged, "repair"},
    {"unsupported", Fault::kRefused, "exclude"},
    {"replica-lost", Fault::kRefused, "overwrite"},
    {"source-missing", Fault::kRefused, "confirm-deletions"},
    {"overlap", Fault::kRefused, "exclude"},
    {"no-tables", Fault::kRefused, "include"},
    {"tables-missing", Fault::kRefused, "accept-missing"},
    {"target-unavailable", Fault::kTransient, "retry"},
    {"missing-secret", Fault::kUsage, "set-secret"},
    {"source-damaged", Fault::kRefused, "repair-source"},
    {"side-unknown", Fault::kRefused, "overwrite"},
    {"not-restorable", Fault::kRefused, "choose-time"},
    {"ambiguous", Fault::kRefused, "choose-file"},
    {"unfit-value", Fault::kRefused, "text nearest"},
});

}  // namespace

ErrorKind::ErrorKind(Cause cause) : fault_(kCauses.at(std::to_underlying(cause)).fault), cause_(cause) {}

ErrorKind ErrorKind::from_code(std::string_view code) {
  for (std::size_t index = 0; index < kCauses.size(); ++index) {
    if (kCauses.at(index).code == code) return static_cast<Cause>(index);
  }
  for (std::size_t index = 0; index < kFaultCodes.size(); ++index) {
    if (kFaultCodes.at(index) == code) return static_cast<Fault>(index);
  }
  return {};
}

std::string_view ErrorKind::code() const {
  return cause_ ? kCauses.at(std::to_underlying(*cause_)).code : kFaultCodes.at(std::to_underlying(fault_));
}

std::vector<std::string> ErrorKind::remedies() const {
  if (cause_) return split(kCauses.at(std::to_underlying(*cause_)).remedies, ' ');
  if (fault_ == Fault::kTransient || fault_ == Fault::kStopped) return {"retry"};
  return {};
}

Error::Error(ErrorKind kind, const std::string& message)
    : std::runtime_error(hide_passwords_in_text(message)), kind_(kind) {}

Error Error::within(std::string_view context) const { return {kind_, format("{}: {}", context, what())}; }

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments) {
  return fmt::vformat(pattern, arguments);
}

void fail_with_errno(std::string_view action, std::string_view path) {
  const int code = errno;
  Fault fault = Fault::kFailed;
  if (code == ENOENT) fault = Fault::kNotFound;
  if (code == EACCES || code == EPERM || code == EROFS) fault = Fault::kDenied;
  fail(fault, "cannot {} {}: {}", action, path, std::generic_category().message(code));
}

std::optional<Error> failure_of(const std::function<void()>& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.fault() == Fault::kStopped) throw;
    return error;
  } catch (const std::exception& error) {
    return Error(Fault::kFailed, error.what());
  }
}

std::optional<Error> loss_of(const std::function<void()>& work) {
  std::optional<Error> failure = failure_of(work);
  if (failure && !is_loss(failure->fault())) throw Error(*failure);
  return failure;
}

bool best_effort(std::string_view action, const std::function<void()>& work) {
  const std::optional<Error> failure = failure_of(work);
  if (failure) log_ignored(action, *failure);
  return !failure;
}

void best_effort_noexcept(std::string_view action, const std::function<void()>& work) noexcept {
  try {
    best_effort(action, work);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a stop is no failure.
  }
}

}  // namespace serac
