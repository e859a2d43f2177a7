#pragma once

#include "base/oauth.h"
#include "base/retry.h"
#include "storage/remote_store.h"

namespace serac {

// Google Cloud Storage, through its JSON API.
class GcsStore : public RemoteStore {
 public:
  explicit GcsStore(const Properties& properties);

  std::optional<FileInfo> stat(const std::string& path) const override;
  Chunk read(const std::string& path, std::optional<ByteRange> range) const override;
  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::string identity(const std::string& path) const override;

  bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) override;
  void remove(const std::string& path) override;

 private:
  bool copy_in_parts(const std::string& path, const CopySource& source, const WriteOptions& options) override;

  std::string object_url(const std::string& path) const;
  std::string upload_url(const std::string& path, std::string_view type, const WriteOptions& options) const;
  // Retries, and throws for any failure but those `expected`.
  HttpResponse send(const std::string& path, const HttpRequest& request,
                    std::initializer_list<int> expected = {}) const;

  HttpClient http_;
  std::string endpoint_;
  std::unique_ptr<AccessToken> token_;
};

}  // namespace serac
