#include "extract/table_files.h"

#include <algorithm>
#include <ranges>

#include "rewrite/tasks.h"
#include "storage/path.h"
#include "transfer/copier.h"

namespace serac::extract {
namespace {

// Each holds a footer and its file's bits while it waits for the rewriter.
constexpr std::size_t kFilesAtOnce = 16;

// A file's stamp is its source's key, the answer, the recipe, its place among the parts, and their count, or
// 0 for a copy.
std::string stamp_of(const TableFiles::Unit& unit, const std::string& recipe, std::size_t part,
                     std::size_t parts) {
  return format("{}+{}+{}+{:04}+{}", unit.source.key, unit.answer, recipe, part, parts);
}

// Whether the file has no column but these, and reads right without the source's defaults and name mapping.
bool holds_only(const std::vector<FileColumn>& stored, const std::vector<rewrite::Column>& columns,
                bool are_fields) {
  std::size_t found = 0;
  for (const rewrite::Column& column : columns) {
    const auto twin = std::ranges::find(stored, std::optional(static_cast<int>(column.id)), &FileColumn::id);
    if (twin == stored.end()) {
      if (column.fill) return false;
      continue;
    }
    ++found;
    if ((are_fields && twin->name != column.name) || !twin->flaw.empty() || twin->is_in_nanoseconds ||
        !holds_only(twin->children, column.children, column.kind == "struct"))
      return false;
  }
  return found == stored.size();
}

}  // namespace

TableFiles::TableFiles(const SourceTable& source, const Projection& projection, Draft& draft,
                       std::string recipe, const std::vector<FilePointer>& present,
                       TransferResources& resources)
    : source_(source),
      projection_(projection),
      draft_(draft),
      recipe_(std::move(recipe)),
      resources_(resources) {
  std::map<std::string, std::vector<FilePointer>> by_key;
  for (const FilePointer& file : present) by_key[split(file->stamp, '+').front()].push_back(file);
  for (SourceFile& file : list_source_files(source, projection.filter, resources.pool())) {
    Unit& unit = units_.emplace_back(std::move(file));
    std::tie(unit.spec_id, unit.partition) = draft.place(unit.source.file);
    if (unit.source.is_whole()) unit.answer = unit.source.file.rows == 0 ? kNoRows : kAllRows;
    unit.stored = std::move(by_key[unit.source.key]);
    std::ranges::sort(unit.stored, {}, &DataFile::stamp);
  }
}

std::string TableFiles::answers_path() const {
  return join_path(draft_.metadata.string("location"), "metadata/serac-extract-rows");
}

void TableFiles::recall_answers(const Storage& storage) {
  if (storage.stat(answers_path())) recalled_ = storage.read(answers_path());
  std::map<std::string, std::string> answers;
  for (const std::string& line : split(recalled_, '\n')) {
    if (const Strings words = split(line, ' '); words.size() == 2) answers[words[0]] = words[1];
  }
  for (Unit& unit : units_) {
    if (unit.answer.empty()) unit.answer = answers[unit.source.question()];
  }
}

void TableFiles::keep_answers(Storage& storage) const {
  std::string text;
  for (const Unit& unit : units_) {
    if (!unit.source.is_whole()) text += format("{} {}\n", unit.source.question(), unit.answer);
  }
  if (text != recalled_) storage.replace(answers_path(), text);
}

bool TableFiles::is_copy(const Unit& unit) {
  return unit.stored.size() == 1 && unit.stored.front()->stamp.ends_with("+0");
}

bool TableFiles::is_current(const Unit& unit) const {
  const std::size_t parts = is_copy(unit) ? 0 : unit.stored.size();
  for (std::size_t part = 0; const FilePointer& file : unit.stored) {
    if (file->stamp != stamp_of(unit, recipe_, part++, parts) || file->spec_id != unit.spec_id) return false;
  }
  return unit.stored.empty() == (unit.answer == kNoRows);
}

bool TableFiles::can_copy(const Unit& unit, const Footer& footer) const {
  const auto is_schema = [](const std::string& key) {
    return key == "iceberg.schema" || key == "ARROW:schema";
  };
  const auto is_stored = [&](const PartitionField& field) {
    return std::ranges::contains(footer.columns, std::optional(static_cast<int>(field.source_id)),
                                 &FileColumn::id);
  };
  return unit.answer == kAllRows && projection_.masks.empty() && footer.format == FileFormat::kParquet &&
         std::ranges::all_of(footer.note_keys, is_schema) &&
         holds_only(footer.columns, projection_.columns, true) &&
         std::ranges::all_of(source_.spec(unit.source.file.spec_id).fields, is_stored);
}

void TableFiles::choose_rows(bool all, const Visit& visit) {
  std::vector<Unit*> pending;
  std::vector<const SourceFile*> files;
  for (Unit& unit : units_) {
    if (all || !is_current(unit)) files.push_back(&pending.emplace_back(&unit)->source);
  }
  const RowChooser chooser(source_, files, resources_.pool());
  const auto choose = [&](std::size_t index) {
    Unit& unit = *pending[index];
    const Footer footer = source_.read_footer(unit.source.file);
    Choice choice = chooser.choose(unit.source, footer);
    unit.answer = choice.answer;
    rewrite::Input input = source_.input_of(unit.source.file, footer, projection_.columns);
    input.chosen = std::move(choice.bits);
    visit(unit, footer, input);
  };
  resources_.pool().for_each(pending.size(), choose, kFilesAtOnce);
}

void TableFiles::assess(TableReport& report) const {
  report.files_copied = 0;
  report.bytes_copied = 0;
  for (const Unit& unit : units_) {
    if (is_current(unit)) continue;
    ++report.files_copied;
    report.bytes_copied += unit.source.file.size;
  }
}

void TableFiles::write(Storage& storage, std::int64_t base_ms, Observer& observer, TableReport& report) {
  assess(report);
  observer.planned(report.table, std::exchange(report.files_copied, 0),
                   std::exchange(report.bytes_copied, 0));
  const std::string& location = draft_.metadata.string("location");
  // A second try takes up the files of the first only if they were made for these very columns.
  const std::string columns = fingerprint(projection_.schema.dump() + projection_.masks);
  Copier copier(source_.storage, storage, {location}, resources_, [](std::uint64_t) {});
  FileWork work(source_.storage, storage, resources_, {location});
  std::mutex counting;
  const auto take = [&](Unit& unit, rewrite::Rewritten made, bool is_copied, Timing timing) {
    unit.stored.clear();
    for (DataFile& file : made.files) {
      file.stamp = stamp_of(unit, recipe_, unit.stored.size(), is_copied ? 0 : made.files.size());
      file.spec_id = unit.spec_id;
      file.partition = unit.partition;
      const DataFile& stored = *unit.stored.emplace_back(std::make_shared<const DataFile>(std::move(file)));
      if (!made.is_new) continue;
      observer.transferred(report.table, {unit.source.file.path, stored.path, stored.size, timing.start_ms,
                                          timing.duration_ms});
      const std::scoped_lock lock(counting);
      ++report.files_copied;
      report.bytes_copied += stored.size;
    }
    observer.advanced(report.table, 1, unit.source.file.size);
  };
  choose_rows(false, [&](Unit& unit, const Footer& footer, const rewrite::Input& input) {
    const DataFile& original = unit.source.file;
    const std::string stem = format("{}/data/{}-{}", location, unit.source.key,
                                    dated_uuid(base_ms, unit.answer + recipe_ + columns));
    if (is_current(unit)) return observer.advanced(report.table, 1, original.size);
    if (unit.answer == kNoRows) return take(unit, {}, false, {});
    if (!can_copy(unit, footer)) {
      return rewrite::rewrite_file(work, input, {storage, stem}, [&](rewrite::Rewritten made, Timing timing) {
        take(unit, std::move(made), false, timing);
      });
    }
    const DataFile copy = rewrite::describe_copy(stem + ".parquet", original.size, footer);
    work.copy(copier, {original.path, copy.path, original.size},
              [&take, &unit, copy](const CopyResult& result, Timing timing) {
                take(unit, {{copy}, result.copied}, true, timing);
              });
  });
  work.finish();
  copier.flush();
}

SnapshotEdit TableFiles::difference(const std::vector<FilePointer>& present) const {
  SnapshotEdit edit{.removed = {std::from_range, present}, .lists_removed = false};
  for (const Unit& unit : units_) {
    for (const FilePointer& file : unit.stored) {
      if (edit.removed.erase(file) == 0) edit.added.push_back(file);
    }
  }
  return edit;
}

}  // namespace serac::extract
