#include "storage/s3/s3_client.h"

#include <algorithm>

#include "base/text.h"
#include "base/xml.h"
#include "storage/path.h"

namespace serac {
namespace {

std::string find_endpoint(const Properties& properties) {
  return as_endpoint(find_property(properties, {"s3.endpoint"})
                         .or_else([] { return environment_variable("AWS_ENDPOINT_URL_S3"); })
                         .or_else([] { return environment_variable("AWS_ENDPOINT_URL"); })
                         .value_or(""));
}

// A copy or a completed upload can fail after its 200 has been sent.
bool is_late_error(const S3Request& request, const HttpResponse& response) {
  return request.method != "GET" && response.body.contains("<Error>");
}

std::string_view verb_of(const S3Request& request) {
  if (request.method == "GET" && !request.query.empty()) return "list";
  if (request.method == "GET" || request.method == "HEAD") return "read";
  return request.method == "DELETE" ? "delete" : "write";
}

}  // namespace

S3Client::S3Client(const Properties& properties)
    : http_(properties),
      retry_{.retries = static_cast<int>(count_property(properties, "s3.retry.num-retries", 7))},
      credentials_(find_aws_credentials(properties, "s3")),
      region_(find_aws_region(properties, "s3").value_or("us-east-1")),
      endpoint_(find_endpoint(properties)),
      path_style_(boolean_property(properties, "s3.path-style-access", !endpoint_.empty())) {}

std::string S3Client::url_of(const S3Request& request) const {
  const PathParts parts = split_path(request.path);
  const bool plain_name = std::ranges::all_of(parts.authority, [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '-' || letter == '.' || letter == '_';
  });
  if (parts.authority.empty() || !plain_name) fail(Fault::kRefused, "{} names no valid bucket", request.path);

  std::string url = endpoint_.empty() ? aws_endpoint("s3", region_) : endpoint_;
  // A dot in a bucket's name would not match the wildcard certificate.
  if (path_style_ || parts.authority.contains('.')) {
    url += cat("/{}", parts.authority);
  } else {
    url.insert(url.find("://") + 3, cat("{}.", parts.authority));
  }
  url += "/" + percent_encode(parts.key(), "/");
  return request.query.empty() ? url : url + "?" + encode_query(request.query);
}

void S3Client::fail_for(const S3Request& request, const HttpResponse& response) const {
  const Xml error = Xml::parse(response.body);
  const std::string& code = error["Code"].text;
  Fault fault = response.ok() ? Fault::kTransient : response.fault();
  if (code == "RequestTimeout" || code == "ConditionalRequestConflict" || code == "OperationAborted" ||
      code == "BadDigest" || code == "XAmzContentChecksumMismatch" || code == "IncompleteBody") {
    fault = Fault::kTransient;
  }
  if (code == "ExpiredToken" || code == "InvalidToken") fault = Fault::kDenied;
  if (code == "NoSuchBucket" || code == "NoSuchUpload") fault = Fault::kFailed;
  if (fault == Fault::kNotFound) fail(fault, "{} does not exist", request.path);

  std::string reason =
      code.empty() ? cat("HTTP {}", response.status) : cat("{}: {}", code, error["Message"].text);
  const std::string region =
      error["Region"].text.empty() ? response.header("x-amz-bucket-region") : error["Region"].text;
  if (!region.empty() && region != region_ && response.status != 403 && fault != Fault::kTransient) {
    reason += cat(" (the bucket is in region {}, not {}; set s3.region)", region, region_);
  }
  fail(fault, "cannot {} {}: {}", verb_of(request), request.path, reason);
}

HttpResponse S3Client::send(const S3Request& request) const {
  HttpRequest http{
      .method = request.method, .url = url_of(request), .headers = request.headers, .body = request.body};
  // The body's CRC is signed instead, at a fraction of SHA-256's cost.
  http.headers.emplace_back("x-amz-content-sha256", "UNSIGNED-PAYLOAD");
  if (request.method == "PUT" || request.method == "POST") {
    http.headers.emplace_back("content-type", "application/octet-stream");
  }
  return retry_.run([&] {
    http.sigv4 = AwsSigning{credentials_->keys(), region_, "s3"};
    HttpResponse response = http_.send(http);
    const bool expected = std::ranges::contains(request.expected_failures, response.status);
    if (!expected && (!response.ok() || is_late_error(request, response))) fail_for(request, response);
    return response;
  });
}

}  // namespace serac
