#pragma once

#include "cli/arguments.h"

namespace serac {

// Prints one or the other, as --json says, and returns kExitWell.
int answer(const Arguments& arguments, const Json& json, const std::string& text);
std::vector<Scope> scopes_of(const Arguments& arguments);

// Each returns the exit code.
int copy_command(const Arguments& arguments);
int run_job_command(const Arguments& arguments);
int verify_command(const Arguments& arguments);
int ls_command(const Arguments& arguments);
int show_command(const Arguments& arguments);
int head_command(const Arguments& arguments);
int doctor_command(const Arguments& arguments);
int demo_command(const Arguments& arguments);
int restore_command(const Arguments& arguments);
int history_command(const Arguments& arguments);
int report_command(const Arguments& arguments);
int fsck_command(const Arguments& arguments);
int rebuild_command(const Arguments& arguments);
int move_command(const Arguments& arguments);
int displaced_command(const Arguments& arguments);
int serve_command(const Arguments& arguments);
int apply_command(const Arguments& arguments);
int export_command(const Arguments& arguments);
int status_command(const Arguments& arguments);
int start_command(const Arguments& arguments);
int stop_command(const Arguments& arguments);
int forget_slots_command(const Arguments& arguments);
int reset_command(const Arguments& arguments);
int cut_over_command(const Arguments& arguments);
int failover_command(const Arguments& arguments);

int resync_command(const Arguments& arguments);
int tail_command(const Arguments& arguments);
int drop_slot_command(const Arguments& arguments);

int worker_command(const Arguments& arguments);

}  // namespace serac
