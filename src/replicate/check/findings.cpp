#include "replicate/check/findings.h"

#include <algorithm>

#include "storage/path.h"

namespace serac {

void Findings::add(std::string path, std::string reason) {
  const std::scoped_lock lock(mutex_);
  problems_.push_back({std::move(path), std::move(reason)});
}

void Findings::add_damaged(const std::string& path, std::optional<std::uint64_t> recorded_length,
                           std::string reason) {
  const std::scoped_lock lock(mutex_);
  if (damage_.emplace(canonical_path(path), recorded_length).second)
    problems_.push_back({path, std::move(reason)});
}

std::vector<Problem> Findings::problems() const {
  const std::scoped_lock lock(mutex_);
  std::vector<Problem> sorted = problems_;
  std::ranges::sort(sorted);
  return sorted;
}

Damage Findings::damage() const {
  const std::scoped_lock lock(mutex_);
  return damage_;
}

}  // namespace serac
