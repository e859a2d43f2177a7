#include "storage/checksum.h"

#include <ranges>

#include "base/error.h"
#include "base/hash.h"
#include "base/text.h"

namespace serac {
namespace {

std::string crc32_text(std::uint32_t crc) { return format("crc32:{:08x}", crc); }

bool make_up(const auto& parts, std::uint64_t size) {
  std::uint64_t end = 0;
  for (const auto& [offset, part] : parts) {
    if (offset != end) return false;
    end += part.first;
  }
  return end == size;
}

}  // namespace

std::string checksum_of(std::string_view bytes) { return crc32_text(crc32(bytes)); }

std::optional<std::uint64_t> md5_part_size(std::string_view checksum) {
  const Strings words = split(checksum, ':');
  const std::int64_t size = words.size() == 3 && words[0] == "md5" ? parse_integer(words[1]).value_or(0) : 0;
  return size > 0 ? std::optional<std::uint64_t>(size) : std::nullopt;
}

void PartChecksums::add_crc32(std::uint64_t offset, std::uint64_t length, std::uint32_t crc) {
  const std::scoped_lock lock(mutex_);
  crcs_[offset] = {length, crc};
}

void PartChecksums::add_md5(std::uint64_t offset, std::uint64_t length, std::string digest) {
  const std::scoped_lock lock(mutex_);
  md5s_[offset] = {length, std::move(digest)};
}

std::uint32_t PartChecksums::crc32_at(std::uint64_t offset) const {
  const std::scoped_lock lock(mutex_);
  return crcs_.at(offset).second;
}

std::string PartChecksums::of_whole(std::uint64_t size) const {
  const std::scoped_lock lock(mutex_);
  if (make_up(crcs_, size)) {
    std::uint32_t whole = 0;
    for (const auto& [length, crc] : crcs_ | std::views::values) whole = join_crc32(whole, crc, length);
    return crc32_text(whole);
  }
  if (!make_up(md5s_, size)) return "";
  std::string digests;
  for (const auto& part : md5s_ | std::views::values) digests += part.second;
  return format("md5:{}:{}", md5s_.begin()->second.first, to_hex(md5(digests)));
}

}  // namespace serac
