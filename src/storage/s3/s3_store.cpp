#include "storage/s3/s3_store.h"

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "base/xml.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::string_view kEncryption = "x-amz-server-side-encryption";

HttpFields encryption_headers(const Properties& properties) {
  const std::string type = to_lower(find_property(properties, {"s3.sse.type"}).value_or("none"));
  if (type == "none" || type == "custom") return {};
  if (type == "s3") return {{std::string(kEncryption), "AES256"}};
  if (type != "kms" && type != "dsse-kms") {
    fail(Fault::kUsage, "s3.sse.type is '{}', but must be none, s3, kms, dsse-kms or custom", type);
  }
  HttpFields headers{{std::string(kEncryption), type == "kms" ? "aws:kms" : "aws:kms:dsse"}};
  if (const auto key = find_property(properties, {"s3.sse.key"})) {
    headers.emplace_back(cat("{}-aws-kms-key-id", kEncryption), *key);
  }
  return headers;
}

HttpFields customer_key_headers(const Properties& properties) {
  if (to_lower(find_property(properties, {"s3.sse.type"}).value_or("")) != "custom") return {};
  const auto key = find_property(properties, {"s3.sse.key"});
  if (!key) fail(Fault::kUsage, "s3.sse.type custom needs s3.sse.key, an AES-256 key in base64");
  return {{cat("{}-customer-algorithm", kEncryption), "AES256"},
          {cat("{}-customer-key", kEncryption), *key},
          {cat("{}-customer-key-md5", kEncryption), to_base64(md5(from_base64(*key)))}};
}

// S3 writes a space in a listed key as +, and a + as %2B.
std::string decode_key(std::string key) {
  std::ranges::replace(key, '+', ' ');
  return percent_decode(key);
}

}  // namespace

S3Store::S3Store(const Properties& properties)
    : client_(properties),
      encryption_headers_(encryption_headers(properties)),
      customer_key_headers_(customer_key_headers(properties)),
      checksums_(boolean_property(properties, "s3.checksum-enabled", true)),
      conditional_writes_(boolean_property(properties, "s3.conditional-writes", true)),
      server_side_copy_(boolean_property(properties, "s3.server-side-copy", true)) {}

std::optional<FileInfo> S3Store::stat(const std::string& path) const {
  if (split_path(path).key().empty()) return std::nullopt;
  const HttpResponse response = client_.send(
      {.method = "HEAD", .path = path, .headers = customer_key_headers_, .expected_failures = {404}});
  if (!response.ok()) return std::nullopt;
  return FileInfo{
      .size = static_cast<std::uint64_t>(parse_integer(response.header("content-length")).value_or(0)),
      .version = response.header("etag"),
      .origin = response.header("x-amz-meta-serac-origin")};
}

Chunk S3Store::read(const std::string& path, std::optional<ByteRange> range) const {
  S3Request request{
      .method = "GET", .path = path, .headers = customer_key_headers_, .expected_failures = {416}};
  if (range) request.headers.emplace_back("range", range_header(*range));
  HttpResponse response = client_.send(request);
  return {body_in_range(response, range), response.header("etag")};
}

std::vector<FolderEntry> S3Store::list(const std::string& folder) const {
  const PathParts parts = split_path(folder);
  const std::string prefix = key_prefix_of(folder);
  std::vector<FolderEntry> entries;
  std::string token;
  do {
    HttpFields query{{"list-type", "2"}, {"delimiter", "/"}, {"encoding-type", "url"}, {"prefix", prefix}};
    if (!token.empty()) query.emplace_back("continuation-token", token);
    const Xml page = Xml::parse(
        client_.send({.method = "GET", .path = cat("s3://{}", parts.authority), .query = query}).body);
    if (page.name != "ListBucketResult")
      fail(Fault::kFailed, "cannot list {}: the reply is not from S3", folder);
    for (const Xml& item : page.children) {
      const bool is_folder = item.name == "CommonPrefixes";
      if (!is_folder && item.name != "Contents") continue;
      std::string key = item[is_folder ? "Prefix" : "Key"].text;
      if (page["EncodingType"].text == "url") key = decode_key(key);
      add_listed(entries, prefix, std::move(key), is_folder,
                 listed_info(item["Size"].text, item["ETag"].text));
    }
    const bool truncated = page["IsTruncated"].text == "true";
    const std::string& next = page["NextContinuationToken"].text;
    if (truncated && (next.empty() || next == token))
      fail(Fault::kFailed, "cannot list {}: the server cuts the list short, and gives no next page", folder);
    token = truncated ? next : "";
  } while (!token.empty());
  return entries;
}

std::string S3Store::identity(const std::string& path) const {
  std::string server(split_path(client_.endpoint()).authority);
  if (server.starts_with("localhost")) server.replace(0, 9, "127.0.0.1");
  if (server.ends_with(".amazonaws.com")) server.clear();
  return cat("{}|{}", server, canonical_path(path));
}

bool S3Store::copies_directly_from(const Store& source) const {
  const auto* other = dynamic_cast<const S3Store*>(&source);
  return server_side_copy_ && other != nullptr && other->client_.endpoint() == client_.endpoint() &&
         other->customer_key_headers_.empty();
}

void S3Store::remove(const std::string& path) {
  client_.send({.method = "DELETE", .path = path, .expected_failures = {404}});
}

}  // namespace serac
