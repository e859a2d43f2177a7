#pragma once

#include <string>

#include "replicate/path_map.h"
#include "replicate/standing.h"
#include "table/claim.h"

namespace serac {

// Where a table's replica lies.
struct Placement {
  std::string location;
  std::string files_folder;  // Below the location, where that is fixed and another table had it first.
  PathMap paths;
  bool shares_data = false;
  bool fixed = false;    // The catalog derives the location from the name.
  std::string choice;    // A fingerprint of what decided the location, which holds while this does.
  std::string settings;  // A fingerprint of all that shapes the translated files.
  Claim claim;           // Keeps this process's other tables out of a folder that is still empty.
};

// Writes nothing. Throws kRefused if the replica would overlap its source.
Placement place_replica(const Route& route, const TablePair& pair, const Standing& standing);

}  // namespace serac
