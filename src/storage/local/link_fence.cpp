#include "storage/local/link_fence.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/error.h"
#include "storage/local/local_store.h"
#include "storage/path.h"

namespace serac {
namespace {

bool is_below_any(const Strings& roots, const std::string& place) {
  return std::ranges::any_of(roots,
                             [&](const std::string& root) { return path_below(root, place).has_value(); });
}

}  // namespace

LinkFence::LinkFence(const Strings& roots) {
  for (const std::string& root : roots) {
    if (root.empty()) continue;
    spelled_roots_.push_back(canonical_path(root));
    if (is_local_path(root)) real_roots_.push_back(LocalStore().identity(root));
  }
}

std::string LinkFence::resolve(const std::string& place) const {
  struct stat status{};
  if (lstat(place.c_str(), &status) == 0 && S_ISLNK(status.st_mode)) return LocalStore().identity(place);
  const std::string folder(parent_folder(place));
  const std::scoped_lock lock(mutex_);
  std::string& real_folder = real_folders_[folder];
  if (real_folder.empty()) real_folder = LocalStore().identity(folder);
  return join_path(real_folder, file_name(place));
}

bool LinkFence::leads_out(std::string_view path) const {
  if (real_roots_.empty() || !is_local_path(path)) return false;
  const std::string place = canonical_path(path);
  return is_below_any(spelled_roots_, place) && !is_below_any(real_roots_, resolve(place));
}

bool LinkFence::holds(std::string_view path) const {
  return !has_parent_segment(path) && is_below_any(spelled_roots_, canonical_path(path)) && !leads_out(path);
}

void LinkFence::check(std::string_view path) const {
  if (!leads_out(path)) return;
  fail(Fault::kRefused,
       "a symbolic link leads {} out to {}; remove the link, or add a mapping for it if the job takes "
       "mappings",
       path, resolve(canonical_path(path)));
}

}  // namespace serac
