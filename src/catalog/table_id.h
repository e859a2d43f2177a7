#pragma once

#include <compare>
#include <string>

#include "base/text.h"

namespace serac {

using Namespace = Strings;

struct TableId {
  Namespace space;
  std::string name;

  // Reads "namespace.table", in which the namespace may have several levels. Throws kUsage.
  static TableId parse(std::string_view text);
  std::string to_string() const;

  auto operator<=>(const TableId&) const = default;
};

inline std::string namespace_name(const Namespace& space) { return join(space, "."); }

}  // namespace serac
