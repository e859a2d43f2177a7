#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "replicate/record.h"
#include "replicate/route.h"

namespace serac {

// How what the target holds under a name relates to the source's table.
struct Standing {
  enum class Kind : std::uint8_t {
    kAbsent,     // Or its metadata file is lost.
    kFollowing,  // An untouched replica of this state or an earlier one.
    kOriginal,   // The very state that the source was replicated from: this is a fail-back.
    kRecreated,  // An untouched replica of a table that has since lost the name.
    kAhead,      // It holds something that the source lacks.
  };

  Standing(const Route& route, const TablePair& pair);

  // Treats whatever the target holds as another table.
  void disown(const std::string& reason);
  bool displaces_target() const { return kind == Kind::kRecreated || kind == Kind::kAhead; }

  Kind kind = Kind::kAbsent;
  bool same_table = false;
  bool disowned = false;
  std::optional<ReplicaRecord> record;
  std::string objection;  // For kAhead, why.
};

// Whether `entry` is a replica from that catalog, to which nobody else has committed.
bool is_untouched_replica(const CatalogEntry& entry, const Catalog& source);

// The number of the source's commits since the recorded one; a lower bound if its log is too short.
std::int64_t commits_since(const ReplicaRecord& record, const CatalogEntry& source);

}  // namespace serac
