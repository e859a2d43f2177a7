#include "storage/store.h"

#include "base/error.h"

namespace serac {

Buffer CopySource::read(ByteRange range) const {
  if (range.length == 0) return Buffer("");
  Chunk chunk = store.read(path, range);
  if (chunk.bytes.size() != range.length || (!chunk.version.empty() && chunk.version != info.version)) {
    fail(Fault::kDamaged, "{} changed while it was being copied", path);
  }
  return Buffer(std::move(chunk.bytes));
}

}  // namespace serac
