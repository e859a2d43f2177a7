#include "recover/folder_history.h"

#include <algorithm>
#include <mutex>
#include <ranges>
#include <set>

#include "iceberg/metadata.h"
#include "replicate/record.h"
#include "table/clean_up.h"

namespace serac {
namespace {

// A failed commit leaves an entry too, so the one that tells when a state ended need not be the next.
constexpr std::ptrdiff_t kEntriesAfterFocus = 4;

std::vector<HistoryName> names_around(const std::vector<HistoryName>& names,
                                      std::optional<std::int64_t> focus_ms) {
  if (!focus_ms || !std::ranges::is_sorted(names, {}, &HistoryName::state_ms)) return names;
  const auto later = std::ranges::upper_bound(names, *focus_ms, {}, &HistoryName::state_ms);
  const auto first = later == names.begin() ? later
                                            : std::ranges::lower_bound(names, std::prev(later)->state_ms, {},
                                                                       &HistoryName::state_ms);
  return {first, std::ranges::next(later, kEntriesAfterFocus, names.end())};
}

// With what its entry says of a rename or a restore taken into account.
void add_period(std::vector<Period>& periods, Period period) {
  const HistoryEntry& entry = *period.entry;
  // A table that was restored is in an old state, and has not been all along.
  period.from_ms = std::max(period.from_ms, entry.restored_ms);
  if (period.from_ms < entry.named_ms) {
    periods.push_back(period);
    periods.back().kind = Period::Kind::kOtherName;
    periods.back().until_ms = std::min(period.until_ms, entry.named_ms);
    period.from_ms = entry.named_ms;
  }
  if (period.from_ms < period.until_ms) periods.push_back(period);
}

}  // namespace

CatalogEntry Period::read_state() const {
  CatalogEntry state = folder->state_of(*entry);
  if (span) state.metadata = rewind_to(std::move(state.metadata), *span);
  return state;
}

std::string Period::caveat() const {
  if (kind == Kind::kState) return "";
  if (kind == Kind::kOtherName)
    return format("the table had another name until about {}", format_exact_time(entry->named_ms));
  if (kind == Kind::kLastSeen)
    return format(
        "this is the last state that was replicated. The source no longer tells whether it changed after {}",
        format_exact_time(entry->seen_ms));
  return format(
      "its rows and schema are those of that time, and its properties, branches and tags those of {}",
      format_exact_time(entry->name.state_ms));
}

FolderHistory::FolderHistory(Storage storage, std::string location, ThreadPool& pool,
                             std::optional<std::int64_t> focus_ms)
    : storage_(std::move(storage)),
      location_(std::move(location)),
      pool_(pool),
      is_focused_(focus_ms.has_value()),
      names_(list_history(storage_, location_, pool)) {
  const std::int64_t cutoff_ms = names_.empty() ? 0 : read_cleaned_up_ms(storage_, location_);
  const std::vector<HistoryName> near = names_around(names_, focus_ms);
  std::vector<HistoryName> chosen = near;
  std::erase_if(
      chosen, [&](const HistoryName& name) { return name.written_ms <= cutoff_ms && name != names_.back(); });
  read_entries(chosen);
  // The state that was current at the cutoff, which entries of failed commits may follow.
  std::set<HistoryName> earlier;
  for (const HistoryEntry& entry : entries_) {
    const std::optional<HistoryName> previous = HistoryName::parse(entry.previous);
    if (previous && entry.name.written_ms > cutoff_ms && previous->written_ms <= cutoff_ms &&
        std::ranges::binary_search(near, *previous))
      earlier.insert(*previous);
  }
  read_entries({earlier.begin(), earlier.end()});
  chosen.append_range(earlier);
  drop_unusable_entries(chosen);
  for (const HistoryEntry& entry : entries_) {
    if (entry.previous_until_ms) ends_ms_.emplace(entry.previous, *entry.previous_until_ms);
  }
}

void FolderHistory::read_entries(const std::vector<HistoryName>& chosen) {
  std::mutex mutex;
  pool_.for_each(
      chosen.size(),
      [&](std::size_t index) {
        HistoryEntry entry;
        const std::optional<Error> failure =
            loss_of([&] { entry = HistoryEntry::read(storage_, location_, chosen[index]); });
        entry.metadata = entry.patch = Json();
        const std::scoped_lock lock(mutex);
        bytes_read_ += entry.size;
        failure ? void(warnings_.emplace_back(failure->what())) : entries_.push_back(std::move(entry));
      },
      ThreadPool::kUsualWidth / 2);
  std::ranges::sort(entries_, {}, &HistoryEntry::name);
}

// A patch is of no use without the entries before it.
void FolderHistory::drop_unusable_entries(const std::vector<HistoryName>& chosen) {
  std::set<std::string> usable(std::from_range, names_ | std::views::transform(&HistoryName::to_string));
  for (const HistoryName& name : chosen) usable.erase(name.to_string());
  for (const HistoryEntry& entry : entries_) {
    if (entry.name.is_full() || usable.contains(entry.previous)) usable.insert(entry.name.to_string());
  }
  const std::size_t lost = std::erase_if(
      entries_, [&](const HistoryEntry& entry) { return !usable.contains(entry.name.to_string()); });
  if (lost > 0)
    warnings_.push_back(format("an entry of {} is lost, and with it {}", history_folder(location_),
                               count_of(lost, "later state")));
}

void FolderHistory::add_current(const Catalog& catalog, const TableId& id, const CatalogEntry& replica) {
  const std::optional<ReplicaRecord> record = ReplicaRecord::read(replica.metadata);
  if (!record || record->source_digest.empty() || record->digest != state_digest(replica.metadata)) return;
  current_ = HistoryEntry::of_loaded(catalog, id, replica);
  current_entry_ = record->history.entry;
  const auto is_it = [&](const HistoryEntry& entry) {
    return entry.name.to_string() == record->history.entry;
  };
  const std::optional<HistoryName> name = HistoryName::parse(record->history.entry);
  const bool is_out_of_focus = is_focused_ && name && std::ranges::contains(names_, *name);
  for (const HistoryEntry& entry : entries_)
    current_->restored_ms =
        std::max(current_->restored_ms, entry.uuid == current_->uuid ? entry.restored_ms : 0);
  current_->name.written_ms = name ? name->written_ms : kForever;
  if (std::ranges::any_of(entries_, is_it) || is_out_of_focus) return;
  entries_.push_back(*current_);
  entries_.back().name.written_ms = kForever;
}

const HistoryEntry* FolderHistory::next_after(const HistoryEntry& entry) const {
  const auto next = std::ranges::find(entries_.begin() + (&entry - entries_.data()) + 1, entries_.end(),
                                      entry.uuid, &HistoryEntry::uuid);
  return next == entries_.end() ? nullptr : &*next;
}

bool FolderHistory::is_open_ended(const HistoryEntry& entry) const {
  if (ends_ms_.contains(entry.name.to_string())) return false;
  if (const HistoryEntry* next = next_after(entry))
    return next->table != entry.table || next->restored_ms > entry.restored_ms;
  return &entry != &entries_.back() || names_.empty() || entry.name >= names_.back();
}

std::vector<Period> FolderHistory::periods(const std::function<bool(const HistoryEntry&)>& wanted) const {
  std::vector<Period> found;
  const auto add_spans = [&](const HistoryEntry& entry, const std::vector<SnapshotSpan>& spans) {
    for (const SnapshotSpan& span : spans)
      add_period(found, {Period::Kind::kSnapshot, span.from_ms, span.until_ms, this, &entry, span});
  };
  std::vector<const HistoryEntry*> chosen;
  for (const HistoryEntry& entry : entries_ | std::views::filter(wanted)) {
    const auto end = ends_ms_.find(entry.name.to_string());
    const std::int64_t from_ms = entry.name.state_ms;
    add_period(found,
               {Period::Kind::kState, from_ms,
                end != ends_ms_.end() ? end->second : std::max(entry.seen_ms, from_ms) + 1, this, &entry});
    add_spans(entry, entry.earlier);
    if (chosen.empty() || is_open_ended(entry)) chosen.push_back(&entry);
  }
  // A state reaches back as far as its snapshots do, also past the grace period. Where an entry tells of that
  // time it knows better, since it has seen which snapshots were only steps of a transaction.
  const auto reach_back = [&](const HistoryEntry& entry, const Json& metadata) {
    const HistoryEntry& first = *std::ranges::find(entries_, entry.uuid, &HistoryEntry::uuid);
    const bool is_stored = first.name.written_ms != kForever;
    const std::int64_t end_ms = !is_stored              ? kForever
                                : first.earlier.empty() ? first.name.state_ms
                                                        : first.earlier.front().from_ms;
    std::vector<SnapshotSpan> spans = earlier_spans(metadata, false);
    std::erase_if(spans, [&](const SnapshotSpan& span) { return span.from_ms >= end_ms; });
    add_spans(entry, spans);
  };
  if (current_ && wanted(*current_) && std::ranges::contains(entries_, current_->uuid, &HistoryEntry::uuid))
    reach_back(*current_, current_->metadata);
  for (const HistoryEntry* entry : is_focused_ ? std::vector<const HistoryEntry*>{} : chosen) {
    const bool is_current =
        current_ && current_->uuid == entry->uuid && current_->name.state_ms == entry->name.state_ms;
    if (!is_current)
      best_effort("read a replica's history", [&] { reach_back(*entry, state_of(*entry).metadata); });
  }
  return found;
}

CatalogEntry FolderHistory::state_of(const HistoryEntry& entry) const {
  if (!entry.metadata.is_null()) return {location_, entry.metadata};
  // The present state needs no entry, whatever has become of them.
  if (current_ && current_entry_ == entry.name.to_string())
    return {entry.name.path_in(location_), current_->metadata};
  return {entry.name.path_in(location_), read_metadata_as_of(storage_, location_, names_, entry.name, pool_)};
}

Json FolderHistory::last_state_of(const std::string& uuid) const {
  Json metadata =
      names_.empty() ? Json() : read_metadata_as_of(storage_, location_, names_, names_.back(), pool_);
  return uuid_of(metadata) == uuid ? metadata : Json();
}

std::vector<Period> without_overlaps(std::vector<Period> periods) {
  std::ranges::stable_sort(periods, {}, &Period::kind);
  std::map<std::int64_t, Period> by_end;
  for (Period& period : periods) {
    for (auto next = by_end.upper_bound(period.from_ms); period.from_ms < period.until_ms; ++next) {
      Period part = period;
      if (next != by_end.end()) part.until_ms = std::min(part.until_ms, next->second.from_ms);
      if (part.from_ms < part.until_ms) by_end.emplace(part.until_ms, part);
      if (next == by_end.end()) break;
      period.from_ms = next->first;
    }
  }
  return by_end | std::views::values | std::ranges::to<std::vector>();
}

void refuse_time(const std::vector<Period>& periods, std::int64_t time_ms) {
  const std::string time = format_exact_time(time_ms);
  if (periods.empty())
    fail(Cause::kNotRestorable, "the replica has no state of {}, nor of any other time", time);
  const auto later = std::ranges::upper_bound(periods, time_ms, {}, &Period::from_ms);
  if (later == periods.begin())
    fail(Cause::kNotRestorable, "the replica has no state of {}; its history begins at {}", time,
         format_exact_time(later->from_ms));
  const std::string before = format_exact_time(std::prev(later)->until_ms - 1);
  if (later == periods.end())
    fail(Cause::kNotRestorable, "the replica has no state of {}; the nearest time that it has is {}", time,
         before);
  fail(Cause::kNotRestorable, "the replica has no state of {}; the nearest times that it has are {} and {}",
       time, before, format_exact_time(later->from_ms));
}

}  // namespace serac
