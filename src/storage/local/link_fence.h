#pragma once

#include <map>
#include <mutex>
#include <string>
#include <string_view>

#include "base/text.h"

namespace serac {

// Notices symbolic links that lead out of some folders. The folders themselves may be links.
// Thread-safe. It remembers where each folder led, so it serves for one operation.
class LinkFence {
 public:
  explicit LinkFence(const Strings& roots);

  // Whether a path that is spelled as below a root really lies below none.
  bool leads_out(std::string_view path) const;
  // Throws kRefused if so.
  void check(std::string_view path) const;
  // Whether the path lies below a root, both as it is spelled and really. serac deletes no other.
  bool holds(std::string_view path) const;

 private:
  std::string resolve(const std::string& place) const;

  Strings spelled_roots_;
  Strings real_roots_;
  mutable std::mutex mutex_;
  mutable std::map<std::string, std::string> real_folders_;
};

}  // namespace serac
