#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "config/config_file.h"
#include "stream/stream.h"

namespace serac {
namespace {

Stream stream_of(const Arguments& arguments) {
  return load_config(arguments.config_file).job_as<Stream>(arguments.first, "stream");
}

}  // namespace

int resync_command(const Arguments& arguments) {
  const Json request = Json::object({{"table", arguments.second}});
  if (uses_service(arguments)) {
    ask(arguments, "POST", cat("streams/{}/resync", percent_encode(arguments.first)), request);
  } else {
    resync_table(stream_of(arguments), arguments.second);
  }
  print(arguments.json ? request.dump() + '\n'
                       : cat("{} is loaded again as soon as the stream runs\n", arguments.second));
  return kExitWell;
}

int tail_command(const Arguments& arguments) {
  Progress progress(false);
  tail_stream(
      stream_of(arguments), arguments.once, [](const Json& change) { print(change.dump() + '\n'); },
      progress);
  return kExitWell;
}

int drop_slot_command(const Arguments& arguments) {
  const Stream job = stream_of(arguments);
  if (job.postgres.empty()) fail(Fault::kUsage, "a stream from Kafka has no slot");
  drop_slot(job);
  print(arguments.json ? Json::object({{"slot", job.slot}}).dump() + '\n'
                       : cat("slot and publication {} are gone\n", job.slot));
  return kExitWell;
}

}  // namespace serac
