#include "failover/switch.h"

#include <algorithm>

#include "base/deadline.h"
#include "base/stop.h"
#include "failover/hold.h"

namespace serac {
namespace {

constexpr double kBriefSeconds = 2;
constexpr int kMostCatchUps = 3;
constexpr std::size_t kMostTablesNamed = 3;

std::string name_some(const Strings& reasons) {
  const auto shown = std::span(reasons).first(std::min(reasons.size(), kMostTablesNamed));
  return join(shown, "; ") +
         (reasons.size() > shown.size() ? cat("; and {} more", reasons.size() - shown.size()) : "");
}

void refuse_if_any_failed(const std::vector<TableReport>& reports) {
  Strings reasons;
  for (const TableReport& report : reports) {
    if (!report.error.empty()) reasons.push_back(cat("{}: {}", report.table, report.error));
  }
  if (!reasons.empty()) fail(Fault::kRefused, "the secondary cannot catch up: {}", name_some(reasons));
}

class Switch {
 public:
  Switch(Group& group, const SwitchRequest& request)
      : group_(group), ledger_(group.ledger()), request_(request) {
    const Strings names{ledger_.site(0).name(), ledger_.site(1).name()};
    to_ = static_cast<std::size_t>(std::ranges::find(names, request.to) - names.begin());
    if (to_ == names.size())
      fail(Fault::kUsage, "group '{}' has no catalog '{}'{}", group.config().name, request.to,
           suggestion(request.to, names));
  }

  Json run() {
    const auto failure = failure_of([&] { decide(); });
    Json tables = progress_.describe_tables();
    for (Json& table : tables.items()) {
      if (!primary_answers_ && table.string("state") == "current") table.set("state", "unknown");
    }
    return Json::object(
        {{"group", group_.config().name},
         {"status", failure ? "refused" : status_},
         {"mode", request_.hard ? "hard" : "soft"},
         {"from", ledger_.site(record_.primary).name()},
         {"to", request_.to},
         {"epoch", record_.epoch + (status_ == "switched" ? 1 : 0)},
         {"replicated_through_ms", progress_.through_ms() > 0 ? Json(progress_.through_ms()) : Json()},
         {"covers", group_.config().data == DataChoice::kShared ? "metadata" : "data"},
         {"primary_answers", primary_answers_},
         {"paused_ms", paused_ms_},
         {"statement", failure ? statement_of_failure() : statement()},
         {"warnings", warnings_},
         {"error", or_null(failure)},
         {"tables", std::move(tables)}});
  }

 private:
  const std::string& other_name() { return ledger_.site(1 - to_).name(); }

  void decide() {
    view_ = request_.hard || request_.validate_only ? ledger_.read() : ledger_.maintain();
    record_ = view_.record.value_or(GroupRecord{});
    if (view_.is_split) record_.primary = 1 - to_;
    primary_answers_ = view_.errors.at(record_.primary).empty();
    if (!view_.errors.at(to_).empty())
      fail(Fault::kRefused, "{} does not answer: {}", request_.to, view_.errors.at(to_));
    if (view_.is_split && !request_.hard)
      fail(Fault::kRefused, "both sites take themselves for the primary; --hard chooses one");
    if (view_.is_split) return conclude_hard({});
    relay_ = group_.relay_for(record_);
    relay_->adopt_stored_progress();
    progress_ = relay_->tally().progress();
    if (record_.primary == to_) {
      if (request_.hard && record_.secondary_state != SecondaryState::kAway && !other_site_answers())
        conclude_hard(progress_);
      return;
    }
    if (request_.hard || request_.validate_only) assess();
    if (request_.hard) return conclude_hard(progress_.reversed(start_ms_));
    if (!primary_answers_)
      fail(Fault::kRefused, "{} does not answer, so only --hard can switch: {}", other_name(),
           view_.errors.at(record_.primary));
    request_.validate_only ? validate_soft() : switch_softly();
  }

  bool other_site_answers() {
    return view_.errors.at(1 - to_).empty() && !failure_of([&] {
             run_within(kBriefSeconds, "asking it", [&] {
               ledger_.site(1 - to_).catalog().check_exists();
               ledger_.site(1 - to_).catalog().list_namespaces({});
             });
           });
  }

