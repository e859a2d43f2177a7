#pragma once

#include "storage/store.h"

namespace serac {

// Writes files into a folder of its own below ROOT/.serac-staging. Every second or thousand files it
// syncs what has gathered and gives it its names, so that many files cost one sync and a killed
// run loses little. It clears what dead runs left there.
std::unique_ptr<WriteBatch> begin_staged_batch(const std::string& root);

// Hadoop's local file system keeps a checksum beside each file, and fails on a stale one.
void remove_checksum_file(const std::string& path);

}  // namespace serac
