#include "table/target_links.h"

#include "storage/local/link_fence.h"
#include "storage/path.h"

namespace serac {

void refuse_links_out_of_target(const CopySettings& job, const std::string& location) {
  Strings roots{job.target.warehouse.location};
  for (const Mapping& mapping : job.mappings) roots.push_back(mapping.target.location);
  refuse_links_out_of_target(roots, location);
}

void refuse_links_out_of_target(const Strings& roots, const std::string& location) {
  LinkFence(roots).check(location);
  const LinkFence around_table(Strings{location});
  for (const char* folder : {"data", "metadata"}) around_table.check(join_path(location, folder));
}

}  // namespace serac
