#pragma once

#include <string>

#include "base/properties.h"
#include "base/text.h"

namespace serac {

// What core-site.xml and hdfs-site.xml in HADOOP_CONF_DIR say, under `properties`. A property may
// have the prefix "hadoop.", as in Spark.
class HadoopSettings {
 public:
  explicit HadoopSettings(const Properties& properties);

  const Properties& properties() const { return properties_; }
  bool uses_kerberos() const;
  // The WebHDFS addresses of a name service or a name node. An empty `authority` is fs.defaultFS.
  Strings web_addresses(std::string_view authority) const;

 private:
  std::string get(std::string_view key) const;

  Properties properties_;
};

}  // namespace serac
