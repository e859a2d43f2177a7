#include "rewrite/tasks.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "rewrite/input_encoding.h"

namespace serac::rewrite {
namespace {

Output output_to(const Parts& parts) {
  return {parts.storage, [parts](std::size_t part, bool is_last) {
            std::string path = format("{}-{}{}.parquet", parts.stem, part, is_last ? "-last" : "");
            parts.before_use(path);
            return path;
          }};
}

void replace_keys(std::vector<Column>& columns,
                  const std::function<std::string(const std::string&)>& replace) {
  for (Column& column : columns) {
    if (!column.hash_key.empty()) column.hash_key = replace(column.hash_key);
    replace_keys(column.children, replace);
  }
}

std::string name_of_key(const std::string& key) { return fingerprint("mask key " + key, 16); }

std::string key_named(const std::string& name) {
  const Json keys = Json::parse_or_null(environment_variable("SERAC_MASK_KEYS").value_or("[]"));
  if (!keys.is_array()) fail(Fault::kRefused, "SERAC_MASK_KEYS must be a JSON array of keys");
  for (const Json& key : keys.items()) {
    if (name_of_key(key.text()) == name) return key.text();
  }
  fail(Fault::kRefused, "the job's mask-key is not in SERAC_MASK_KEYS, and serac sends no secret");
}

ShardTask task_for(std::string kind, Input input) {
  replace_keys(input.columns, name_of_key);
  return {std::move(kind), input.size, Json::object({{"input", encode_input(input)}})};
}

Input input_of(const Json& task, const Worksite& site) {
  Input input = decode_input(task.string("input"), site.source);
  replace_keys(input.columns, key_named);
  return input;
}

// serac reads the rest from the footers, which shows that it sees the same files.
Json do_rewrite(const Json& task, const Worksite& site) {
  const Input input = input_of(task, site);
  site.resources.throttle(input.size);
  const Rewritten made = rewrite_file(input, output_to({site.below_roots, task.string("stem")}));
  Json nans = Json::array();
  for (const DataFile& file : made.files) {
    Json counts = Json::array();
    for (const ColumnMetrics& column : file.metrics) {
      if (column.nans) counts.push_back(Json::array({column.id, *column.nans}));
    }
    // As text, since the parser allows only so many values in a result.
    nans.push_back(counts.dump());
  }
  return Json::object({{"new", made.is_new}, {"nans", std::move(nans)}});
}

std::vector<NanCounts> nans_in(const Json& result) {
  std::vector<NanCounts> parts;
  for (const std::string& text : result["nans"].strings()) {
    const Json counts = Json::parse(text);
    NanCounts& part = parts.emplace_back();
    for (const Json& pair : counts.items()) part[pair.items().at(0).integer()] = pair.items().at(1).integer();
  }
  return parts;
}

Json do_compare_rows(const Json& task, const Worksite& site) {
  std::vector<FilePointer> files;
  for (const Json& file : task["files"].items()) {
    files.push_back(std::make_shared<const DataFile>(
        DataFile{.path = file.string("path"), .size = static_cast<std::uint64_t>(file.integer("size"))}));
  }
  return Json::object({{"difference", or_null(compare_rows(input_of(task, site), site.target, files))}});
}

}  // namespace

TaskKinds rewrite_tasks() { return {{"rewrite", do_rewrite}, {"compare-rows", do_compare_rows}}; }

void rewrite_file(FileWork& work, const Input& input, const Parts& parts,
                  const std::function<void(Rewritten, Timing)>& then) {
  if (!work.uses_spark()) {
    const std::int64_t start_ms = now_ms();
    work.resources.throttle(input.size);
    Rewritten made = rewrite_file(input, output_to(parts));
    return then(std::move(made), Timing::since(start_ms));
  }
  ShardTask task = task_for("rewrite", input);
  task.details.set("stem", parts.stem);
  work.send(std::move(task), [parts, then](const Json& result, Timing timing) {
    std::vector<DataFile> files = find_all_written(output_to(parts), nans_in(result));
    // A clean-up may also have taken the files of an earlier try, and then another try succeeds.
    if (files.empty())
      refuse_unseen_file(result["new"].boolean() ? Fault::kRefused : Fault::kNotFound, parts.stem + "-*");
    then({std::move(files), result["new"].boolean()}, timing);
  });
}

void compare_rows(FileWork& work, const Input& input, std::span<const FilePointer> files,
                  const std::function<void(const std::optional<std::string>&)>& then) {
  if (!work.uses_spark()) return then(compare_rows(input, work.target, files));
  ShardTask task = task_for("compare-rows", input);
  for (const FilePointer& file : files)
    task.details.edit("files").push_back(Json::object({{"path", file->path}, {"size", file->size}}));
  work.require_same_file(task, files.front()->path);
  work.send(std::move(task), [then](const Json& result, Timing) {
    then(result.has("difference") ? std::optional(result.string("difference")) : std::nullopt);
  });
}

}  // namespace serac::rewrite
