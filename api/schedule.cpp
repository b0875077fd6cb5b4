#include "api/espalier/espalier.h"

#include "core/engine/engine_stack.h"
#include "core/engine/running.h"
#include "core/load/worker.h"
#include "core/publish/exporting.h"
#include "core/session/opening.h"

#include <QFileInfo>
#include <QThreadPool>
#include <fmt/format.h>

#include <dlfcn.h>
#include <future>

namespace espalier::api {
namespace {

/// The program that uses this library may be anywhere, so the worker is found from the library.
void locateWorker() {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(&locateWorker), &library) != 0)
    setWorkerFolder(QFileInfo(library.dli_fname).canonicalPath().toStdString() +
                    "/" ESPALIER_PROGRAMS_FROM_LIBRARY);
}

Verdict::Kind published(espalier::Verdict::Kind kind) {
  switch (kind) {
  case espalier::Verdict::Kind::Legal:
    return Verdict::Kind::Legal;
  case espalier::Verdict::Kind::Illegal:
    return Verdict::Kind::Illegal;
  case espalier::Verdict::Kind::Unchecked:
    return Verdict::Kind::Unchecked;
  case espalier::Verdict::Kind::Unknown:
    break;
  }
  return Verdict::Kind::Unknown;
}

Verdict published(const espalier::Verdict& verdict) {
  return {published(verdict.kind), verdict.reason, verdict.legalWhen};
}

Measurement published(const espalier::Measurement& result) {
  return {.verified = result.verified,
          .verification = result.verification,
          .sizes = result.sizes,
          .threads = result.threads,
          .machine = result.machine,
          .originalSeconds = result.original.median,
          .transformedSeconds = result.transformed.median,
          .speedup = result.speedup,
          .speedupLow = result.speedupLow,
          .speedupHigh = result.speedupHigh};
}

Compiler compilerNamed(const std::string& name) {
  for (const Compiler compiler : {Compiler::Clang, Compiler::Gcc})
    if (toString(compiler) == name)
      return compiler;
  throw Error(fmt::format("there is no compiler '{}'; there are: clang, gcc", name));
}

RunSettings withOptions(RunSettings settings, const RunOptions& options) {
  for (const auto& [name, value] : options.sizes)
    settings.sizes[name] = value;
  for (const auto& [name, value] : options.contents)
    settings.contents[name] = value;
  if (options.compiler)
    settings.compiler = compilerNamed(*options.compiler);
  settings.flags = options.flags.value_or(settings.flags);
  settings.threads = options.threads.value_or(settings.threads);
  settings.seconds = options.seconds.value_or(settings.seconds);
  settings.verifyOnly = options.verifyOnly;
  return settings;
}

} // namespace

/// An Engine needs one thread for all its life, with a large stack; the caller's may be neither.
class Schedule::Implementation {
public:
  Implementation() {
    thread_.setMaxThreadCount(1);
    thread_.setExpiryTimeout(-1);
    thread_.setStackSize(engineStackBytes);
  }
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() {
    run([this] { engine.reset(); });
  }

  /// The result of `work`, which is done on the engine's thread.
  template <typename Work>
  std::invoke_result_t<Work> run(Work work) {
    const auto task =
        std::make_shared<std::packaged_task<std::invoke_result_t<Work>()>>(std::move(work));
    auto result = task->get_future();
    thread_.start([task] { (*task)(); });
    try {
      return result.get();
    } catch (const espalier::Error& failure) {
      throw Error(failure.what());
    }
  }

  Workspace workspace;
  std::unique_ptr<Engine> engine;
  Steps steps;

private:
  QThreadPool thread_;
};

Schedule::Schedule(const std::string& path, const LoadOptions& options)
    : self_(std::make_unique<Implementation>()) {
  [[maybe_unused]] static const bool located = (locateWorker(), true);
  self_->run([&] {
    const Workspace& workspace = self_->workspace = openAnyFile(
        {path, options.text, options.flags, options.viaIr}, options.function, options.region);
    self_->steps = workspace.history().steps();
    self_->engine = std::make_unique<Engine>(workspace.input, workspace.region, options.timeLimit);
    self_->engine->prepare();
  });
}

Schedule::Schedule(Schedule&& other) noexcept = default;
Schedule& Schedule::operator=(Schedule&& other) noexcept = default;
Schedule::~Schedule() = default;

Verdict Schedule::apply(const std::string& step, bool force) {
  return self_->run([&] {
    const StepResult result = self_->engine->apply(steps(), step);
    Verdict verdict = published(result.verdict);
    if (verdict.kind == Verdict::Kind::Illegal)
      verdict.repairs = self_->engine->repairs(steps(), result.step);
    if (force || !verdict.refused())
      self_->steps.push_back(result.step);
    return verdict;
  });
}

void Schedule::undo() {
  if (!steps().empty())
    self_->steps.pop_back();
}

const std::vector<std::string>& Schedule::steps() const {
  return self_->steps;
}

Verdict Schedule::verdict() const {
  return self_->run([&] { return published(self_->engine->verdict(steps())); });
}

std::string Schedule::code() const {
  return self_->run([&] { return self_->engine->code(steps()).text(); });
}

std::string Schedule::exportAs(const std::string& format, bool force) const {
  return self_->run([&] {
    return exportText(*self_->engine, steps(),
                      withWorkspace({.format = format, .force = force}, self_->workspace));
  });
}

Measurement Schedule::measure(const RunOptions& options) const {
  return self_->run([&] {
    requireParameters(self_->engine->region(), options.sizes, self_->engine->input().path);
    return published(
        measureState(*self_->engine, steps(), withOptions(self_->workspace.settings, options)));
  });
}

} // namespace espalier::api
