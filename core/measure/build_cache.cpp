#include "core/measure/build_cache.h"

#include "core/measure/build_inputs.h"
#include "core/model/error.h"
#include "core/target/cache.h"
#include "core/target/compiler.h"

#include <QDeadlineTimer>
#include <fmt/format.h>

#include <list>

namespace espalier {
namespace {

constexpr std::chrono::seconds buildLimit{600};

/// What is remembered of a build, under its key.
struct Entry {
  std::string contents; ///< The digest of the output, which also names its file.
  std::string messages;
  std::string linkedStamps; ///< The digest of the stamps that `linked` had.
  std::vector<std::string> linked;

  std::vector<std::string> record() const {
    std::vector<std::string> fields = {contents, messages, linkedStamps};
    fields.insert(fields.end(), linked.begin(), linked.end());
    return fields;
  }
  static Entry from(const std::vector<std::string>& fields) {
    return {fields.at(0), fields.at(1), fields.at(2), {fields.begin() + 3, fields.end()}};
  }
};

/// One job at work. It runs the preprocessor to learn the job's key, and then the compiler if the
/// cache has nothing sound under that key.
class Compilation {
public:
  Compilation(const Executor& executor, const BuildJob& job, Built& result)
      : executor_(executor), job_(job), result_(result), folder_(executor) {
    executor.put(folder_.path(), job.files);
    if (job.selfContained)
      findOrCompile({});
    else
      spawn(preprocessorArguments(job));
  }

  /// Waits a moment. Returns true once the result is there.
  bool advance() {
    if (!compiler_)
      return true;
    const std::optional<Ending> ending = compiler_->wait(pollInterval / 2);
    if (!ending) {
      if (deadline_.hasExpired())
        throw RunError(fmt::format("{} did not build within {} s", job_.what, buildLimit.count()));
      return false;
    }
    compiler_.reset();
    if (key_.empty())
      findOrCompile(*ending);
    else
      store(*ending);
    return !compiler_;
  }

private:
  void spawn(const std::vector<std::string>& arguments) {
    compiler_ =
        executor_.spawn(compilerCommand(executor_, job_.compiler, arguments, folder_.path()));
  }

  Built builtFrom(const Entry& entry) const {
    return {fmt::format("{}/{}.out", executor_.cacheFolder(), entry.contents), entry.messages};
  }

  bool isSound(const Entry& entry) const {
    const std::string path = builtFrom(entry).path;
    return digest(executor_.stamps(entry.linked)) == entry.linkedStamps &&
           digest({executor_.get(path).value_or("")}) == entry.contents &&
           executor_.isExecutable(path);
  }

  void findOrCompile(const Ending& preprocessed) {
    key_ = buildKey(executor_, job_, preprocessed, folder_.path());
    if (const auto record = recall(executor_, key_);
        record && preprocessed.succeeded() && isSound(Entry::from(*record))) {
      result_ = builtFrom(Entry::from(*record));
      return;
    }
    std::vector<std::string> arguments = job_.arguments;
    arguments.insert(arguments.end(), {traceLinker, "-o", "output"});
    spawn(arguments);
  }

  void store(const Ending& compiled) {
    const std::string output = folder_.path() + "/output";
    const std::optional<std::string> bytes = executor_.get(output);
    if (!compiled.succeeded() || !bytes)
      throw RunError(fmt::format("{} does not build with {}:\n{}", job_.what, job_.compiler,
                                 errorsIn(compiled.errors)));
    Entry entry{.contents = digest({*bytes}),
                .messages = compiled.errors,
                .linked = linkerInputs(executor_, job_, compiled.output, folder_.path())};
    entry.linkedStamps = digest(executor_.stamps(entry.linked));
    result_ = builtFrom(entry);
    executor_.move(output, result_.path);
    remember(executor_, key_, entry.record());
  }

  const Executor& executor_;
  const BuildJob& job_;
  Built& result_;
  ScratchFolder folder_;
  std::string key_; ///< Empty while the preprocessor runs.
  std::unique_ptr<Process> compiler_;
  QDeadlineTimer deadline_{buildLimit};
};

} // namespace

std::vector<Built> buildAll(const Executor& executor, const std::vector<BuildJob>& jobs,
                            const Cancel& cancel) {
  std::vector<Built> results(jobs.size());
  std::list<Compilation> running;
  const auto waitUntilBelow = [&](int count) {
    while (std::ssize(running) >= count) {
      cancel.throwIfRequested();
      running.remove_if([](Compilation& compilation) { return compilation.advance(); });
    }
  };
  const int cores = executor.probe().cores;
  for (size_t at = 0; at < jobs.size(); ++at) {
    waitUntilBelow(cores + 1);
    running.emplace_back(executor, jobs[at], results[at]);
  }
  waitUntilBelow(1);
  return results;
}

} // namespace espalier
