#pragma once

#include "failover/group.h"
#include "iceberg/manifest.h"
#include "storage/local/link_fence.h"

namespace serac {

// Keeps what a client adds at the primary's site. A commit that was prepared before a switch passes
// every requirement, since ids are kept, and shows only by its paths. Refusals throw kUsage.
class SiteGuard {
 public:
  SiteGuard(const FailoverGroup& group, const Roles& roles);

  // Canonical folders in which the primary's tables may lie.
  const Strings& roots() const { return own_; }
  bool is_own(std::string_view path) const;
  // For what serac itself reads or writes.
  void require_own(std::string_view path) const;
  // Looks at all that `after` names and `before`, which may be null, does not.
  void inspect(const Json& before, const Json& after, const Storage& storage) const;

 private:
  bool is_at_secondary(std::string_view path) const;
  void refuse_if_at_secondary(std::string_view path) const;
  void inspect_manifest(const std::string& path, const Storage& storage) const;
  void inspect_deletes(const ManifestEntry& entry, const Storage& storage) const;

  const std::string primary_;
  const std::string secondary_;
  const Strings own_;
  const Strings others_;
  const LinkFence fence_;
};

}  // namespace serac
