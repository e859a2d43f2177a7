#include <algorithm>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/xml.h"
#include "storage/path.h"
#include "storage/s3/s3_store.h"

namespace serac {
namespace {

constexpr std::uint64_t kServerCopyPart = 128 * kMiB;

std::string checksum_of(std::string_view bytes) { return to_base64(big_endian(crc32(bytes))); }

void name_source(S3Request& request, const CopySource& source) {
  const PathParts parts = split_path(source.path);
  request.headers.emplace_back("x-amz-copy-source",
                               cat("/{}/{}", parts.authority, percent_encode(parts.key(), "/")));
  request.headers.emplace_back("x-amz-copy-source-if-match", source.info.version);
}

}  // namespace

HttpFields S3Store::creation_headers(const WriteOptions& options) const {
  HttpFields headers = encryption_headers_;
  headers.append_range(customer_key_headers_);
  if (!options.origin.empty()) headers.emplace_back("x-amz-meta-serac-origin", options.origin);
  return headers;
}

bool S3Store::create(S3Request request, const WriteOptions& options) {
  if (!options.replace) {
    if (!conditional_writes_ && stat(request.path)) return false;
    if (conditional_writes_) request.headers.emplace_back("if-none-match", "*");
    request.expected_failures.push_back(412);
  }
  return client_.send(request).ok();
}

bool S3Store::put(const std::string& path, std::string_view bytes, const WriteOptions& options) {
  S3Request request{.method = "PUT", .path = path, .headers = creation_headers(options), .body = bytes};
  if (checksums_) request.headers.emplace_back("x-amz-checksum-crc32", checksum_of(bytes));
  return create(std::move(request), options);
}

bool S3Store::copy(const std::string& path, const CopySource& source, const WriteOptions& options) {
  if (copies_directly_from(source.store)) {
    try {
      return copy_on_server(path, source, options);
    } catch (const Error& error) {
      if (error.fault() != Fault::kDenied) throw;
      server_side_copy_ = false;
    }
  }
  return RemoteStore::copy(path, source, options);
}

bool S3Store::copy_on_server(const std::string& path, const CopySource& source, const WriteOptions& options) {
  // Not every server heeds If-None-Match on a copy.
  if (!options.replace && stat(path)) return false;
  if (source.info.size > kServerCopyPart) {
    return upload_parts(path, source, options, true, [&](S3Request request, ByteRange range) {
      name_source(request, source);
      request.headers.emplace_back("x-amz-copy-source-range", range_header(range));
      return Part{.etag = Xml::parse(client_.send(request).body)["ETag"].text};
    });
  }
  bool created = false;
  source.for_each_part(
      {.size = kServerCopyPart, .in_memory = false, .in_order = true}, [&](std::size_t, ByteRange) {
        S3Request request{.method = "PUT", .path = path, .headers = creation_headers(options)};
        name_source(request, source);
        request.headers.emplace_back("x-amz-metadata-directive", "REPLACE");
        created = create(std::move(request), options);
      });
  return created;
}

bool S3Store::copy_in_parts(const std::string& path, const CopySource& source, const WriteOptions& options) {
  return upload_parts(path, source, options, false, [&](S3Request request, ByteRange range) {
    const Buffer buffer = source.read(range);
    const std::string_view bytes = buffer.bytes();
    const std::string checksum = checksums_ ? checksum_of(bytes) : "";
    if (checksums_) request.headers.emplace_back("x-amz-checksum-crc32", checksum);
    request.body = bytes;
    return Part{client_.send(request).header("etag"), checksum};
  });
}

bool S3Store::upload_parts(const std::string& path, const CopySource& source, const WriteOptions& options,
                           bool on_server, const SendPart& send_part) {
  S3Request start{
      .method = "POST", .path = path, .query = {{"uploads", ""}}, .headers = creation_headers(options)};
  if (checksums_ && !on_server) start.headers.emplace_back("x-amz-checksum-algorithm", "CRC32");
  const HttpFields upload{{"uploadId", Xml::parse(client_.send(start).body)["UploadId"].text}};
  const auto abort = [&] {
    const StopScope shielded;
    // The failure that led here says more than one of this would.
    ignoring_errors([&] {
      client_.send({.method = "DELETE", .path = path, .query = upload, .expected_failures = {404}});
    });
  };

  try {
    const std::uint64_t part_size =
        std::max(part_size_for(source.info.size), on_server ? kServerCopyPart : 0);
    std::vector<Part> parts((source.info.size + part_size - 1) / part_size);
    source.for_each_part({part_size, !on_server, false}, [&](std::size_t index, ByteRange range) {
      S3Request request{.method = "PUT", .path = path, .query = upload, .headers = customer_key_headers_};
      request.query.emplace_back("partNumber", std::to_string(index + 1));
      parts[index] = send_part(std::move(request), range);
    });

    std::string list = "<CompleteMultipartUpload>";
    for (std::size_t number = 1; const Part& part : parts) {
      list += cat("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag>", number++, xml_escape(part.etag));
      if (!part.checksum.empty()) list += cat("<ChecksumCRC32>{}</ChecksumCRC32>", part.checksum);
      list += "</Part>";
    }
    list += "</CompleteMultipartUpload>";
    S3Request complete{"POST", path, upload, customer_key_headers_, list};
    // After a lost reply the upload is gone, and the object is there.
    if (!options.replace) complete.expected_failures.push_back(404);
    const bool created = create(std::move(complete), options);
    if (!created) abort();
    return created;
  } catch (const Error&) {
    abort();
    throw;
  }
}

}  // namespace serac
