#include "base/error.h"

#include <fmt/format.h>

#include <cerrno>
#include <system_error>

namespace serac {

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

}  // namespace serac
