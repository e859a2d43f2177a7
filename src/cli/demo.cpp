#include <filesystem>

#include "base/error.h"
#include "base/hash.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "config/config_file.h"
#include "storage/path.h"
#include "table/sample_table.h"

namespace serac {
namespace {

constexpr std::string_view kConfig = R"(catalogs:
  prod: {type: jdbc, warehouse: ./prod, properties: {uri: "jdbc:sqlite:./prod.db"}}
  dr: {type: jdbc, warehouse: ./dr, properties: {uri: "jdbc:sqlite:./dr.db"}}
replications:
  to-dr: {source: prod, target: dr, include: [sales.*]}
)";
constexpr std::int64_t kRowsPerFile = 1000;

void announce(std::string_view step) { print_to_stderr(cat("\n== {}\n", step)); }

}  // namespace

int demo_command() {
  const std::string folder = std::filesystem::temp_directory_path() / ("serac-demo-" + random_uuid().substr(0, 8));
  Arguments job{.first = "to-dr", .config_file = join_path(folder, "serac.yaml")};
  Storage().create(job.config_file, kConfig);
  const CatalogConfig config = load_config(job.config_file).catalog("prod");
  const std::unique_ptr<Catalog> prod = connect(config);

  print_to_stderr(cat("== Making two sample tables in {}\n", folder));
  SampleTable orders(*prod, {{"sales"}, "orders"}, join_path(config.warehouse.location, "sales/orders"));
  SampleTable customers(*prod, {{"sales"}, "customers"}, join_path(config.warehouse.location, "sales/customers"));
  const std::string first_orders = orders.append(kRowsPerFile);
  orders.append(kRowsPerFile);
  orders.delete_rows(first_orders, {0, 1, 2});
  customers.append(kRowsPerFile);

  const auto run = [&](std::string_view step) {
    announce(cat("{}: serac run to-dr -c {}", step, job.config_file));
    return run_job_command(job) == kExitWell;
  };
  if (!run("The first copy")) return kExitFailed;
  orders.append(kRowsPerFile);
  if (!run("After one more commit to sales.orders")) return kExitFailed;

  announce(cat("Comparing every byte: serac verify to-dr --depth bytes -c {}", job.config_file));
  job.check.depth = Depth::kBytes;
  return verify_command(job);
}

}  // namespace serac
