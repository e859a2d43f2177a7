#include <sys/types.h>

#include "base/retry.h"
#include "base/thread_pool.h"
#include "simulation/world.h"
#include "transfer/copier.h"

namespace serac {

// The linker takes these definitions, and so leaves out the files of serac that have the real ones.

using simulation::World;

void RetryPolicy::wait_before_retry(int failures) const {
  World::current().skip_ms(static_cast<std::int64_t>(first_wait_seconds * failures * 1000));
}

// One thread makes a seed repeat.
class ThreadPool::State {};
ThreadPool::ThreadPool(std::size_t /*threads*/) {}
ThreadPool::~ThreadPool() = default;

// NOLINTBEGIN(readability-convert-member-functions-to-static)
void ThreadPool::for_each(std::size_t count, const std::function<void(std::size_t)>& body,
                          std::size_t /*width*/) {
  for (std::size_t index = 0; index < count; ++index) body(index);
}

HiveTables::HiveTables(const Properties& /*properties*/) : metastore_({{"uri", "thrift://127.0.0.1:1"}}) {}

std::optional<HiveTable> HiveTables::table(const TableId& /*id*/) const {
  std::optional<HiveTable> found;
  World::current().read("sim://a", [&] { found = World::current().hive_table; });
  return found;
}

Strings HiveTables::names(const std::string& /*database*/) const {
  return {table({}).value_or(HiveTable{}).id.name};
}

std::vector<HiveFolder> HiveTables::folders(const HiveTable& /*table*/) const {
  std::vector<HiveFolder> found;
  World::current().read("sim://a", [&] { found = World::current().hive_partitions; });
  return found;
}

std::size_t HiveTables::count_folders(const HiveTable& table) const { return folders(table).size(); }

CommittedWrites HiveTables::committed_writes(const TableId& /*id*/) const { return {}; }
Strings HiveTables::constraints_and_indexes(const TableId& /*id*/) const { return {}; }
Strings HiveTables::functions(const std::string& /*database*/) const { return {}; }
// NOLINTEND(readability-convert-member-functions-to-static)

// The linker's --wrap leads calls here; see CMakeLists.txt.
double real_steady_seconds() asm("__real__ZN5serac14steady_secondsEv");
void real_flush(Copier* copier) asm("__real__ZN5serac6Copier5flushEv");
std::int64_t simulated_now_ms() asm("__wrap__ZN5serac6now_msEv");
double simulated_steady_seconds() asm("__wrap__ZN5serac14steady_secondsEv");
ssize_t simulated_getrandom(char* buffer, std::size_t count, unsigned flags) asm("__wrap_getrandom");
void perhaps_flush(Copier* copier) asm("__wrap__ZN5serac6Copier5flushEv");

std::int64_t simulated_now_ms() { return World::current().tick_ms(); }

double simulated_steady_seconds() {
  return real_steady_seconds() + (static_cast<double>(World::current().skipped_ms()) / 1000);
}

ssize_t simulated_getrandom(char* buffer, std::size_t count, unsigned /*flags*/) {
  return static_cast<ssize_t>(World::current().random_bytes(count).copy(buffer, count));
}

// The planted bug: a commit that does not wait to hear that its last files are durable.
void perhaps_flush(Copier* copier) {
  if (!World::current().plan.plants_bug) real_flush(copier);
}

}  // namespace serac
