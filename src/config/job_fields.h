#pragma once

#include "config/fields.h"

namespace serac {

// The fields that several kinds of job have.
namespace field {

Field mode(JobMode& value);
Field poll_interval(std::int64_t& value_ms);
Field data(DataChoice& value);
Field on_drop(Retention& value);
Field retain(Retention& value);
Field clean_up(Retention& value, std::int64_t default_grace_ms = kDayMs);
Field limits(Limits& value);
Field check(CheckSchedule& value);
Field rename(Renaming& value);
Field engine(Engine& value);
Field fix_sizes(bool& value);
Field schedule(std::string& value);

}  // namespace field

Renaming renaming_in(const Yaml& rules);

// Adds the fields that every job has.
Fields job_fields(Fields own);

void check_schedule(const Yaml& entry, const CopySettings& job);

// For a job between two catalogs, whose keys are `source` and `target`.
// A job that `may_ask_server` where its tables go needs no warehouse in a REST catalog.
void check_catalogs(const Yaml& entry, const CopySettings& job, const char* source, const char* target,
                    bool may_ask_server = false);

}  // namespace serac
