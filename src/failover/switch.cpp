#include "failover/switch.h"

#include <algorithm>

#include "base/deadline.h"
#include "base/stop.h"
#include "failover/hold.h"
#include "iceberg/metadata.h"
#include "table/presence.h"

namespace serac {
namespace {

constexpr double kBriefWaitSeconds = 2;
constexpr int kMaxCatchUps = 3;
constexpr std::size_t kMaxTablesNamed = 3;

std::string name_some(const Strings& reasons) {
  const auto shown = std::span(reasons).first(std::min(reasons.size(), kMaxTablesNamed));
  return join(shown, "; ") +
         (reasons.size() > shown.size() ? format("; and {} more", reasons.size() - shown.size()) : "");
}

void refuse_if_any_failed(const std::vector<TableReport>& reports) {
  Strings reasons;
  for (const TableReport& report : reports) {
    if (!report.error.empty()) reasons.push_back(format("{}: {}", report.table, report.error));
  }
  if (!reasons.empty()) fail(Fault::kRefused, "the secondary cannot catch up: {}", name_some(reasons));
}

class Switch {
 public:
  Switch(Group& group, const SwitchRequest& request)
      : group_(group), epoch_log_(group.epoch_log()), request_(request) {
    const Strings names{epoch_log_.site(0).name(), epoch_log_.site(1).name()};
    to_ = static_cast<std::size_t>(std::ranges::find(names, request.to) - names.begin());
    if (to_ == names.size())
      fail(Fault::kUsage, "group '{}' has no catalog '{}'{}", group.config().name, request.to,
           suggestion(request.to, names));
  }

  SwitchReport run() {
    const std::optional<Error> failure = failure_of([&] { decide(); });
    return {.group = group_.config().name,
            .status = failure ? SwitchStatus::kRefused : status_,
            .hard = request_.hard,
            .from = epoch_log_.site(record_.primary).name(),
            .to = request_.to,
            .epoch = record_.epoch + (status_ == SwitchStatus::kSwitched ? 1 : 0),
            .progress = progress_,
            .data = group_.config().data,
            .primary_answers = primary_answers_,
            .lacks_tables = needs_consent_,
            .paused_ms = paused_ms_,
            .statement = failure ? statement_of_failure() : (request_.hard ? lack_ : "") + statement(),
            .warnings = warnings_,
            .refusal = failure};
  }

 private:
  const std::string& other_name() { return epoch_log_.site(1 - to_).name(); }

  void decide() {
    view_ = request_.hard || request_.validate_only ? epoch_log_.read() : epoch_log_.maintain();
    record_ = view_.record.value_or(GroupRecord{});
    if (view_.is_split) record_.primary = 1 - to_;
    primary_answers_ = view_.errors.at(record_.primary).empty();
    if (!view_.errors.at(to_).empty() && !(request_.hard && view_.is_empty.at(to_)))
      fail(Fault::kRefused, "{} does not answer: {}", request_.to, view_.errors.at(to_));
    if (!view_.record && view_.errors.at(0).empty()) epoch_log_.refuse_if_renamed();
    if (view_.is_split && !request_.hard)
      fail(Fault::kRefused, "both sites take themselves for the primary; a hard failover chooses one");
    if (view_.is_split) return conclude_hard({});
    replicator_ = group_.replicator_for(record_);
    replicator_->adopt_stored_progress();
    progress_ = replicator_->tracker().progress();
    if (record_.primary == to_) {
      const bool goes_on_alone =
          request_.hard && record_.secondary_state != SecondaryState::kAway && !other_site_answers();
      if (!goes_on_alone && !view_.is_empty.at(to_)) return;
      if (view_.is_empty.at(to_) || !view_.record) look_for_tables();
      return conclude_hard(progress_);
    }
    if (request_.hard || request_.validate_only) assess();
    if (request_.hard) return conclude_hard(progress_.reversed(start_ms_));
    if (!primary_answers_)
      fail(Fault::kRefused, "{} does not answer, so only a hard failover can switch: {}", other_name(),
           view_.errors.at(record_.primary));
    request_.validate_only ? validate_soft() : switch_softly();
  }

  bool other_site_answers() {
    return view_.errors.at(1 - to_).empty() && !failure_of([&] {
             run_within(kBriefWaitSeconds, "asking it", [&] {
               epoch_log_.site(1 - to_).catalog().check_exists();
               epoch_log_.site(1 - to_).catalog().list_namespaces({});
             });
           });
  }

