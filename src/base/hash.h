#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace serac {

// Stands in for a path in large in-memory indexes. It is never stored.
struct Hash128 {
  std::uint64_t low = 0;
  std::uint64_t high = 0;

  bool operator==(const Hash128&) const = default;

  struct Hasher {
    std::size_t operator()(const Hash128& hash) const noexcept { return hash.low; }
  };
};

Hash128 hash128(std::string_view bytes);
std::uint32_t crc32(std::string_view bytes);

// These return raw bytes.
std::string md5(std::string_view bytes);
std::string sha256(std::string_view bytes);
std::string random_bytes(std::size_t count);

// The first `digits` hex digits of the SHA-256.
std::string fingerprint(std::string_view bytes, std::size_t digits = 32);
std::string random_uuid();
// From 0 to 2^63 - 1.
std::int64_t random_integer();

}  // namespace serac
