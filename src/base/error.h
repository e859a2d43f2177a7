#pragma once

#include <fmt/base.h>

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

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

class Error : public std::runtime_error {
 public:
  Error(Fault fault, const std::string& message) : std::runtime_error(message), fault_(fault) {}

  Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

std::string format_arguments(fmt::string_view pattern, fmt::format_args arguments);

// fmt::format, without the cost of compiling <fmt/format.h> into every file.
template <typename... Args>
std::string cat(fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  return format_arguments(pattern, fmt::make_format_args(arguments...));
}

template <typename... Args>
[[noreturn]] void fail(Fault fault, fmt::format_string<const Args&...> pattern, const Args&... arguments) {
  throw Error(fault, format_arguments(pattern, fmt::make_format_args(arguments...)));
}

// Throws for errno, as "cannot ACTION PATH: reason".
[[noreturn]] void fail_with_errno(std::string_view action, std::string_view path);

// Runs `work`, and returns the message of what it threw. Only kStopped passes through.
template <typename Work>
std::optional<std::string> failure_of(const Work& work) {
  try {
    work();
    return std::nullopt;
  } catch (const Error& error) {
    if (error.fault() == Fault::kStopped) throw;
    return error.what();
  } catch (const std::exception& error) {
    return error.what();
  }
}

// Runs `work` where nobody is left to tell of a failure, or of a stop.
template <typename Work>
void ignoring_errors(const Work& work) noexcept {
  try {
    work();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
  }
}

// Runs `parse`, and names `file` in any complaint about its content.
template <typename Parse>
auto while_reading(std::string_view file, const Parse& parse) {
  try {
    return parse();
  } catch (const Error& error) {
    if (error.fault() != Fault::kDamaged && error.fault() != Fault::kRefused) throw;
    fail(error.fault(), "{}: {}", file, error.what());
  }
}

}  // namespace serac
