#include "stream/row_comparison.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <mutex>
#include <unordered_map>

#include "base/error.h"
#include "base/hash.h"

namespace serac::stream {
namespace {

constexpr std::size_t kBuckets = 1U << 18U;
constexpr std::size_t kMostProblems = 1000;

struct KeyTally {
  std::string key;
  std::array<std::int64_t, 2> rows{};  // In the source, and in the copy.
  std::uint64_t imbalance = 0;
};

// Cancels out between the two sides.
std::uint64_t weight_of(std::string_view row, std::size_t side) {
  return side == 0 ? hash128(row).high : 0 - hash128(row).high;
}

std::string reason_of(const KeyTally& tally) {
  const auto [wanted, found] = tally.rows;
  if (wanted == found) return "different: its values are not the source's";
  return cat("{}: the source has {}, and Iceberg {}", found < wanted ? "missing" : "extra",
             count_of(static_cast<std::uint64_t>(wanted), "row"), found);
}

}  // namespace

std::vector<Problem> compare_rows(const Shape& shape, const RowScan& source, const RowScan& copy) {
  const auto scan_both = [&](const std::function<void(std::string_view row, std::size_t side)>& visit) {
    copy([&](std::string_view row) { visit(row, 1); });
    source([&](std::string_view row) { visit(row, 0); });
  };
  std::vector<std::atomic<std::uint64_t>> imbalances(kBuckets);
  scan_both([&](std::string_view row, std::size_t side) {
    imbalances[hash128(shape.key_of(row)).low % kBuckets].fetch_add(weight_of(row, side),
                                                                    std::memory_order_relaxed);
  });
  std::vector<bool> is_chosen(kBuckets);
  std::size_t uneven = 0;
  for (std::size_t bucket = 0; bucket < kBuckets; ++bucket)
    is_chosen[bucket] = imbalances[bucket] != 0 && ++uneven <= kMostProblems;
  if (uneven == 0) return {};

  std::mutex mutex;
  std::unordered_map<Hash128, KeyTally, Hash128::Hasher> tallies;
  scan_both([&](std::string_view row, std::size_t side) {
    std::string key = shape.key_of(row);
    const Hash128 hash = hash128(key);
    if (!is_chosen[hash.low % kBuckets]) return;
    const std::scoped_lock lock(mutex);
    KeyTally& tally = tallies[hash];
    tally.key = std::move(key);
    ++tally.rows.at(side);
    tally.imbalance += weight_of(row, side);
  });
  std::vector<Problem> problems;
  bool has_more = uneven > kMostProblems;
  for (const auto& [hash, tally] : tallies) {
    if (tally.imbalance == 0) continue;
    if (problems.size() < kMostProblems)
      problems.push_back({shape.describe_key(tally.key), reason_of(tally)});
    else
      has_more = true;
  }
  std::ranges::sort(problems);
  if (has_more)
    problems.push_back(
        {"other keys", cat("different: {} or more differ in all", std::max(uneven, kMostProblems + 1))});
  return problems;
}

}  // namespace serac::stream
