#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "replicate/check/check.h"
#include "table/explorer.h"

namespace serac {

constexpr int kExitWell = 0;
constexpr int kExitFailed = 1;
constexpr int kExitUsage = 2;

enum class Command : std::uint8_t { kCopy, kRun, kVerify, kLs, kShow, kHead, kDoctor, kDemo };

struct Arguments {
  Command command = Command::kDemo;
  std::string first;   // A source, a job or a catalog.
  std::string second;  // A target, a namespace or a table.
  std::string config_file;
  bool json = false;

  Properties source_properties;
  Properties target_properties;
  std::optional<SnapshotChoice> snapshots;
  std::vector<PathRule> mappings;
  bool moved = false;
  Strings moved_from;
  bool fix_sizes = false;

  std::optional<std::size_t> jobs;
  std::optional<std::uint64_t> bytes_per_second;
  bool overwrite = false;
  bool dry_run = false;
  bool once = false;
  CheckOptions check;
  std::size_t rows = kMostPreviewRows;
};

// Returns an exit code if there is nothing left to do, having printed the help or the mistake.
std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments);

}  // namespace serac
