#include "transfer/spark_engine.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <algorithm>
#include <csignal>
#include <filesystem>
#include <ranges>

#include "base/bytes.h"
#include "base/clock.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/stop.h"
#include "storage/local/file.h"
#include "storage/path.h"

namespace serac {
namespace {

#ifdef __clang__
#pragma clang diagnostic ignored "-Wc23-extensions"
#endif
// NOLINTNEXTLINE(*-avoid-c-arrays)
constexpr char kDriverSource[] = {
#embed "spark_driver.py" suffix(, 0)
};

// Many, so that Spark can even out slow machines; large, so that starting a task costs little.
constexpr std::uint64_t kFewestShards = 16;
constexpr std::uint64_t kBytesPerShard = 4 * kGiB;
constexpr std::size_t kFilesPerShard = 2000;

Strings submit_command(const std::string& folder) {
  const std::optional<std::string> home = environment_variable("SPARK_HOME");
  Strings words{home && !home->empty() ? join_path(*home, "bin/spark-submit") : "spark-submit"};
  for (std::string& word : split(environment_variable("SERAC_SPARK_ARGS").value_or(""), ' ')) {
    if (!word.empty()) words.push_back(std::move(word));
  }
  words.append_range(Strings{
      "--deploy-mode", "client", join_path(folder, "spark_driver.py"), folder,
      environment_variable("SERAC_LAUNCHER").value_or(std::filesystem::read_symlink("/proc/self/exe"))});
  return words;
}

pid_t spawn(Strings words, const std::string& log) {
  std::vector<char*> arguments;
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log.c_str(), O_WRONLY | O_CREAT, S_IRUSR | S_IWUSR);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  // It would inherit that serac's threads block signals.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  const int code = posix_spawnp(&child, arguments.front(), &files, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (code != 0)
    fail(Fault::kFailed, "cannot run {}: {}. Set SPARK_HOME, or put spark-submit on the PATH", words.front(),
         std::generic_category().message(code));
  return child;
}

// Only its owner may look inside.
class ScratchFolder {
 public:
  ScratchFolder() {
    if (mkdtemp(path.data()) == nullptr) fail_with_errno("create", path);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }

  std::string path = std::filesystem::temp_directory_path() / "serac-spark-XXXXXX";
};

}  // namespace

// spark_driver.py says how the two talk.
class SparkEngine::Driver {
 public:
  Driver() {
    files_.create(file("spark_driver.py"), static_cast<const char*>(kDriverSource));
    files_.create(file("alive"), "");
    alive_.emplace(File::open_to_read(file("alive"))).try_lock();
    child_ = spawn(submit_command(folder_.path), file("log"));
  }

  ~Driver() {
    alive_.reset();
    const StopScope shielded;
    for (const double deadline = steady_seconds() + 10; !has_ended(); usleep(20'000)) {
      if (steady_seconds() > deadline) kill(child_, SIGKILL);
    }
  }

  bool has_ended() {
    const std::scoped_lock lock(mutex_);
    has_ended_ = has_ended_ || waitpid(child_, nullptr, WNOHANG) != 0;
    return has_ended_;
  }

  void run(const std::string& shards, const std::function<void(const Json& result)>& take) {
    const std::string name = file(random_uuid());
    files_.create(name + ".shards", shards);
    const std::shared_ptr<void> withdrawal(nullptr, [&](void*) { unlink((name + ".shards").c_str()); });
    std::string unread;
    for (std::uint64_t offset = 0;; sleep_seconds(0.02)) {
      const bool had_ended = has_ended();
      const std::optional<File> results = File::open_if_present(name + ".results");
      const std::string more = results ? results->read({offset, results->info().size - offset}) : "";
      offset += more.size();
      unread += more;
      for (std::size_t end = unread.find('\n'); end != std::string::npos;
           unread.erase(0, end + 1), end = unread.find('\n')) {
        const Json line = Json::parse(std::string_view(unread).substr(0, end));
        if (!line.has("done")) {
          take(line);
          continue;
        }
        if (!line.string("error").empty()) fail(Fault::kFailed, "Spark: {}", line.string("error"));
        unlink((name + ".results").c_str());
        return;
      }
      if (had_ended) fail(Fault::kFailed, "spark-submit has ended: {}", last_words());
    }
  }

 private:
  std::string file(std::string_view name) const { return join_path(folder_.path, name); }

  std::string last_words() const {
    Strings lines = split(files_.stat(file("log")) ? files_.read(file("log")) : "", '\n');
    std::erase_if(lines, [](const std::string& line) {
      return line.empty() || line.starts_with('\t') || line.contains(" INFO ");
    });
    return join(std::span(lines).last(std::min<std::size_t>(lines.size(), 3)), "\n");
  }

  ScratchFolder folder_;
  Storage files_;
  std::optional<File> alive_;
  pid_t child_ = 0;
  std::mutex mutex_;
  bool has_ended_ = false;
};

std::shared_ptr<SparkEngine::Driver> SparkEngine::running_driver() {
  const std::scoped_lock lock(mutex_);
  if (!driver_ || driver_->has_ended()) driver_ = std::make_shared<Driver>();
  return driver_;
}

void SparkEngine::run(const Json& common, const std::vector<ShardTask>& tasks, const Listener& on_done) {
  std::uint64_t bytes = 0;
  for (const ShardTask& task : tasks) bytes += task.size;
  std::vector<std::vector<std::size_t>> waiting =
      divide_evenly(tasks, std::max({kFewestShards, bytes / kBytesPerShard, tasks.size() / kFilesPerShard}));
  std::string shards;
  for (std::size_t number = 0; number < waiting.size(); ++number) {
    Json shard = common;
    shard.set("shard", number);
    for (const std::size_t index : waiting[number]) add_to_shard(shard, tasks[index]);
    shards += shard.dump() + '\n';
  }
  running_driver()->run(shards, [&](const Json& result) {
    const std::vector<Json>& results = task_results_in(result);
    std::vector<std::size_t>& indexes = waiting.at(static_cast<std::size_t>(result.integer("shard")));
    // A task that Spark has run twice reports twice.
    if (results.size() != indexes.size()) return;
    on_done(indexes, results);
    indexes.clear();
  });
  if (!std::ranges::all_of(waiting, std::ranges::empty))
    fail(Fault::kFailed, "Spark has not reported on every shard");
}

}  // namespace serac
