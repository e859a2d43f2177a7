#include "transfer/shard.h"

#include <algorithm>
#include <array>
#include <numeric>
#include <queue>

#include "base/clock.h"
#include "base/error.h"
#include "base/text.h"
#include "storage/gcs/gcs_store.h"
#include "storage/path.h"
#include "storage/s3/object_lock.h"

namespace serac {
namespace {

constexpr std::int64_t kVersion = 2;

constexpr std::array kLastingFaults{Fault::kNotFound, Fault::kDamaged, Fault::kRefused};

// A list of what may travel, so that a new kind of secret cannot slip through.
bool is_public(const Properties& properties, std::string_view key) {
  constexpr std::array kPrefixes{"s3.endpoint",
                                 "s3.region",
                                 "s3.path-style-access",
                                 "s3.checksum-enabled",
                                 "s3.conditional-writes",
                                 "s3.retry.",
                                 "s3.server-side-copy",
                                 "s3.sse.type",
                                 "s3.sse-kms-key-id",
                                 "s3.server-side-encryption",
                                 "s3.acl",
                                 "s3.write.",
                                 "s3.anonymous",
                                 "s3.requester-pays",
                                 "s3.proxy-uri",
                                 "http-client.proxy-endpoint",
                                 "glue.region",
                                 "gcs.user-project",
                                 "gcs.kms-key-name",
                                 "client.region",
                                 "client.assume-role.arn",
                                 "client.assume-role.region",
                                 "aws.region",
                                 "gcs.service.host",
                                 "gcs.no-auth",
                                 "gcs.use-machine-account",
                                 "adls.endpoint",
                                 "adls.authority-host",
                                 "hdfs.authentication",
                                 "hdfs.http-addresses",
                                 "hdfs.user",
                                 "http-client.connection-timeout-ms",
                                 "http-client.socket-timeout-ms",
                                 "s3.role-arn",
                                 kObjectLockProperty};
  // Except with a customer's own key, it only names one.
  if (key == "s3.sse.key")
    return find_property(properties, {"s3.sse.type"}).transform(to_lower).value_or("custom") != "custom";
  const bool has_login = properties.find(key)->second.find_first_of("@?") != std::string::npos;
  return !has_login &&
         std::ranges::any_of(kPrefixes, [&](std::string_view prefix) { return key.starts_with(prefix); });
}

Json describe_storage(const Storage& storage) {
  Json mounts = Json::array();
  for (const auto& [prefix, properties] : storage.mounts()) {
    Properties shown;
    for (const auto& [key, value] : properties) {
      if (is_public(properties, key)) shown.emplace(key, value);
    }
    if (properties.contains("gcs.encryption-key")) shown[kGcsNeedsKey] = "true";
    mounts.push_back(Json::object({{"prefix", prefix}, {"properties", shown}}));
  }
  return mounts;
}

Storage open_storage(const Json& mounts, const std::string& variable) {
  const Json own = Json::parse_or_null(environment_variable(variable).value_or("{}"));
  if (!own.is_object()) fail(Fault::kUsage, "{} must be a JSON object of storage properties", variable);
  Storage storage(own.properties());
  for (const Json& mount : mounts.items()) {
    Properties properties = overlay(mount["properties"].properties(), own.properties());
    if (mount.string("prefix").empty())
      storage = Storage(std::move(properties));
    else
      storage.mount(mount.string("prefix"), std::move(properties));
  }
  return storage;
}

}  // namespace

std::vector<std::vector<std::size_t>> divide_evenly(const std::vector<ShardTask>& tasks,
                                                    std::size_t max_groups) {
  std::vector<std::size_t> largest_first(tasks.size());
  std::ranges::iota(largest_first, 0);
  std::ranges::stable_sort(largest_first, std::greater{},
                           [&](std::size_t index) { return tasks[index].size; });
  std::vector<std::vector<std::size_t>> groups(std::min(max_groups, tasks.size()));
  using Load = std::pair<std::uint64_t, std::size_t>;
  std::priority_queue<Load, std::vector<Load>, std::greater<>> lightest;
  for (std::size_t group = 0; group < groups.size(); ++group) lightest.emplace(0, group);
  for (const std::size_t index : largest_first) {
    const auto [bytes, group] = lightest.top();
    lightest.pop();
    groups[group].push_back(index);
    lightest.emplace(bytes + tasks[index].size + 1, group);
  }
  return groups;
}

Json shard_without_tasks(const Storage& source, const Storage& target, const Strings& roots,
                         std::uint64_t bytes_per_second) {
  return Json::object({{"version", kVersion},
                       {"source", describe_storage(source)},
                       {"target", describe_storage(target)},
                       {"roots", roots},
                       {"bytes-per-second", bytes_per_second}});
}

void add_to_shard(Json& shard, const ShardTask& task) {
  Json json = task.details;
  json.set("kind", task.kind);
  json.set("size", task.size);
  shard.edit("tasks").push_back(std::move(json));
}

Json witness_of(const Storage& storage, const std::string& path) {
  const FileInfo info = storage.stat(path).value_or(FileInfo{});
  // Not every machine that mounts a file system sees its attributes.
  return Json::object(
      {{"path", path}, {"version", info.version}, {"origin", is_local_path(path) ? "" : info.origin}});
}

Json run_shard(const Json& shard, const TaskKinds& kinds) {
  if (shard.integer("version") != kVersion)
    fail(Fault::kUsage, "the shard is of version {}, and this serac reads version {}",
         shard.integer("version"), kVersion);
  const Storage source = open_storage(shard["source"], "SERAC_SOURCE_PROPERTIES");
  Storage target = open_storage(shard["target"], "SERAC_TARGET_PROPERTIES");
  const Strings roots = shard["roots"].strings();
  Storage below_roots = target.confined_to(roots);
  const std::vector<Json>& tasks = shard["tasks"].items();
  for (const Json& task : tasks) {
    if (!kinds.contains(task.string("kind")))
      fail(Fault::kUsage, "the shard has a task of the unknown kind '{}'", task.string("kind"));
  }
  TransferResources resources({.jobs = 32,
                               .bytes_per_second = static_cast<std::uint64_t>(
                                   shard.optional_integer("bytes-per-second").value_or(0))});
  Json result = Json::object({{"shard", shard["shard"]}});
  std::vector<Json> results(tasks.size());
  try {
    Copier copier(source, target, roots, resources, [](std::uint64_t) {});
    resources.pool().for_each(tasks.size(), [&](std::size_t index) {
      const std::int64_t start_ms = now_ms();
      const Json& task = tasks[index];
      if (const Json& seen = task["witness"];
          !seen.is_null() && seen != witness_of(target, seen.string("path")))
        fail(Fault::kRefused, "{} is not the file that serac sees; both must reach the same storage",
             seen.string("path"));
      results[index] = kinds.at(task.string("kind"))(task, {source, target, below_roots, copier, resources});
      results[index].set("start-ms", start_ms);
      results[index].set("duration-ms", now_ms() - start_ms);
    });
    copier.flush();
    result.set("tasks", Json::array(std::move(results)));
  } catch (const Error& error) {
    if (!std::ranges::contains(kLastingFaults, error.fault())) throw;
    result.set("fault", ErrorKind(error.fault()).code());
    result.set("code", error.kind().code());
    result.set("error", error.what());
  }
  return result;
}

const std::vector<Json>& task_results_in(const Json& result) {
  if (!result["fault"].text().empty())
    throw Error(ErrorKind::from_code(result["code"].text()), result.string("error"))
        .within("on a Spark worker");
  return result["tasks"].items();
}

}  // namespace serac
