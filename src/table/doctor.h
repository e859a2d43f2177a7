#pragma once

#include <string>

#include "base/json.h"
#include "config/config.h"

namespace serac {

// The result of trying one catalog or warehouse.
struct Diagnosis {
  std::string kind;
  std::string name;
  // Empty if all is well; else address, credentials, region, permission or other.
  std::string cause;
  std::string message;

  Json to_json() const;
};

// A source is only read. A target is also written to: a small file, which is removed again.
Diagnosis diagnose_warehouse(const std::string& name, const Warehouse& warehouse, bool is_target);
// Only reads. A target need not exist yet.
Diagnosis diagnose_catalog(const CatalogConfig& config, bool is_target);

}  // namespace serac
