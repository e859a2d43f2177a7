#include "storage/gcs/gcs_store.h"

#include <algorithm>

#include "base/hash.h"
#include "base/json.h"
#include "base/text.h"
#include "storage/gcs/gcs_credentials.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr int kResumeIncomplete = 308;
constexpr int kPreconditionFailed = 412;

Json describe_object(const std::string& path, const WriteOptions& options) {
  Json object = Json::object({{"name", split_path(path).key()}, {"contentType", "application/octet-stream"}});
  if (!options.origin.empty()) object.set("metadata", Json::object({{"serac-origin", options.origin}}));
  return object;
}

}  // namespace

GcsStore::GcsStore(const Properties& properties)
    : http_(properties),
      endpoint_(
          as_endpoint(find_property(properties, {"gcs.service.host"}).value_or("storage.googleapis.com"))),
      token_(find_gcs_token(properties)) {}

std::string GcsStore::object_url(const std::string& path) const {
  const PathParts parts = split_path(path);
  return cat("{}/storage/v1/b/{}/o/{}", endpoint_, percent_encode(parts.authority),
             percent_encode(parts.key()));
}

std::string GcsStore::upload_url(const std::string& path, std::string_view type,
                                 const WriteOptions& options) const {
  const PathParts parts = split_path(path);
  return cat("{}/upload/storage/v1/b/{}/o?uploadType={}&name={}{}", endpoint_,
             percent_encode(parts.authority), type, percent_encode(parts.key()),
             options.replace ? "" : "&ifGenerationMatch=0");
}

HttpResponse GcsStore::send(const std::string& path, const HttpRequest& request,
                            std::initializer_list<int> expected) const {
  return RetryPolicy().run([&] {
    HttpRequest authorized = request;
    if (token_) authorized.headers.emplace_back("Authorization", "Bearer " + token_->get());
    HttpResponse response = http_.send(authorized);
    if (response.ok() || std::ranges::contains(expected, response.status)) return response;
    const bool reading = request.method == "GET";
    if (reading && response.fault() == Fault::kNotFound) fail(Fault::kNotFound, "{} does not exist", path);
    fail(response.fault() == Fault::kNotFound ? Fault::kFailed : response.fault(), "cannot {} {}: HTTP {} {}",
         reading ? "read" : "write", path, response.status,
         Json::parse_or_null(response.body)["error"]["message"].text());
  });
}

std::optional<FileInfo> GcsStore::stat(const std::string& path) const {
  if (split_path(path).key().empty()) return std::nullopt;
  const HttpResponse response = send(path, {.url = object_url(path)}, {404});
  if (!response.ok()) return std::nullopt;
  const Json object = Json::parse(response.body);
  return FileInfo{.size = static_cast<std::uint64_t>(parse_integer(object["size"].text()).value_or(0)),
                  .version = object["generation"].text(),
                  .origin = object["metadata"]["serac-origin"].text()};
}

Chunk GcsStore::read(const std::string& path, std::optional<ByteRange> range) const {
  // Without this, an object stored with Content-Encoding would come unpacked.
  HttpRequest request{.url = object_url(path) + "?alt=media", .headers = {{"Accept-Encoding", "gzip"}}};
  if (range) request.headers.emplace_back("Range", range_header(*range));
  HttpResponse response = send(path, request, {416});
  return {body_in_range(response, range), response.header("x-goog-generation")};
}

std::vector<FolderEntry> GcsStore::list(const std::string& folder) const {
  const std::string prefix = key_prefix_of(folder);
  std::vector<FolderEntry> entries;
  std::string token;
  do {
    HttpFields query{{"prefix", prefix},
                     {"delimiter", "/"},
                     {"fields", "items(name,size,generation),prefixes,nextPageToken"}};
    if (!token.empty()) query.emplace_back("pageToken", token);
    const std::string url = cat("{}/storage/v1/b/{}/o?{}", endpoint_,
                                percent_encode(split_path(folder).authority), encode_query(query));
    const HttpResponse response = send(folder, {.url = url}, {404});
    if (!response.ok()) fail(Fault::kFailed, "cannot list {}: there is no such bucket", folder);
    const Json page = Json::parse(response.body);
    for (const Json& item : page["items"].items())
      add_listed(entries, prefix, item.string("name"), false,
                 listed_info(item["size"].text(), item["generation"].text()));
    for (const Json& item : page["prefixes"].items()) add_listed(entries, prefix, item.string(), true);
    token = page["nextPageToken"].text();
  } while (!token.empty());
  return entries;
}

std::string GcsStore::identity(const std::string& path) const {
  return cat("{}|{}", endpoint_, canonical_path(path));
}

bool GcsStore::put(const std::string& path, std::string_view bytes, const WriteOptions& options) {
  Json object = describe_object(path, options);
  object.set("md5Hash", to_base64(md5(bytes)));
  const std::string boundary = random_uuid();
  const std::string body =
      cat("--{0}\r\nContent-Type: application/json\r\n\r\n{1}\r\n"
          "--{0}\r\nContent-Type: application/octet-stream\r\n\r\n{2}\r\n--{0}--",
          boundary, object.dump(), bytes);
  const HttpRequest request{"POST",
                            upload_url(path, "multipart", options),
                            {{"Content-Type", "multipart/related; boundary=" + boundary}},
                            body};
  return send(path, request, {kPreconditionFailed}).ok();
}

bool GcsStore::copy_in_parts(const std::string& path, const CopySource& source, const WriteOptions& options) {
  const std::string object = describe_object(path, options).dump();
  HttpResponse response = send(
      path, {"POST", upload_url(path, "resumable", options), {{"Content-Type", "application/json"}}, object},
      {kPreconditionFailed});
  if (!response.ok()) return false;
  const std::string session = response.header("location");
  source.for_each_part({kLargestWholeFile, true, true}, [&](std::size_t, ByteRange range) {
    const Buffer buffer = source.read(range);
    const std::string_view bytes = buffer.bytes();
    // The server may keep less than it was sent, and says how much.
    for (std::uint64_t done = range.offset;
         done < range.offset + range.length && response.status != kPreconditionFailed;) {
      const std::string part = cat("bytes {}-{}/{}", done, range.offset + range.length - 1, source.info.size);
      response = send(path,
                      {"PUT",
                       session,
                       {{"Content-Range", part}, {"Content-Type", "application/octet-stream"}},
                       bytes.substr(done - range.offset)},
                      {kResumeIncomplete, kPreconditionFailed});
      if (response.status != kResumeIncomplete) break;
      const auto kept = static_cast<std::uint64_t>(
          parse_integer(split(response.header("range"), '-').back()).value_or(-1) + 1);
      if (kept <= done) fail(Fault::kFailed, "cannot write {}: the upload makes no progress", path);
      done = kept;
    }
  });
  if (response.status == kResumeIncomplete)
    fail(Fault::kFailed, "cannot write {}: the upload did not finish", path);
  return response.ok();
}

void GcsStore::remove(const std::string& path) {
  send(path, {.method = "DELETE", .url = object_url(path)}, {404});
}

}  // namespace serac
