#include <algorithm>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/deadline.h"
#include "base/hash.h"
#include "base/stop.h"
#include "base/text.h"
#include "base/xml.h"
#include "storage/path.h"
#include "storage/s3/object_lock.h"
#include "storage/s3/s3_store.h"

namespace serac {
namespace {

std::string crc32_header(std::uint32_t crc) { return to_base64(big_endian(crc)); }

void name_source(S3Request& request, const CopySource& source, const std::string& version_id) {
  const PathParts parts = split_path(source.path);
  request.headers.emplace_back("x-amz-copy-source",
                               format("/{}/{}{}{}", parts.authority, percent_encode(parts.key(), "/"),
                                      version_id.empty() ? "" : "?versionId=", percent_encode(version_id)));
  request.headers.emplace_back("x-amz-copy-source-if-match", source.info.version);
}

// Returns the part's ETag, which is its MD5 unless a key of KMS or of the customer encrypts it.
std::string note_copied_part(const CopySource& source, ByteRange range, const HttpResponse& response) {
  std::string etag = Xml::parse(response.body)["ETag"].text;
  std::string digits = etag;
  std::erase(digits, '"');
  const std::optional<std::string> md5 = from_hex(digits);
  if (md5 && md5->size() == 16 && !response.header("x-amz-server-side-encryption").contains("kms") &&
      response.header("x-amz-server-side-encryption-customer-algorithm").empty())
    source.checksums.add_md5(range.offset, range.length, *md5);
  return etag;
}

}  // namespace

std::string S3Store::lock_end() const { return lock_ms_ > 0 ? format_exact_time(now_ms() + lock_ms_) : ""; }

HttpFields S3Store::creation_headers(const WriteOptions& options) const {
  HttpFields headers = object_headers_;
  headers.append_range(customer_key_headers_);
  if (!options.origin.empty()) headers.emplace_back("x-amz-meta-serac-origin", options.origin);
  if (lock_ms_ > 0) {
    headers.append_range(HttpFields{{"x-amz-object-lock-mode", "COMPLIANCE"},
                                    {"x-amz-object-lock-retain-until-date", lock_end()},
                                    {kLockedBySeracHeader, "true"}});
  }
  return headers;
}

std::optional<HttpResponse> S3Store::create(S3Request request, const WriteOptions& options) {
  if (!options.replace) {
    if (!conditional_writes_ && stat(request.path)) return std::nullopt;
    if (conditional_writes_) request.headers.emplace_back("if-none-match", "*");
    request.expected_failures.push_back(412);
  }
  HttpResponse response = client_.send(request);
  return response.ok() ? std::optional(std::move(response)) : std::nullopt;
}

bool S3Store::put(const std::string& path, std::string_view bytes, const WriteOptions& options) {
  S3Request request{.method = "PUT", .path = path, .headers = creation_headers(options), .body = bytes};
  if (checksums_) request.headers.emplace_back("x-amz-checksum-crc32", crc32_header(crc32(bytes)));
  return create(std::move(request), options).has_value();
}

void S3Store::copy_version(const CopySource& source, const std::string& version_id) {
  copy_on_server(source.path, source, {.replace = true}, version_id);
}

bool S3Store::copy(const std::string& path, const CopySource& source, const WriteOptions& options) {
  if (!copies_directly_from(source.store)) return RemoteStore::copy(path, source, options);
  try {
    return copy_on_server(path, source, options);
  } catch (const Error& error) {
    if (error.fault() != Fault::kDenied && error.fault() != Fault::kFailed) throw;
  }
  const bool created = RemoteStore::copy(path, source, options);
  // Only now is it known that the fault was not the file's own, as an archived one's is.
  server_side_copy_ = false;
  return created;
}

bool S3Store::copy_on_server(const std::string& path, const CopySource& source, const WriteOptions& options,
                             const std::string& version_id) {
  // Not every server heeds If-None-Match on a copy.
  if (!options.replace && stat(path)) return false;
  if (source.info.size > kServerCopyPart) {
    return upload_parts(path, source, options, true, [&](S3Request request, ByteRange range) {
      name_source(request, source, version_id);
      request.headers.emplace_back("x-amz-copy-source-range", range_header(range));
      return Part{.etag = note_copied_part(source, range, client_.send(request))};
    });
  }
  bool created = false;
  source.for_each_part(
      {.size = kServerCopyPart, .in_memory = false, .in_order = true}, [&](std::size_t, ByteRange all) {
        S3Request request{.method = "PUT", .path = path, .headers = creation_headers(options)};
        name_source(request, source, version_id);
        request.headers.emplace_back("x-amz-metadata-directive", "REPLACE");
        if (std::ranges::contains(object_headers_, "x-amz-tagging", &HttpFields::value_type::first))
          request.headers.emplace_back("x-amz-tagging-directive", "REPLACE");
        const std::optional<HttpResponse> response = create(std::move(request), options);
        created = response.has_value();
        if (response) note_copied_part(source, all, *response);
      });
  return created;
}

bool S3Store::copy_in_parts(const std::string& path, const CopySource& source, const WriteOptions& options) {
  return upload_parts(path, source, options, false, [&](S3Request request, ByteRange range) {
    const Buffer buffer = source.read(range);
    const std::string checksum = checksums_ ? crc32_header(source.checksums.crc32_at(range.offset)) : "";
    if (checksums_) request.headers.emplace_back("x-amz-checksum-crc32", checksum);
    request.body = buffer.bytes();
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
    best_effort_noexcept("abort an upload", [&] {
      constexpr double kLongestAbortSeconds = 30;
      run_within(kLongestAbortSeconds, "it", [&] {
        client_.send({.method = "DELETE", .path = path, .query = upload, .expected_failures = {404}});
      });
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
      list += format("<Part><PartNumber>{}</PartNumber><ETag>{}</ETag>", number++, xml_escape(part.etag));
      if (!part.checksum.empty()) list += format("<ChecksumCRC32>{}</ChecksumCRC32>", part.checksum);
      list += "</Part>";
    }
    list += "</CompleteMultipartUpload>";
    S3Request complete{"POST", path, upload, customer_key_headers_, list};
    // After a lost reply the upload is gone, and the object is there.
    if (!options.replace) complete.expected_failures.push_back(404);
    const bool created = create(std::move(complete), options).has_value();
    if (!created) abort();
    return created;
  } catch (const Error&) {
    abort();
    throw;
  }
}

}  // namespace serac
