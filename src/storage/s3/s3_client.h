#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/aws/credentials.h"
#include "base/http.h"
#include "base/retry.h"

namespace serac {

struct S3Request {
  std::string method;
  std::string path;  // s3://bucket/key
  HttpFields query;
  HttpFields headers;
  std::string_view body;
  std::vector<int> expected_failures;  // Statuses that are returned rather than thrown.
};

// Addresses, signs and retries S3 requests, and words their failures.
class S3Client {
 public:
  explicit S3Client(const Properties& properties);

  HttpResponse send(const S3Request& request) const;

  // Empty for AWS itself.
  const std::string& endpoint() const { return endpoint_; }

 private:
  std::string url_of(const S3Request& request) const;
  [[noreturn]] void fail_for(const S3Request& request, const HttpResponse& response) const;

  HttpClient http_;
  RetryPolicy retry_;
  std::unique_ptr<AwsCredentials> credentials_;
  std::string region_;
  std::string endpoint_;
  bool path_style_;
};

}  // namespace serac