  // Finds what is outstanding, and changes nothing.
  void assess() {
    replicator_->look_at_secondary(false);
    if (primary_answers_) {
      const double seconds =
          request_.validate_only ? static_cast<double>(group_.config().timeout_ms) / 1000 : kBriefWaitSeconds;
      const auto failure = failure_of(
          [&] { run_within(seconds, "listing its tables", [&] { replicator_->look_at_primary(); }); });
      primary_answers_ = !failure;
      catalog_error_ = failure ? failure->what() : "";
    }
    progress_ = replicator_->tracker().progress();
    look_for_tables();
    if (!catalog_error_.empty() && !request_.hard)
      fail(Fault::kRefused, "{} does not answer, so only a hard failover can switch: {}", other_name(),
           catalog_error_);
  }

  static bool is_gone(const Catalog& catalog, const TableId& id) {
    bool is_lost = false;
    best_effort("look for a table", [&] { is_lost = find_loss(catalog, id).has_value(); });
    return is_lost;
  }

  // The name that the secondary has for a table which the primary has renamed to `id`.
  std::optional<TableId> former_name_of(const TableId& id) {
    std::string uuid;
    if (primary_answers_ && record_.primary != to_ && !replicator_->tracker().behind(true).empty()) {
      best_effort("read a table of the primary", [&] {
        run_within(kBriefWaitSeconds, "reading it", [&] {
          uuid = uuid_of(load_existing(epoch_log_.site(record_.primary).catalog(), id).metadata);
        });
      });
    }
    const std::optional<TableId> former = replicator_->tracker().other_name_of(uuid, id);
    return former && progress_.tables[*former].is_gone ? former : std::nullopt;
  }

  // What the record says of a site counts only as far as the site still bears it out.
  void look_for_tables() {
    Strings names;
    const Catalog& catalog = epoch_log_.site(to_).catalog();
    for (const auto& [id, reason] : replicator_->find_unreadable(catalog, progress_)) {
      // One table that is there and fails to be read must not hold up the others.
      needs_consent_ = needs_consent_ || is_gone(catalog, id);
      TableProgress& table = progress_.tables[id];
      const std::optional<TableId> former = former_name_of(id);
      if (former) progress_.tables[*former].is_renamed = true;
      names.push_back(id.to_string() +
                      (former ? format(" (renamed from {}, which it has)", former->to_string()) : ""));
      if (table.secondary_location.empty() && table.behind_since_ms) continue;
      table = {.behind_since_ms = 0, .error = reason};
    }
    if (!names.empty()) {
      lack_ = format("{} lacks or cannot read {}: {}. ", request_.to, count_of(names.size(), "table"),
                     name_some(names));
      needs_consent_ = needs_consent_ || names.size() >= progress_.tables.size();
    } else if ((view_.is_empty.at(to_) || !view_.record) && !other_site_answers()) {
      lack_ = format("{} has no record of the group, so it may lack any table. ", request_.to);
      needs_consent_ = true;
    }
    // An emptied site gets the record back before its tables, and before their list.
    if (!needs_consent_ && !primary_answers_ && progress_.looked_ms == 0 &&
        record_.secondary_state != SecondaryState::kReady) {
      lack_ += format("{} has no list of the group's tables, so it may lack any. ", request_.to);
      needs_consent_ = true;
    }
  }

  void require_timestamp(std::int64_t through_ms) const {
    if (!request_.through_ms || through_ms >= *request_.through_ms) return;
    fail(Fault::kRefused, "{} is not known to have everything before {}: its replication timestamp is {}",
         request_.to, format_time(*request_.through_ms),
         through_ms > 0 ? format_time(through_ms) : "not set");
  }

  void store_progress(const GroupProgress& next, std::size_t index) {
    next.write(epoch_log_.site(index), record_.epoch + 1);
  }

  // A write that fails may have landed, and an entry at either site makes the switch.
  void record_switch(const std::function<void()>& write) {
    try {
      write();
    } catch (const Error& error) {
      if (error.fault() == Fault::kConflict || error.fault() == Fault::kStopped) throw;
      is_in_doubt_ = true;
      fail(Fault::kCommitUnknown,
           "cannot tell whether the switch was recorded; the group's status will say: {}", error.what());
    }
  }

