#pragma once

#include <functional>

#include "config/config.h"
#include "config/yaml.h"

namespace serac {

// Resolves the names, and the inline objects, by which a job refers to the rest of the config.
struct References {
  std::function<CatalogConfig(const Yaml&)> catalog;
  std::function<std::vector<Scope>(const Yaml&)> scopes;
  std::function<std::vector<Mapping>(const Yaml&)> mappings;
};

// Reads the jobs of every kind into `config`.
void read_jobs(const Yaml& root, const References& references, Config& config);

}  // namespace serac
