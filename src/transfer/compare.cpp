#include "transfer/compare.h"

#include <algorithm>
#include <atomic>

#include "base/bytes.h"

namespace serac {

bool same_bytes(const Storage& first, const std::string& first_path, const Storage& second,
                const std::string& second_path, std::uint64_t size, TransferResources& resources) {
  constexpr std::uint64_t kPartSize = 8 * kMiB;
  std::atomic<bool> same = true;
  resources.pool().for_each((size + kPartSize - 1) / kPartSize, [&](std::size_t index) {
    if (!same) return;
    const ByteRange range{index * kPartSize, std::min(kPartSize, size - (index * kPartSize))};
    resources.throttle(range.length);
    resources.with_memory(2 * range.length, [&] {
      if (first.at(first_path).read(first_path, range).bytes !=
          second.at(second_path).read(second_path, range).bytes) {
        same = false;
      }
    });
  });
  return same;
}

}  // namespace serac