  void conclude_hard(const GroupProgress& next_progress) {
    if (record_.primary != to_) require_timestamp(progress_.through_ms());
    status_ = SwitchStatus::kValidated;
    if (request_.validate_only) return;
    if (needs_consent_ && !request_.accepts_missing)
      fail(Cause::kTablesMissing, "{}--accept-missing switches all the same", lack_);
    const GroupRecord next{record_.epoch + 1, 0, to_, SecondaryState::kAway};
    store_progress(next_progress, to_);
    const auto append_at = [&](std::size_t index) {
      // A soft switch's hold moves the record on, and yields to this.
      const GroupRecord any_turn{record_.epoch, std::numeric_limits<std::int64_t>::max()};
      while (!epoch_log_.advance(any_turn, next, index)) {
        if (epoch_log_.site(index).read_head().record.value_or(record_).epoch > record_.epoch) return false;
      }
      return true;
    };
    // Where the other site answers, it decides between rivals as for a soft switch, and stops its writers.
    std::optional<bool> won;
    if (view_.errors.at(1 - to_).empty()) {
      best_effort("record a switch at the old primary", [&] {
        if (!view_.record) epoch_log_.site(1 - to_).throw_if_vanished();
        run_within(kBriefWaitSeconds, "writing the record", [&] { won = append_at(1 - to_); });
      });
    }
    record_switch([&] {
      if (won != false && append_at(to_)) won = true;
    });
    if (won != true) fail(Fault::kConflict, "another switch came first");
    status_ = SwitchStatus::kSwitched;
    best_effort("begin the new epoch", [&] { group_.replicator_for(next); });
  }

  void validate_soft() {
    Strings reasons;
    for (const auto& [id, table] : progress_.tables) {
      if (!table.error.empty()) reasons.push_back(format("{}: {}", id.to_string(), table.error));
    }
    if (!reasons.empty()) fail(Fault::kRefused, "the secondary cannot catch up: {}", name_some(reasons));
    require_timestamp(progress_.through_ms());
    status_ = SwitchStatus::kValidated;
  }

  void verify_secondary() {
    Strings reasons;
    // A table that is created, renamed or dropped meanwhile fails a first check.
    for (int attempts = 0; attempts < kMaxCatchUps; ++attempts) {
      refuse_if_any_failed(replicator_->catch_up({}));
      reasons.clear();
      Observer silent;
      for (const CheckReport& report : replicator_->check({.repair = true}, silent)) {
        if (!report.repaired.empty())
          warnings_.push_back(format("repaired {} of {} in {}", count_of(report.repaired.size(), "file"),
                                     report.table, request_.to));
        // One that the secondary alone has is no loss.
        const auto is_it = [&](const auto& pair) { return pair.first.to_string() == report.table; };
        if (is_acceptable(report, JobMode::kContinuous) ||
            std::ranges::none_of(replicator_->tracker().progress().tables, is_it))
          continue;
        reasons.push_back(format("{}: {}", report.table,
                                 report.problems.empty() ? report.error : report.problems.front().reason));
      }
      if (reasons.empty()) return;
    }
    fail(Fault::kRefused, "the secondary is not intact: {}", name_some(reasons));
  }

  // Ends only when a fresh look at both sites finds nothing, so writers that bypass the endpoint show.
  void drain() {
    do {
      refuse_if_any_failed(replicator_->catch_up({}));
      replicator_->look_at_secondary();
      replicator_->look_at_primary();
      throw_if_stopped();
    } while (!replicator_->tracker().behind(false).empty() || !replicator_->tracker().behind(true).empty());
  }

  void hand_over() {
    const std::int64_t paused_at_ms = steady_ms();
    const std::shared_ptr<void> measure(nullptr, [&](void*) { paused_ms_ = steady_ms() - paused_at_ms; });
    Gate::Pass closed;
    std::optional<Hold> hold;
    run_within(static_cast<double>(group_.config().timeout_ms) / 1000, "draining the writes", [&] {
      closed = group_.gate().close();
      GroupRecord record = epoch_log_.confirm();
      for (; !record.holder.empty() && record.epoch == record_.epoch; record = epoch_log_.confirm())
        sleep_seconds(0.05);
      if (record.epoch != record_.epoch) fail(Fault::kConflict, "another switch came first");
      hold.emplace(epoch_log_, record);
      drain();
      progress_ = replicator_->tracker().progress();
      require_timestamp(progress_.through_ms());
      for (std::size_t index = 0; index < 2; ++index)
        store_progress(progress_.reversed(progress_.looked_ms), index);
    });
    const GroupRecord next{record_.epoch + 1, 0, to_, SecondaryState::kUnverified};
    record_switch([&] {
      if (hold) hold->end_with(next);
    });
    status_ = SwitchStatus::kSwitched;
    epoch_log_.repair();
  }

