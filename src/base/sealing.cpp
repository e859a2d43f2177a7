#include "base/sealing.h"

#include <openssl/evp.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/owned.h"
#include "base/text.h"

namespace serac {
namespace {

constexpr std::size_t kNonceSize = 12;
constexpr std::size_t kTagSize = 16;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

// In place. Encrypting fills `tag`, and decrypting checks it.
bool transform(bool encrypt, std::string_view key, std::string nonce, std::string& text, std::string& tag) {
  const Owned<EVP_CIPHER_CTX, EVP_CIPHER_CTX_free> cipher(EVP_CIPHER_CTX_new());
  std::string digest = sha256(key);
  int size = 0;
  return EVP_CipherInit_ex(cipher.get(), EVP_aes_256_gcm(), nullptr, bytes_of(digest), bytes_of(nonce),
                           encrypt ? 1 : 0) == 1 &&
         EVP_CipherUpdate(cipher.get(), bytes_of(text), &size, bytes_of(text),
                          static_cast<int>(text.size())) == 1 &&
         (encrypt || EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_SET_TAG, kTagSize, tag.data()) == 1) &&
         EVP_CipherFinal_ex(cipher.get(), bytes_of(text), &size) == 1 &&
         (!encrypt || EVP_CIPHER_CTX_ctrl(cipher.get(), EVP_CTRL_GCM_GET_TAG, kTagSize, tag.data()) == 1);
}

}  // namespace

std::string seal(std::string_view key, std::string_view text) {
  const std::string nonce = random_bytes(kNonceSize);
  std::string bytes(text);
  std::string tag(kTagSize, '\0');
  if (!transform(true, key, nonce, bytes, tag)) fail(Fault::kFailed, "cannot encrypt");
  return to_base64(nonce + tag + bytes);
}

std::optional<std::string> unseal(std::string_view key, std::string_view sealed) {
  const std::string all = from_base64(sealed);
  if (all.size() < kNonceSize + kTagSize) return std::nullopt;
  std::string tag = all.substr(kNonceSize, kTagSize);
  std::string text = all.substr(kNonceSize + kTagSize);
  return transform(false, key, all.substr(0, kNonceSize), text, tag) ? std::optional(text) : std::nullopt;
}

}  // namespace serac
