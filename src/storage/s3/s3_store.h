#pragma once

#include <atomic>

#include "storage/remote_store.h"
#include "storage/s3/s3_client.h"

namespace serac {

class S3Store : public RemoteStore {
 public:
  explicit S3Store(const Properties& properties);

  std::optional<FileInfo> stat(const std::string& path) const override;
  Chunk read(const std::string& path, std::optional<ByteRange> range) const override;
  std::vector<FolderEntry> list(const std::string& folder) const override;
  std::string identity(const std::string& path) const override;
  bool copies_directly_from(const Store& source) const override;

  bool put(const std::string& path, std::string_view bytes, const WriteOptions& options) override;
  bool copy(const std::string& path, const CopySource& source, const WriteOptions& options) override;
  void remove(const std::string& path) override;

 private:
  struct Part {
    std::string etag;
    std::string checksum;
  };
  using SendPart = std::function<Part(S3Request, ByteRange)>;

  bool copy_in_parts(const std::string& path, const CopySource& source, const WriteOptions& options) override;
  bool copy_on_server(const std::string& path, const CopySource& source, const WriteOptions& options);
  bool upload_parts(const std::string& path, const CopySource& source, const WriteOptions& options,
                    bool on_server, const SendPart& send_part);
  HttpFields creation_headers(const WriteOptions& options) const;
  // Sends the request that makes an object appear.
  bool create(S3Request request, const WriteOptions& options);

  S3Client client_;
  HttpFields encryption_headers_;    // For a new object.
  HttpFields customer_key_headers_;  // For every request that touches an object's bytes.
  bool checksums_;
  bool conditional_writes_;
  // Cleared when the target's credentials turn out not to read the source.
  std::atomic<bool> server_side_copy_;
};

}  // namespace serac