  void switch_softly() {
    const auto failure = failure_of([&] {
      const bool finished = run_until(replicator_->retirement().get_token(), [&] {
        group_.rejoin(*replicator_);
        replicator_->look_at_secondary();
        verify_secondary();
        // Each round leaves less for the time in which writes are held.
        for (int rounds = 0; rounds < kMaxCatchUps && !replicator_->catch_up({}).empty();) ++rounds;
      });
      if (!finished) fail(Fault::kConflict, "another switch came first");
      hand_over();
    });
    if (failure && status_ != SwitchStatus::kSwitched) {
      progress_ = replicator_->tracker().progress();
      throw Error(*failure);
    }
    const auto unverified = failure_of([&] {
      const std::shared_ptr<GroupReplicator> back = group_.replicator_for(epoch_log_.confirm());
      run_until(back->retirement().get_token(), [&] { refuse_if_any_failed(group_.rejoin(*back)); });
    });
    if (unverified)
      warnings_.push_back(format("{} is not yet an intact secondary: {}", other_name(), unverified->what()));
  }

  std::string statement_of_failure() const {
    return is_in_doubt_ ? "This request may have switched the group."
                        : "This request has not switched the group.";
  }

  std::string statement() {
    if (status_ == SwitchStatus::kUnchanged) return format("{} is the primary already.", request_.to);
    if (!request_.hard) {
      return status_ == SwitchStatus::kSwitched
                 ? "No acknowledged commit was lost."
                 : "No acknowledged commit would be lost: writes wait until the secondary has everything.";
    }
    const std::string verb = status_ == SwitchStatus::kSwitched ? "are" : "would be";
    if (view_.is_split)
      return format("Commits that only {0} has {1} stranded, and kept under dated names when {0} rejoins.",
                    other_name(), verb);
    if (record_.primary == to_)
      return format("Nothing is lost. Commits {} acknowledged by {} alone until {} rejoins.", verb,
                    request_.to, other_name());
    const std::int64_t through_ms = progress_.through_ms();
    std::string text =
        through_ms > 0
            ? format("Commits made to {} since {} may be missing from {}.", other_name(),
                     format_time(through_ms), request_.to)
            : format("{} is not known to have every table, so any commit may be missing.", request_.to);
    const auto behind = std::ranges::count_if(
        progress_.tables, [](const auto& pair) { return pair.second.behind_since_ms.has_value(); });
    if (behind > 0)
      text += format(" Known to be behind: {}.", count_of(static_cast<std::uint64_t>(behind), "table"));
    if (!primary_answers_)
      text += " Tables that were created, renamed or dropped since then may not be listed.";
    if (group_.config().synchronous && record_.secondary_state != SecondaryState::kAway)
      text +=
          " Those that the endpoint acknowledged in synchronous mode have arrived, unless it was told to "
          "carry on alone.";
    text += format(" Missing commits {} stranded at {}, and kept under dated names when it rejoins.", verb,
                   other_name());
    if (group_.config().data == DataChoice::kShared)
      text += " This covers metadata alone: the store replicates the files.";
    return text;
  }

  Group& group_;
  EpochLog& epoch_log_;
  const SwitchRequest& request_;
  const std::int64_t start_ms_ = now_ms();
  std::size_t to_ = 0;
  EpochLog::View view_;
  GroupRecord record_;
  std::shared_ptr<GroupReplicator> replicator_;
  GroupProgress progress_;
  bool primary_answers_ = false;
  std::string catalog_error_;
  bool needs_consent_ = false;
  std::string lack_;  // A sentence on the tables that the new primary lacks.
  SwitchStatus status_ = SwitchStatus::kUnchanged;
  bool is_in_doubt_ = false;
  std::int64_t paused_ms_ = 0;
  Strings warnings_;
};

}  // namespace

std::string_view name_of(SwitchStatus status) {
  constexpr std::array kNames{"switched", "unchanged", "validated", "refused"};
  return kNames.at(std::to_underlying(status));
}

Json SwitchReport::to_json() const {
  Json tables = progress.describe_tables();
  for (Json& table : tables.items()) {
    if (!primary_answers && table.string("state") == "current") table.set("state", "unknown");
  }
  return Json::object(
      {{"group", group},
       {"status", name_of(status)},
       {"mode", hard ? "hard" : "soft"},
       {"from", from},
       {"to", to},
       {"epoch", epoch},
       {"replicated_through_ms", progress.through_ms() > 0 ? Json(progress.through_ms()) : Json()},
       {"covers", coverage_of(data)},
       {"primary_answers", primary_answers},
       {"lacks_tables", lacks_tables},
       {"paused_ms", paused_ms},
       {"statement", statement},
       {"warnings", warnings},
       {"error", refusal ? Json(refusal->what()) : Json()},
       {"tables", std::move(tables)}});
}

SwitchReport switch_primary(Group& group, const SwitchRequest& request) {
  return Switch(group, request).run();
}

}  // namespace serac
