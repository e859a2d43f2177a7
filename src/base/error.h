#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

namespace serac {

// Errors are told apart by what the caller should do about them.
enum class Fault : std::uint8_t {
  kUsage,          // The command or config is wrong.
  kNotFound,       // The file, table or namespace is not there.
  kDenied,         // The credentials or permissions do not allow it.
  kTransient,      // Trying again may help.
  kConflict,       // Someone else committed first, and nothing of ours was committed.
  kCommitUnknown,  // The commit may have happened: read the catalog again, delete nothing.
  kDamaged,        // The input is not what its format or its manifest says.
  kRefused,        // Going on would be unsafe, or needs something that serac lacks.
  kStopped,        // A stop was requested.
  kFailed,         // Anything else.
};

// Whether a file is missing or damaged, as opposed to out of reach.
constexpr bool is_loss(Fault fault) { return fault == Fault::kNotFound || fault == Fault::kDamaged; }

// The failures that have a code of their own, for what the user can do about them.
enum class Cause : std::uint8_t {
  kTargetDiverged,
  kNoMapping,
  kDeletionHeld,
  kWrongSize,
  kFileInTheWay,
  kReplicaDamaged,
  kUnsupported,
  kReplicaLost,
  kSourceMissing,
  kOverlap,
  kNoTables,
  kTablesMissing,
  kTargetUnavailable,
  kMissingSecret,
  kSourceDamaged,
  kSideUnknown,
  kNotRestorable,
  kAmbiguous,
  kUnfitValue,
};

class ErrorKind {
 public:
  constexpr ErrorKind(Fault fault = Fault::kFailed) : fault_(fault) {}
  ErrorKind(Cause cause);
  // kFailed for a code that is not known.
  static ErrorKind from_code(std::string_view code);

  Fault fault() const { return fault_; }
  bool is(Cause cause) const { return cause_ == cause; }
  // Both are part of the interface; docs/troubleshooting.md lists them.
  std::string_view code() const;
  std::vector<std::string> remedies() const;

 private:
  Fault fault_;
  std::optional<Cause> cause_;
};

class Error : public std::runtime_error {
 public:
  // The password of any URI in `message` is hidden.
  Error(ErrorKind kind, const std::string& message);

  ErrorKind kind() const { return kind_; }
  Fault fault() const { return kind_.fault(); }
  // The same error, as "CONTEXT: message".
  Error within(std::string_view context) const;

 private:
  ErrorKind kind_;
};

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, without the cost of compiling <fmt/format.h> into every file. It is an object so that
// a std::string argument does not bring in std::format.
inline constexpr struct {
  template <typename... Args>
  std::string operator()(fmt::format_string<const Args&...> pattern, const Args&... arguments) const {
    return format_arguments(pattern, fmt::make_format_args(arguments...));
  }
} format;

template <typename... Args>
[[noreturn]] void fail(ErrorKind kind, fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  throw Error(kind, format_arguments(pattern, fmt::make_format_args(arguments...)));
}

// Throws for errno, as "cannot ACTION PATH: reason".
[[noreturn]] void fail_with_errno(std::string_view action, std::string_view path);

// Runs `work`, and returns what it threw. Only kStopped passes through.
[[nodiscard]] std::optional<Error> failure_of(const std::function<void()>& work);

// The same, but all that is no loss passes through.
std::optional<Error> loss_of(const std::function<void()>& work);

// For work that the caller can do without. Logs a failure as "cannot ACTION: reason", and returns
// whether there was none. Only kStopped passes through.
bool best_effort(std::string_view action, const std::function<void()>& work);
// The same for destructors and threads: a stop just ends the work.
void best_effort_noexcept(std::string_view action, const std::function<void()>& work) noexcept;

// Runs `parse`, and names `file` in any complaint about its content.
template <typename Parse>
auto while_reading(std::string_view file, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    if (error.fault() != Fault::kDamaged && error.fault() != Fault::kRefused) throw;
    throw error.within(file);
  }
}

}  // namespace serac
