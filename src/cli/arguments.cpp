#include "cli/arguments.h"

#include <CLI/CLI.hpp>

#include "base/error.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "storage/path.h"

namespace serac {
namespace {

constexpr std::size_t kMaxJobs = 4096;
constexpr const char* kSideHelp = "A path, a URI or CATALOG:namespace.table";

// Partition folders have = in their names, so the one before an absolute path is preferred.
std::size_t mapping_separator(std::string_view pair) {
  for (std::size_t at = pair.find('='); at != std::string_view::npos; at = pair.find('=', at + 1)) {
    const std::string_view rest = pair.substr(at + 1);
    if (rest.starts_with('/') || rest.starts_with("./") || !split_path(rest).scheme.empty()) return at;
  }
  return pair.rfind('=');
}

// A repeatable option whose values are NAME=VALUE.
void add_pairs(CLI::App& command, const std::string& name, const std::string& form, const std::string& help,
               const std::function<void(std::string, std::string)>& take) {
  const auto take_all = [=](const Strings& pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = name == "--map" ? mapping_separator(pair) : pair.find('=');
      if (equals == 0 || equals == std::string::npos) throw CLI::ValidationError(name, "the form is " + form);
      take(pair.substr(0, equals), pair.substr(equals + 1));
    }
  };
  command.add_option_function<Strings>(name, take_all, help)->type_name(form)->allow_extra_args(false);
}

void add_mapping(Arguments& arguments, std::string from, const std::string& to) {
  if (to.empty()) throw CLI::ValidationError("--map", "the form is FROM=TO");
  arguments.mappings.push_back({std::move(from), absolute_path(to)});
}

template <typename Enum, typename Target>
void add_choice(CLI::App& command, const std::string& name, const Strings& words, const std::string& help,
                Target& target) {
  const auto take = [=, &target](const std::string& word) {
    const auto found = std::ranges::find(words, word);
    if (found == words.end())
      throw CLI::ValidationError(name, format("'{}' is none of {}", word, join(words, ", ")));
    target = static_cast<Enum>(found - words.begin());
  };
  command.add_option_function<std::string>(name, take, help)->type_name(join(words, "|"));
}

CLI::App& add_command(CLI::App& program, int (*which)(const Arguments&), const std::string& name,
                      const std::string& help, Arguments& arguments) {
  CLI::App& command = *program.add_subcommand(name, help);
  command.callback([which, &arguments, &command] {
    arguments.command = which;
    const CLI::Option* server = command.get_option_no_throw("--server");
    arguments.is_server_given = server != nullptr && !server->empty();
  });
  if (which != demo_command && which != serve_command)
    command.add_flag("--json", arguments.json, "Print the result as one JSON object");
  if (!std::ranges::contains(std::array{demo_command, export_command, status_command, start_command,
                                        stop_command, forget_slots_command},
                             which)) {
    command.add_option("-c,--config", arguments.config_file, "The config file")->type_name("FILE");
  }
  return command;
}

void add_bandwidth(CLI::App& command, const std::string& help, Arguments& arguments) {
  const auto take_bandwidth = [&](const std::string& text) {
    arguments.bytes_per_second = parse_bytes(text);
    if (!arguments.bytes_per_second)
      throw CLI::ValidationError("--bandwidth", format("'{}' is no rate like 50MiB", text));
  };
  command.add_option_function<std::string>("--bandwidth", take_bandwidth, help)->type_name("RATE");
}

void add_transfer_options(CLI::App& command, Arguments& arguments) {
  command.add_option("--jobs", arguments.jobs, "How many transfers may run at once")
      ->type_name("N")
      ->check(CLI::Range(std::size_t{1}, kMaxJobs));
  add_bandwidth(command, "Bytes per second at most, such as 50MiB", arguments);
  command.add_flag("--fix-sizes", arguments.fix_sizes,
                   "Record a file's true size where the source records another");
}

void add_write_options(CLI::App& command, Arguments& arguments) {
  command.add_flag(
      "--overwrite", arguments.overwrite,
      "Replace a target that has something the source lacks. Unless it is an extract, what it had is kept");
  command.add_flag("--confirm-deletions", arguments.confirm_deletions,
                   "Let a mass deletion that was held go ahead");
  command.add_flag("--dry-run", arguments.dry_run, "Print the plan and every problem, and write nothing");
}

void add_table_options(CLI::App& command, Arguments& arguments) {
  add_choice<SnapshotChoice>(command, "--snapshots", {"all", "latest"}, "Which snapshots the replica has",
                             arguments.snapshots);
  add_pairs(command, "--source-property", "KEY=VALUE",
            "An endpoint, a credential or the like, for the source",
            [&](const std::string& key, std::string value) {
              arguments.source_properties[key] = std::move(value);
            });
  add_pairs(command, "--target-property", "KEY=VALUE",
            "An endpoint, a credential or the like, for the target",
            [&](const std::string& key, std::string value) {
              arguments.target_properties[key] = std::move(value);
            });
  add_pairs(command, "--map", "FROM=TO", "Where files outside the table's location go",
            [&](std::string from, const std::string& to) { add_mapping(arguments, std::move(from), to); });
  command.add_flag("--moved", arguments.moved,
                   "Read the files beside SRC, not at the location that it records");
  command
      .add_option("--moved-from", arguments.moved_from, "Another spelling of a moved table's old location")
      ->type_name("PREFIX")
      ->allow_extra_args(false);
}

void add_property_option(CLI::App& command, Arguments& arguments) {
  add_pairs(command, "--property", "KEY=VALUE", "An endpoint, a credential or the like",
            [&](const std::string& key, std::string value) {
              arguments.source_properties[key] = std::move(value);
            });
}

void add_explorer_commands(CLI::App& program, Arguments& arguments) {
  CLI::App& ls = add_command(program, ls_command, "ls",
                             "List a catalog's namespaces, or a namespace's tables", arguments);
  ls.add_option("CATALOG", arguments.first, "The catalog's name")->required();
  ls.add_option("NAMESPACE", arguments.second, "With dots between its levels");

  CLI::App& show =
      add_command(program, show_command, "show", "Show a table's schema, refs and snapshots", arguments);
  CLI::App& head = add_command(program, head_command, "head", "Show a table's first rows", arguments);
  head.add_option("-n,--rows", arguments.rows, "How many rows")
      ->type_name("N")
      ->check(CLI::Range(std::size_t{1}, kMaxPreviewRows));
  for (CLI::App* command : {&show, &head}) {
    command->add_option("CATALOG", arguments.first, "The catalog's name; or, alone, a table as for copy")
        ->required();
    command->add_option("TABLE", arguments.second, "namespace.table");
    add_property_option(*command, arguments);
  }
  CLI::App& doctor = add_command(program, doctor_command, "doctor",
                                 "Try every catalog and warehouse of the config file", arguments);
  doctor
      .add_option("CATALOG", arguments.first, "The one to try deeply; by default, those that jobs write to")
      ->needs(
          doctor.add_flag("--deep", arguments.deep,
                          "Also copy a table there and back, in a scratch namespace that is removed again"));
}

void add_duration(CLI::App& command, const std::string& name, const std::string& help,
                  std::int64_t& target_ms) {
  const auto take = [name, &target_ms](const std::string& text) {
    const std::optional<std::int64_t> duration = parse_duration(text);
    if (!duration) throw CLI::ValidationError(name, format("'{}' is no duration like 90s, 15m or 30d", text));
    target_ms = *duration;
  };
  command.add_option_function<std::string>(name, take, help)->type_name("DURATION");
}

CLI::Option* add_time(CLI::App& command, const std::string& name, const std::string& help,
                      std::optional<std::int64_t>& target_ms) {
  const auto take = [name, &target_ms](const std::string& text) {
    target_ms = parse_utc_time(text);
    if (!target_ms)
      throw CLI::ValidationError(name, format("'{}' is no time like 2026-01-31T12:00:00Z", text));
  };
  return command.add_option_function<std::string>(name, take, help)->type_name("TIME");
}

void add_renaming(CLI::App& command, Arguments& arguments) {
  add_pairs(command, "--rename", "FROM=TO", "Under other names, such as 'sales.*=back.*'",
            [&](const std::string& from, const std::string& to) {
              if (const auto mistake = failure_of([&] { arguments.renaming.add(from, to); }))
                throw CLI::ValidationError("--rename", mistake->what());
            });
}

void add_restore_commands(CLI::App& program, Arguments& arguments) {
  const auto add = [&](int (*which)(const Arguments&), const std::string& name,
                       const std::string& help) -> CLI::App& {
    CLI::App& command = add_command(program, which, name, help, arguments);
    command.add_option("JOB", arguments.first, "A replication or a failover group")->required();
    return command;
  };
  CLI::App& restore = add(restore_command, "restore", "Copy tables back from their replicas");
  restore.add_option("SCOPE", arguments.scopes, "Such as sales.orders or 'sales.*'")->required();
  add_time(restore, "--at", "As they were at that time, such as 2026-01-31T12:00:00Z", arguments.time_ms)
      ->excludes(restore.add_option("--snapshot", arguments.snapshot_id, "One table, at that snapshot")
                     ->type_name("ID"));
  restore.add_option("--as", arguments.restored_name, "One table, under another name")->type_name("NAME");
  add_renaming(restore, arguments);
  restore.get_option("--rename")->excludes("--as");
  restore.add_flag("--yes", arguments.yes, "On a terminal, do not show the plan and ask first");
  restore.add_flag("--overwrite", arguments.overwrite,
                   "Replace a table that the source has, keeping it under a dated name");
  restore.add_flag("--dry-run", arguments.dry_run, "Print the plan and every problem, and write nothing");
  add_transfer_options(restore, arguments);

  add(history_command, "history", "List the times that can be restored, and the gaps")
      .add_option("SCOPE", arguments.scopes, "Every table by default");
  add(report_command, "report", "Say what is protected, through when, and how that was checked")
      .add_option("--html", arguments.html_file, "Write it as one page")
      ->type_name("FILE");
}

void add_salvage_commands(CLI::App& program, Arguments& arguments) {
  CLI::App& fsck =
      add_command(program, fsck_command, "fsck", "Check tables by themselves, and salvage them", arguments);
  fsck.add_option("TABLES", arguments.first, "A path, a URI or CATALOG:SCOPE")->required();
  add_choice<Depth>(fsck, "--depth", depth_names(), "How far to look; files by default",
                    arguments.check.depth);
  add_choice<Salvage>(fsck, "--salvage", salvage_names(), "Commit a table that can be read",
                      arguments.salvage);
  fsck.add_flag("--without-replica", arguments.without_replica, "Take no file from a job's replica")
      ->needs("--salvage");

  CLI::App& rebuild = add_command(program, rebuild_command, "rebuild",
                                  "Register a warehouse's tables in a catalog", arguments);
  rebuild.add_option("WAREHOUSE", arguments.first, "Its name, or a location")->required();
  rebuild.add_option("CATALOG", arguments.second, "The catalog's name")->required();
  add_time(rebuild, "--at", "As they were at that time", arguments.time_ms);
  rebuild.add_option("--choose", arguments.chosen_files, "The current metadata file of a table that has two")
      ->type_name("FILE")
      ->allow_extra_args(false);

  CLI::App& move = add_command(program, move_command, "move",
                               "Hand tables to another catalog, without copying them", arguments);
  move.add_option("TABLES", arguments.first, "CATALOG:SCOPE")->required();
  move.add_option("CATALOG", arguments.second, "The new catalog, as CATALOG:")->required();
  add_renaming(move, arguments);
  move.add_flag("--dry-run", arguments.dry_run, "Print the plan, and write nothing");

  CLI::App& displaced = add_command(program, displaced_command, "displaced",
                                    "List the tables that serac has displaced", arguments);
  displaced.add_option("CATALOG", arguments.first, "The catalog's name, or CATALOG:SCOPE")->required();
  displaced.add_flag("--purge", arguments.purge, "Drop them, and delete their files");
  for (CLI::App* command : {&fsck, &rebuild, &move, &displaced})
    command->add_flag("--yes", arguments.yes, "Do not ask first");
  for (CLI::App* command : {&fsck, &rebuild}) add_property_option(*command, arguments);
  add_bandwidth(fsck, "Bytes per second at most, such as 50MiB", arguments);
}

void add_oidc_options(CLI::App& serve, OidcSettings& oidc) {
  const auto take_roles = [&oidc](const Strings& rules) {
    for (const std::string& rule : rules) {
      // An LDAP group's name has equals signs of its own.
      const std::size_t equals = rule.rfind('=');
      const auto role = std::ranges::find(role_names(), rule.substr(equals + 1));
      if (equals == std::string::npos || equals == 0 || role == role_names().end())
        throw CLI::ValidationError("--oidc-role",
                                   format("'{}' is not GROUP=viewer, GROUP=operator or GROUP=admin", rule));
      oidc.roles.emplace(rule.substr(0, equals), static_cast<Role>(role - role_names().begin()));
    }
  };
  CLI::Option* issuer =
      serve.add_option("--oidc-issuer", oidc.issuer, "The OpenID provider, for single sign-on")
          ->type_name("URL");
  const auto add = [&](const char* name, auto& value, const char* type, const char* help) {
    return serve.add_option(name, value, help)->type_name(type)->needs(issuer)->allow_extra_args(false);
  };
  issuer->needs(add("--oidc-client-id", oidc.client_id, "ID",
                    "serac's client at the provider; SERAC_OIDC_CLIENT_SECRET holds its secret"));
  issuer->needs(
      serve.add_option_function<Strings>("--oidc-role", take_roles, "Gives a group a role; may be repeated")
          ->type_name("GROUP=ROLE")
          ->needs(issuer)
          ->allow_extra_args(false));
  add("--oidc-groups-claim", oidc.groups_claim, "NAME", "The claim that lists groups")->capture_default_str();
  add("--oidc-audience", oidc.audiences, "AUDIENCE", "What a JWT may be for, besides the client");
  add("--oidc-scope", oidc.scopes, "SCOPE", "One more scope to ask for");
  add("--oidc-ca-file", oidc.ca_file, "FILE", "The authority of the provider's certificate");
  add_duration(serve, "--oidc-session", "How long a session lasts; 8h by default", oidc.session_ms);
}

void add_serve_command(CLI::App& program, Arguments& arguments) {
  CLI::App& serve =
      add_command(program, serve_command, "serve", "Run the service, with its API and console", arguments);
  serve.add_option("--listen", arguments.server.listen, "Where to listen")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  serve.add_option("--state", arguments.service.state, "A folder, or a PostgreSQL URI")
      ->type_name("PLACE")
      ->envname("SERAC_STATE")
      ->capture_default_str();
  serve
      .add_option("--probe-listen", arguments.probe_listen,
                  "A port for /healthz and /readyz, open on a standby too")
      ->type_name("HOST:PORT");
  serve.add_flag("--rotate-key", arguments.service.rotate_key, "Replace the state folder's secret.key");
  add_oidc_options(serve, arguments.service.oidc);
  serve.add_flag("--prune", arguments.prune, "Delete the objects that the config file lacks")
      ->needs("--config");
  CLI::Option* certificate =
      serve.add_option("--tls-cert", arguments.server.certificate_file, "A certificate chain, in PEM")
          ->type_name("FILE");
  certificate->needs(
      serve.add_option("--tls-key", arguments.server.key_file, "The certificate's private key")
          ->type_name("FILE")
          ->needs(certificate));
  add_duration(serve, "--history", "How long operations, events and checks are kept; 30d by default",
               arguments.service.history_ms);
  add_bandwidth(serve, "Bytes per second at most, for all jobs together", arguments);
  AlertSettings& alerts = arguments.service.alerts;
  serve.add_option("--webhook", alerts.webhook, "Where to post alerts")
      ->type_name("URL")
      ->envname("SERAC_WEBHOOK");
  add_duration(serve, "--alert-lag", "The lag that raises an alert; 15m by default", alerts.lag_ms);
  serve
      .add_option("--alert-failures", alerts.failing_tables,
                  "How many failing tables of a job raise an alert")
      ->type_name("N")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
}

void add_client_commands(CLI::App& program, Arguments& arguments) {
  const auto add = [&](int (*which)(const Arguments&), const std::string& name,
                       const std::string& help) -> CLI::App& {
    CLI::App& command = add_command(program, which, name, help, arguments);
    command.add_option("--server", arguments.server_url, "The service; SERAC_TOKEN holds the token")
        ->type_name("URL")
        ->envname("SERAC_SERVER")
        ->capture_default_str();
    command.add_option("--ca-file", arguments.ca_file, "The authority of the service's certificate")
        ->type_name("FILE");
    return command;
  };
  CLI::App& apply = add(apply_command, "apply", "Make a service's objects those of the config file");
  apply.add_flag("--prune", arguments.prune, "Delete the objects that the file lacks");
  apply.add_flag("--dry-run", arguments.dry_run, "Print the differences, and change nothing");
  add(export_command, "export", "Print a service's objects as a config file, without their secrets");
  add(status_command, "status", "Show a service's jobs, or one job's tables")
      .add_option("JOB", arguments.first, "The job's name");
  CLI::App& start = add(start_command, "start", "Start a job of a service");
  start.add_option("JOB", arguments.first, "The job's name")->required();
  start
      .add_option("--overwrite", arguments.tables_to_overwrite,
                  "Replace this table's replica, keeping it under a dated name; * for every table")
      ->type_name("TABLE")
      ->allow_extra_args(false);
  start.add_flag("--confirm-deletions", arguments.confirm_deletions,
                 "Let a mass deletion that was held go ahead");
  CLI::App& failover =
      add(failover_command, "failover", "Switch a failover group's primary; without --to, show the group");
  failover.add_option("GROUP", arguments.first, "The group's name")->required();
  CLI::Option* to =
      failover.add_option("--to", arguments.failover.to, "The catalog to make primary")->type_name("CATALOG");
  failover
      .add_flag("--hard", arguments.failover.hard,
                "Switch whether or not the primary answers; commits may be stranded")
      ->needs(to);
  failover
      .add_flag("--validate-only", arguments.failover.validate_only,
                "Say what would be lost, and change nothing")
      ->needs(to);
  failover
      .add_flag("--accept-missing", arguments.failover.accepts_missing,
                "Fail over even to a site that lacks tables")
      ->needs("--hard");
  add_time(failover, "--if-replicated-through", "Refuse unless everything before that time has arrived",
           arguments.failover.through_ms)
      ->needs(to);
  CLI::App& reset = add(reset_command, "reset", "Migrate every table of a migration again");
  reset.add_option("JOB", arguments.first, "The migration's name")->required();
  reset.add_flag("--yes", arguments.yes, "Do not ask first");
  CLI::App& cut =
      add(cut_over_command, "cut-over", "End the migration of tables, after a last pass and a check");
  cut.add_option("JOB", arguments.first, "The migration's name")->required();
  cut.add_option("SCOPE", arguments.scopes, "Every table by default");
  cut.add_flag("--dry-run", arguments.dry_run, "Say what the last pass would do, and write nothing");
  cut.add_flag("--yes", arguments.yes, "Do not ask first");
  CLI::App& resync = add(resync_command, "resync", "Load a table of a stream again");
  resync.add_option("JOB", arguments.first, "The stream's name")->required();
  resync.add_option("TABLE", arguments.second, "Its name in the source, or in the target")->required();
  add(forget_slots_command, "forget-slots", "Give up on the slots that a stream had before an edit")
      .add_option("JOB", arguments.first, "The stream's name")
      ->required();
  add(stop_command, "stop", "Stop a job of a service")
      .add_option("JOB", arguments.first, "The job's name")
      ->required();
}

void add_stream_commands(CLI::App& program, Arguments& arguments) {
  CLI::App& tail = add_command(program, tail_command, "tail",
                               "Print a stream's changes as JSON lines, without consuming them", arguments);
  tail.add_option("JOB", arguments.first, "The stream's name")->required();
  tail.add_flag("--once", arguments.once, "Stop at the present");
  add_command(program, drop_slot_command, "drop-slot",
              "Remove a stream's slot and publication from PostgreSQL", arguments)
      .add_option("JOB", arguments.first, "The stream's name")
      ->required();
}

void add_commands(CLI::App& program, Arguments& arguments) {
  CLI::App& copy =
      add_command(program, copy_command, "copy", "Copy one table, or what is new in it", arguments);
  copy.add_option("SRC", arguments.first, kSideHelp)->required();
  copy.add_option("DST", arguments.second, "The same; CATALOG: alone keeps the name")->required();
  add_table_options(copy, arguments);
  add_write_options(copy, arguments);
  add_transfer_options(copy, arguments);

  CLI::App& run = add_command(program, run_job_command, "run", "Run a job of the config file", arguments);
  run.add_option("JOB", arguments.first, "The job's name")->required();
  run.add_flag("--once", arguments.once, "Catch a continuous job up, and exit");
  add_choice<Engine>(run, "--engine", {"local", "spark"},
                     "What reads and writes the data files; the job's engine by default", arguments.engine);
  add_write_options(run, arguments);
  add_transfer_options(run, arguments);

  CLI::App& verify = add_command(program, verify_command, "verify", "Compare source and target", arguments);
  verify.add_option("JOB_OR_SRC", arguments.first, "A job's name, or a table as for copy")->required();
  verify.add_option("DST", arguments.second, "That table's replica");
  add_choice<Depth>(verify, "--depth", depth_names(), "How far to look; files by default",
                    arguments.check.depth);
  verify.add_flag("--repair", arguments.check.repair, "Restore what is missing or damaged from the source");
  verify.add_flag("--overwrite", arguments.check.overwrite,
                  "Let the repair replace what may not be serac's, or may be the intact side");
  verify.add_flag("--repair-source", arguments.check.repair_source,
                  "Restore what the source has lost from the replica");
  verify
      .add_flag("--scrub", arguments.check.scrub,
                "Check the replica against its checksums, and ask nothing of the source")
      ->excludes("--repair")
      ->excludes("--repair-source");
  add_choice<Engine>(verify, "--engine", {"local", "spark"}, "What reads the data files; local by default",
                     arguments.engine);
  verify.parse_complete_callback([&] {
    arguments.engine = arguments.engine.value_or(Engine::kLocal);
    if ((arguments.check.scrub || arguments.check.repair_source) && verify.count("--depth") == 0)
      arguments.check.depth = Depth::kBytes;
  });
  add_table_options(verify, arguments);
  add_transfer_options(verify, arguments);

  add_restore_commands(program, arguments);
  add_salvage_commands(program, arguments);
  add_stream_commands(program, arguments);
  add_command(program, worker_command, "worker", "Do the tasks on standard input, for --engine spark",
              arguments);
  add_explorer_commands(program, arguments);
  add_serve_command(program, arguments);
  add_client_commands(program, arguments);
  CLI::App& demo = add_command(program, demo_command, "demo",
                               "Replicate and verify sample tables in a scratch folder", arguments);
  demo.add_flag("--serve", arguments.serve, "Open the console on sample tables that keep changing");
  demo.add_option("--listen", arguments.server.listen, "Where it listens")
      ->type_name("HOST:PORT")
      ->capture_default_str();
}

}  // namespace

std::optional<int> parse_arguments(int argc, char** argv, Arguments& arguments) {
  CLI::App program("Keeps an independent copy of Apache Iceberg tables in another catalog and store.",
                   "serac");
  program.set_version_flag("--version", "serac " SERAC_VERSION);
  program.require_subcommand(1);
  add_commands(program, arguments);
  Strings commands;
  for (const CLI::App* command : program.get_subcommands({})) commands.push_back(command->get_name());

  if (argc < 2) {
    print_to_stderr(program.help());
    return kExitUsage;
  }
  if (argv[1][0] != '-' && !std::ranges::contains(commands, argv[1])) {
    print_to_stderr(format("serac: there is no command '{}'{}\n", argv[1], suggestion(argv[1], commands)));
    return kExitUsage;
  }
  try {
    program.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? kExitWell : kExitUsage;
  }
  arguments.moved |= !arguments.moved_from.empty();
  return std::nullopt;
}

}  // namespace serac
