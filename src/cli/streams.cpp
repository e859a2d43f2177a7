#include "cli/client.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "jobs/kinds.h"
#include "stream/stream.h"

namespace serac {
namespace {

Stream stream_of(const Arguments& arguments) {
  return load_job(arguments.config_file, arguments.first).job_as<Stream>(arguments.first, "stream");
}

}  // namespace

int resync_command(const Arguments& arguments) {
  const Json request = Json::object({{"table", arguments.second}});
  if (uses_service(arguments)) {
    ask(arguments, "POST", format("streams/{}/resync", percent_encode(arguments.first)), request);
  } else {
    resync_table(stream_of(arguments), arguments.second);
  }
  return answer(arguments, request,
                format("{} is loaded again as soon as the stream runs\n", arguments.second));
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
  if (job.is_from_kafka()) fail(Fault::kUsage, "a stream from Kafka has no slot");
  const auto left = drop_slot(job);
  if (left.has_slot)
    fail(Fault::kRefused, "slot {} stays, since serac cannot tell that it made it", job.slot);
  return answer(arguments, Json::object({{"slot", job.slot}}),
                left.has_publication || !job.publication.empty()
                    ? format("slot {} is gone, and publication {} stays\n", job.slot, job.publication_name())
                    : format("slot and publication {} are gone\n", job.slot));
}

}  // namespace serac
