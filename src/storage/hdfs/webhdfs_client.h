#pragma once

#include <atomic>

#include "base/http.h"
#include "storage/hdfs/hadoop_settings.h"

namespace serac {

struct WebHdfsCall {
  std::string method;
  std::string path;  // hdfs://service/folder/file
  std::string operation;
  HttpFields query;
  std::string_view body;  // Goes to the data node that the name node names.
};

// Finds the active name node, logs in, follows it to data nodes, and words failures. Thread-safe.
class WebHdfsClient {
 public:
  explicit WebHdfsClient(const Properties& properties);

  // Retries. The call must do no harm if it is made twice.
  HttpResponse send(const WebHdfsCall& call) const;
  HttpResponse send_once(const WebHdfsCall& call) const;
  Strings addresses_of(const std::string& path) const;

 private:
  HttpResponse ask_name_nodes(const WebHdfsCall& call) const;
  HttpRequest request_to(const std::string& address, const WebHdfsCall& call) const;

  HadoopSettings settings_;
  HttpClient http_;
  std::string user_;
  mutable std::atomic<std::size_t> active_ = 0;
};

}  // namespace serac
