#include "storage/store.h"

#include "base/error.h"

namespace serac {

std::string CopySource::read(ByteRange range) const {
  if (range.length == 0) return "";
  Chunk chunk = store.read(path, range);
  if (chunk.bytes.size() != range.length || (!chunk.version.empty() && chunk.version != info.version)) {
    fail(Fault::kDamaged, "{} changed while it was being copied", path);
  }
  return std::move(chunk.bytes);
}

}  // namespace serac
