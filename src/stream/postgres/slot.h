#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "stream/postgres/source_table.h"

namespace serac::stream::postgres {

// What a stream keeps in the server: a publication and a slot, both of one name.

// Throws kRefused, with the remedy, for a server that cannot be streamed from.
// Returns warnings.
Strings check_server(Connection& connection);

// True if no other session runs the stream. This one then does, until it ends.
bool try_lock(Connection& connection, const Stream& job);
// The same, giving a session that is ending a moment to go. Throws kConflict.
void lock_stream(Connection& connection, const Stream& job);

struct SlotState {
  Lsn confirmed = 0;  // The changes before it are gone.
  std::uint64_t retained_bytes = 0;
  bool is_lost = false;
};

// Throws kRefused if a slot of that name is for something else.
std::optional<SlotState> read_slot(Connection& connection, const Stream& job);
Lsn end_of_log(Connection& connection);

// Makes the publication, and then the slot, unless they are there and sound.
SlotState ensure_slot(Connection& connection, const Stream& job);
void drop_slot(Connection& connection, const Stream& job);

// Takes out of the publication all that is not a leaf of a table that may be published.
// Returns why any must stay for now.
Strings withdraw_others(Connection& connection, const Stream& job, const std::vector<SourceTable>& tables);
// Adds the leaves that are out, and notes the partitions among them that have no rows yet.
void publish_table(Connection& connection, const Stream& job, const SourceTable& table,
                   std::set<std::int64_t>& joined_empty);

// A name for a slot that ends with its session.
std::string temporary_slot_name();

}  // namespace serac::stream::postgres