  // Finds what is outstanding, and changes nothing.
  void assess() {
    if (!progress_.tables.empty()) ledger_.site(to_).catalog().check_exists();
    relay_->look_at_secondary(false);
    if (primary_answers_) {
      const double seconds =
          request_.validate_only ? static_cast<double>(group_.config().timeout_ms) / 1000 : kBriefSeconds;
      const auto failure =
          failure_of([&] { run_within(seconds, "listing its tables", [&] { relay_->look_at_primary(); }); });
      primary_answers_ = !failure;
      catalog_error_ = failure.value_or("");
    }
    progress_ = relay_->tally().progress();
    if (!catalog_error_.empty() && !request_.hard)
      fail(Fault::kRefused, "{} does not answer, so only --hard can switch: {}", other_name(),
           catalog_error_);
  }

  void require_timestamp(std::int64_t through_ms) const {
    if (!request_.through_ms || through_ms >= *request_.through_ms) return;
    fail(Fault::kRefused, "{} is not known to have everything before {}: its replication timestamp is {}",
         request_.to, format_time(*request_.through_ms),
         through_ms > 0 ? format_time(through_ms) : "not set");
  }

  void store_progress(const GroupProgress& next, std::size_t index) {
    next.write(ledger_.site(index), record_.epoch + 1);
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
    status_ = "validated";
    if (request_.validate_only) return;
    const GroupRecord next{record_.epoch + 1, 0, to_, SecondaryState::kAway};
    store_progress(next_progress, to_);
    const auto claim = [&](std::size_t index) {
      // A soft switch's hold moves the record on, and yields to this.
      const GroupRecord any_turn{record_.epoch, std::numeric_limits<std::int64_t>::max()};
      while (!ledger_.advance(any_turn, next, index)) {
        if (ledger_.site(index).read_head().record.value_or(record_).epoch > record_.epoch) return false;
      }
      return true;
    };
    // Where the other site answers, it decides between rivals as for a soft switch, and stops its writers.
    std::optional<bool> won;
    if (view_.errors.at(1 - to_).empty()) {
      failure_of([&] { run_within(kBriefSeconds, "writing the record", [&] { won = claim(1 - to_); }); });
    }
    record_switch([&] {
      if (won != false && claim(to_)) won = true;
    });
    if (won != true) fail(Fault::kConflict, "another switch came first");
    status_ = "switched";
    failure_of([&] { group_.relay_for(next); });
  }

  void validate_soft() {
    Strings reasons;
    for (const auto& [id, table] : progress_.tables) {
      if (!table.error.empty()) reasons.push_back(cat("{}: {}", id.to_string(), table.error));
    }
    if (!reasons.empty()) fail(Fault::kRefused, "the secondary cannot catch up: {}", name_some(reasons));
    require_timestamp(progress_.through_ms());
    status_ = "validated";
  }

  void verify_secondary() {
    Strings reasons;
    // A table that is created, renamed or dropped meanwhile fails a first check.
    for (int attempts = 0; attempts < kMostCatchUps; ++attempts) {
      refuse_if_any_failed(relay_->catch_up({}));
      reasons.clear();
      Observer silent;
      for (const CheckReport& report : relay_->check({.repair = true}, silent)) {
        if (!report.repaired.empty())
          warnings_.push_back(cat("repaired {} of {} in {}", count_of(report.repaired.size(), "file"),
                                  report.table, request_.to));
        // One that the secondary alone has is no loss.
        const auto is_it = [&](const auto& pair) { return pair.first.to_string() == report.table; };
        if (is_acceptable(report, JobMode::kContinuous) ||
            std::ranges::none_of(relay_->tally().progress().tables, is_it))
          continue;
        reasons.push_back(cat("{}: {}", report.table,
                              report.problems.empty() ? report.error : report.problems.front().reason));
      }
      if (reasons.empty()) return;
    }
    fail(Fault::kRefused, "the secondary is not sound: {}", name_some(reasons));
  }

  // Ends only when a fresh look at both sites finds nothing, so writers that bypass the endpoint show.
  void drain() {
    do {
      refuse_if_any_failed(relay_->catch_up({}));
      relay_->look_at_secondary();
      relay_->look_at_primary();
      throw_if_stopped();
    } while (!relay_->tally().behind(false).empty() || !relay_->tally().behind(true).empty());
  }

