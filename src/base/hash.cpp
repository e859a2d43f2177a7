#include "base/hash.h"

#include <libdeflate.h>
#include <openssl/evp.h>
#include <sys/random.h>
#include <xxhash.h>

#include <array>

#include "base/bytes.h"
#include "base/error.h"
#include "base/text.h"

namespace serac {
namespace {

std::string digest(const EVP_MD* algorithm, std::string_view bytes) {
  std::array<unsigned char, EVP_MAX_MD_SIZE> result{};
  unsigned size = 0;
  if (EVP_Digest(bytes.data(), bytes.size(), result.data(), &size, algorithm, nullptr) != 1) {
    fail(Fault::kFailed, "OpenSSL cannot compute {}", EVP_MD_get0_name(algorithm));
  }
  return {result.begin(), result.begin() + size};
}

}  // namespace

Hash128 hash128(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return {hash.low64, hash.high64};
}

std::uint32_t crc32(std::string_view bytes) { return libdeflate_crc32(0, bytes.data(), bytes.size()); }

std::string md5(std::string_view bytes) { return digest(EVP_md5(), bytes); }

std::string sha256(std::string_view bytes) { return digest(EVP_sha256(), bytes); }

std::string random_bytes(std::size_t count) {
  std::string bytes(count, '\0');
  if (getrandom(bytes.data(), count, 0) != static_cast<ssize_t>(count))
    fail_with_errno("get", "random bytes");
  return bytes;
}

std::string fingerprint(std::string_view bytes, std::size_t digits) {
  return to_hex(sha256(bytes)).substr(0, digits);
}

std::string random_uuid() {
  std::string bytes = random_bytes(16);
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | 0x40);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  std::string text = to_hex(bytes);
  for (const std::size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

std::int64_t random_integer() {
  return static_cast<std::int64_t>(load_little_endian<std::uint64_t>(random_bytes(8)) >> 1);
}

}  // namespace serac
