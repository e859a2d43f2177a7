#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>

namespace serac {

// A file's checksum is "crc32:HEX". For a file that a store has copied by itself it is "md5:PART_SIZE:HEX",
// the MD5 of its parts' MD5s.

std::string checksum_of(std::string_view bytes);
inline bool is_crc32(std::string_view checksum) { return checksum.starts_with("crc32:"); }
std::optional<std::uint64_t> md5_part_size(std::string_view checksum);

// Joins the checksums of a file's parts, which may come in any order, and again. Thread-safe.
class PartChecksums {
 public:
  void add_crc32(std::uint64_t offset, std::uint64_t length, std::uint32_t crc);
  void add_md5(std::uint64_t offset, std::uint64_t length, std::string digest);

  std::uint32_t crc32_at(std::uint64_t offset) const;
  // Empty unless parts of one kind make up all `size` bytes.
  std::string of_whole(std::uint64_t size) const;

 private:
  template <typename Value>
  using Parts = std::map<std::uint64_t, std::pair<std::uint64_t, Value>>;  // With their lengths, by offset.

  mutable std::mutex mutex_;
  Parts<std::uint32_t> crcs_;
  Parts<std::string> md5s_;
};

}  // namespace serac