  void hand_over() {
    const std::int64_t paused_at_ms = now_ms();
    const std::shared_ptr<void> measure(nullptr, [&](void*) { paused_ms_ = now_ms() - paused_at_ms; });
    Gate::Pass closed;
    std::optional<Hold> hold;
    run_within(static_cast<double>(group_.config().timeout_ms) / 1000, "draining the writes", [&] {
      closed = group_.gate().close();
      GroupRecord record = ledger_.confirm();
      for (; !record.holder.empty() && record.epoch == record_.epoch; record = ledger_.confirm())
        sleep_seconds(0.05);
      if (record.epoch != record_.epoch) fail(Fault::kConflict, "another switch came first");
      hold.emplace(ledger_, record);
      drain();
      progress_ = relay_->tally().progress();
      require_timestamp(progress_.through_ms());
      for (std::size_t index = 0; index < 2; ++index)
        store_progress(progress_.reversed(progress_.looked_ms), index);
    });
    const GroupRecord next{record_.epoch + 1, 0, to_, SecondaryState::kUnverified};
    record_switch([&] {
      if (hold) hold->end_with(next);
    });
    status_ = "switched";
    ledger_.mend();
  }

  void switch_softly() {
    const auto failure = failure_of([&] {
      const bool finished = run_until(relay_->retirement().get_token(), [&] {
        group_.rejoin(*relay_);
        relay_->look_at_secondary();
        verify_secondary();
        // Each round leaves less for the time in which writes are held.
        for (int rounds = 0; rounds < kMostCatchUps && !relay_->catch_up({}).empty();) ++rounds;
      });
      if (!finished) fail(Fault::kConflict, "another switch came first");
      hand_over();
    });
    if (failure && status_ != "switched") {
      progress_ = relay_->tally().progress();
      throw Error(Fault::kRefused, *failure);
    }
    const auto unverified = failure_of([&] {
      const std::shared_ptr<Relay> back = group_.relay_for(ledger_.confirm());
      run_until(back->retirement().get_token(), [&] { refuse_if_any_failed(group_.rejoin(*back)); });
    });
    if (unverified)
      warnings_.push_back(cat("{} is not yet a sound secondary: {}", other_name(), *unverified));
  }

  std::string statement_of_failure() const {
    return is_in_doubt_ ? "This request may have switched the group."
                        : "This request has not switched the group.";
  }

  std::string statement() {
    if (status_ == "unchanged") return cat("{} is the primary already.", request_.to);
    if (!request_.hard) {
      return status_ == "switched"
                 ? "No acknowledged commit was lost."
                 : "No acknowledged commit would be lost: writes wait until the secondary has everything.";
    }
    const std::string verb = status_ == "switched" ? "are" : "would be";
    if (view_.is_split)
      return cat("Commits that only {0} has {1} stranded, and kept under dated names when {0} rejoins.",
                 other_name(), verb);
    if (record_.primary == to_)
      return cat("Nothing is lost. Commits {} acknowledged by {} alone until {} rejoins.", verb, request_.to,
                 other_name());
    const std::int64_t through_ms = progress_.through_ms();
    std::string text =
        through_ms > 0
            ? cat("Commits made to {} since {} may be missing from {}.", other_name(),
                  format_time(through_ms), request_.to)
            : cat("{} has never been known to have every table, so any commit may be missing.", request_.to);
    const auto behind = std::ranges::count_if(
        progress_.tables, [](const auto& pair) { return pair.second.behind_since_ms.has_value(); });
    if (behind > 0)
      text += cat(" Known to be behind: {}.", count_of(static_cast<std::uint64_t>(behind), "table"));
    if (group_.config().synchronous && record_.secondary_state != SecondaryState::kAway)
      text +=
          " Those that the endpoint acknowledged in synchronous mode have arrived, unless it was told to "
          "carry on alone.";
    text += cat(" Missing commits {} stranded at {}, and kept under dated names when it rejoins.", verb,
                other_name());
    if (group_.config().data == DataChoice::kShared)
      text += " This covers metadata alone: the store replicates the files.";
    return text;
  }

  Group& group_;
  Ledger& ledger_;
  const SwitchRequest& request_;
  const std::int64_t start_ms_ = now_ms();
  std::size_t to_ = 0;
  Ledger::View view_;
  GroupRecord record_;
  std::shared_ptr<Relay> relay_;
  GroupProgress progress_;
  bool primary_answers_ = false;
  std::string catalog_error_;
  std::string status_ = "unchanged";
  bool is_in_doubt_ = false;
  std::int64_t paused_ms_ = 0;
  Strings warnings_;
};

}  // namespace

Json switch_primary(Group& group, const SwitchRequest& request) { return Switch(group, request).run(); }

}  // namespace serac
