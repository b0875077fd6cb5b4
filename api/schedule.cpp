#include "api/espalier/espalier.h"

#include "core/load/worker.h"
#include "core/publish/exporting.h"
#include "core/session/engine_thread.h"
#include "core/session/opening.h"
#include "core/session/session.h"
#include "core/steps/parameter_names.h"

#include <QFileInfo>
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
  for (const auto& [name, value] : options.extents)
    settings.extents[name] = value;
  if (options.compiler)
    settings.compiler = compilerNamed(*options.compiler);
  settings.flags = options.flags.value_or(settings.flags);
  settings.threads = options.threads.value_or(settings.threads);
  settings.seconds = options.seconds.value_or(settings.seconds);
  settings.verifyOnly = options.verifyOnly;
  return settings;
}

} // namespace

/// A Session needs one thread for all its life, with a large stack; the caller's may be neither.
class Schedule::Implementation {
public:
  Implementation() = default;
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() {
    run([this](const Cancel&) { session.reset(); });
  }

  /// The result of `work(cancel)`, which is done on the session's thread.
  template <typename Work>
  std::invoke_result_t<Work, const Cancel&> run(const Work& work) {
    using Result = std::invoke_result_t<Work, const Cancel&>;
    const Cancel cancel;
    const auto task = std::make_shared<std::packaged_task<Result()>>([&] { return work(cancel); });
    auto result = task->get_future();
    thread.post({}, [task](Engine*) { (*task)(); }, cancel);
    try {
      return result.get();
    } catch (const espalier::Cancelled& stop) {
      throw Cancelled(stop.what());
    } catch (const espalier::Error& failure) {
      throw Error(failure.what());
    }
  }

  RunSettings settingsWith(const RunOptions& options) {
    requireParameters(session->engine().region(), options.sizes, session->engine().input().path);
    RunSettings settings = withOptions(session->workspace().settings, options);
    settings.sizes = inModelNames(settings.sizes, session->engine().region());
    return settings;
  }

  std::optional<Session> session;
  Steps steps; ///< The session's, for steps() to refer to.
  /// For the last state of each plan, the state at which the plan started.
  std::map<int, int> planStarts;
  EngineThread thread;
};

Schedule::Schedule(const std::string& path, const LoadOptions& options)
    : self_(std::make_unique<Implementation>()) {
  [[maybe_unused]] static const bool located = (locateWorker(), true);
  self_->run([&](const Cancel& cancel) {
    Session& session = self_->session.emplace(
        openAnyFile({path, options.text, options.flags, options.viaIr, nullptr, options.line},
                    options.function, options.region),
        options.timeLimit);
    session.engine().prepare(cancel);
    const Steps pending = session.claimPending();
    session.take(session.judge({pending}, cancel));
    self_->steps = session.steps();
  });
}

Schedule::Schedule(Schedule&& other) noexcept = default;
Schedule& Schedule::operator=(Schedule&& other) noexcept = default;
Schedule::~Schedule() = default;

void Schedule::configure(const RunOptions& options) {
  self_->run([&](const Cancel&) { self_->session->setSettings(self_->settingsWith(options)); });
}

Verdict Schedule::apply(const std::string& step, bool force) {
  return self_->run([&](const Cancel& cancel) {
    Session& session = *self_->session;
    const Attempt outcome = session.judge({{step}, force ? Steps{step} : Steps()}, cancel);
    if (outcome.stop && !outcome.stop->verdict)
      throw Error(outcome.stop->whyNot);
    Verdict verdict =
        published(outcome.stop             ? *outcome.stop->verdict
                  : !outcome.taken.empty() ? outcome.taken.back().verdict
                                           : session.engine().verdict(steps(), cancel));
    verdict.notes = outcome.notes();
    if (verdict.kind == Verdict::Kind::Illegal)
      verdict.repairs = session.engine().repairs(steps(), step, cancel);
    if (!outcome.stop && !outcome.taken.empty()) {
      const int from = session.history().current();
      session.take(outcome);
      self_->planStarts[session.history().current()] = from;
      self_->steps = session.steps();
    }
    return verdict;
  });
}

void Schedule::undo() {
  Session& session = *self_->session;
  if (!session.history().canUndo())
    return;
  const int current = session.history().current();
  const auto plan = self_->planStarts.find(current);
  session.goTo(plan == self_->planStarts.end() ? session.history().at(current).parent
                                               : plan->second);
  self_->steps = session.steps();
}

const std::vector<std::string>& Schedule::steps() const {
  return self_->steps;
}

void Schedule::reload(const std::optional<std::string>& text) {
  self_->run([&](const Cancel& cancel) {
    using Change = Reloaded::Change;
    const Change change = self_->session->reload(text, {}, cancel);
    if (change == Change::Vanished || change == Change::Returned)
      self_->planStarts.clear();
    self_->steps = self_->session->steps();
  });
}

void Schedule::cancel() {
  self_->thread.interrupt();
}

Verdict Schedule::verdict() const {
  return self_->run([&](const Cancel& cancel) {
    return published(self_->session->engine().verdict(steps(), cancel));
  });
}

std::string Schedule::code() const {
  return self_->run([&](const Cancel& cancel) {
    return self_->session->engine()
        .code(steps(), cancel, self_->session->workspace().settings)
        .text();
  });
}

std::string Schedule::exportAs(const std::string& format, bool force) const {
  return self_->run([&](const Cancel& cancel) {
    Session& session = *self_->session;
    return exportText(session.engine(), steps(),
                      withWorkspace({.format = format, .force = force}, session.workspace()),
                      cancel);
  });
}

Measurement Schedule::measure(const RunOptions& options) const {
  return self_->run([&](const Cancel& cancel) {
    return published(
        self_->session->measure(self_->settingsWith(options), options.progress, cancel));
  });
}

} // namespace espalier::api
