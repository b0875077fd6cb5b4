#include "api/espalier/espalier.h"

#include "api/blocking_thread.h"
#include "api/compiled_region.h"
#include "api/published.h"
#include "core/engine/step_line.h"
#include "core/engine/tuning.h"
#include "core/model/tools.h"
#include "core/publish/exporting.h"
#include "core/session/opening.h"
#include "core/session/session.h"
#include "core/steps/parameter_names.h"
#include "core/target/launcher.h"

#include <QFileInfo>
#include <fmt/format.h>

#include <dlfcn.h>

namespace espalier::api {
namespace {

/// The program that uses this library may be anywhere, so the worker is found from the library.
void locatePrograms() {
  Dl_info library;
  if (dladdr(reinterpret_cast<void*>(&locatePrograms), &library) != 0)
    setProgramFolder(QFileInfo(library.dli_fname).canonicalPath().toStdString() +
                     "/" ESPALIER_PROGRAMS_FROM_LIBRARY);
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
  settings.patience = options.patience.value_or(settings.patience);
  settings.verifyOnly = options.verifyOnly;
  if (settings.threads < 0 || !(settings.seconds >= 0) || !(settings.patience >= 0))
    throw Error("threads, seconds and patience cannot be negative");
  return settings;
}

LoadRequest requestFor(const std::string& path, const LoadOptions& options) {
  [[maybe_unused]] static const bool located = (locatePrograms(), true);
  if (!(options.timeLimit > 0))
    throw Error("the time limit must be positive");
  return {path, options.text, options.flags, options.viaIr, nullptr, options.line};
}

} // namespace

FileContents scan(const std::string& path, const LoadOptions& options) {
  const LoadRequest request = requestFor(path, options);
  return BlockingThread(options.interrupted).run([&](const Cancel& cancel) {
    return published(openFile(request, {}, cancel).input->file);
  });
}

/// A Session needs one thread for all its life, with a large stack; the caller's may be neither.
class Schedule::Implementation : public BlockingThread {
public:
  using BlockingThread::BlockingThread;
  Implementation(const Implementation&) = delete;
  Implementation& operator=(const Implementation&) = delete;
  ~Implementation() {
    interrupted = nullptr;
    run([this](const Cancel&) { session.reset(); });
  }

  Engine& engine() { return session->engine(); }

  Sizes sizesInModel(const Sizes& sizes) {
    requireParameters(engine().region(), sizes, engine().input().path, "the size");
    return inModelNames(sizes, engine().region());
  }

  RunSettings settingsWith(const RunOptions& options, const Cancel& cancel) {
    requireParameters(engine().region(), options.sizes, engine().input().path, "the size");
    RunSettings settings = withOptions(session->workspace().settings, options);
    settings.sizes = inModelNames(settings.sizes, engine().region());
    if (!options.launchers)
      return settings;
    settings.machines.clear();
    if (std::ranges::count(*options.launchers, "") > 0)
      throw Error("a launcher is a command, such as 'ssh node7'");
    return options.launchers->empty()
               ? settings
               : withLaunchers(settings, *options.launchers, !options.compiler, cancel);
  }

  ExportRequest exportRequest(const std::string& format, bool force) const {
    return withWorkspace({.format = format, .force = force}, session->workspace());
  }

  /// Of the last step that was judged. Throws if one does not apply.
  Verdict verdictOf(const Attempt& outcome, const Cancel& cancel) {
    if (outcome.stop && !outcome.stop->verdict)
      throw Error(outcome.stop->whyNot);
    Verdict verdict = published(outcome.stop             ? *outcome.stop->verdict
                                : !outcome.taken.empty() ? outcome.taken.back().verdict
                                                         : engine().verdict(steps, cancel));
    verdict.notes = outcome.notes();
    return verdict;
  }

  /// Takes all of its steps or none, so that one undo() takes them back.
  void take(const Attempt& outcome) {
    if (outcome.stop || outcome.taken.empty())
      return;
    const int from = session->history().current();
    session->take(outcome);
    planStarts[session->history().current()] = from;
    steps = session->steps();
  }

  std::optional<Session> session;
  Steps steps; ///< The session's, for steps() to refer to.
  /// For the last state of each plan, the state at which the plan started.
  std::map<int, int> planStarts;
};

Schedule::Schedule(const std::string& path, const LoadOptions& options)
    : self_(std::make_unique<Implementation>(options.interrupted)) {
  const LoadRequest request = requestFor(path, options);
  self_->run([&](const Cancel& cancel) {
    Session& session = self_->session.emplace(
        openAnyFile(request, options.function, options.region, cancel), options.timeLimit);
    session.engine().prepare(cancel);
    const Steps pending = session.claimPending();
    session.take(session.judge({pending}, cancel));
    self_->steps = session.steps();
  });
}

Schedule::Schedule(std::unique_ptr<Implementation> self) : self_(std::move(self)) {}
Schedule::Schedule(Schedule&& other) noexcept = default;

Schedule& Schedule::operator=(Schedule&& other) noexcept {
  const Schedule replaced(std::exchange(self_, std::move(other.self_)));
  return *this;
}

Schedule::~Schedule() {
  // Waiting for a thread that this process does not have would never end.
  if (self_ && self_->isInherited())
    std::ignore = self_.release();
}

Schedule Schedule::copy() const {
  auto twin = std::make_unique<Implementation>(self_->interrupted);
  auto [workspace, timeLimit] = self_->run([&](const Cancel&) {
    twin->steps = self_->steps;
    twin->planStarts = self_->planStarts;
    return std::pair(self_->session->workspace(), self_->engine().timeLimit());
  });
  twin->run([&](const Cancel& cancel) {
    twin->session.emplace(std::move(workspace), timeLimit).engine().prepare(cancel);
  });
  return Schedule(std::move(twin));
}

void Schedule::configure(const RunOptions& options) {
  self_->run([&](const Cancel& cancel) {
    self_->session->setSettings(self_->settingsWith(options, cancel));
  });
}

Verdict Schedule::apply(const std::string& step, bool force) {
  if (const Steps several = splitSteps(step); several.size() > 1) {
    // This throws, before any is taken, if one does not apply.
    self_->run([&](const Cancel& cancel) {
      self_->verdictOf(self_->session->judge({several, force ? several : Steps()}, cancel), cancel);
    });
    Verdict verdict;
    for (const std::string& one : several) {
      verdict = apply(one, force);
      if (!force && verdict.refused())
        break;
    }
    return verdict;
  }
  return self_->run([&](const Cancel& cancel) {
    const Attempt outcome = self_->session->judge({{step}, force ? Steps{step} : Steps()}, cancel);
    Verdict verdict = self_->verdictOf(outcome, cancel);
    if (verdict.kind == Verdict::Kind::Illegal)
      verdict.repairs = self_->engine().repairs(steps(), step, cancel);
    self_->take(outcome);
    return verdict;
  });
}

Verdict Schedule::check(const std::string& step) const {
  return self_->run([&](const Cancel& cancel) {
    return self_->verdictOf(self_->session->judge({splitSteps(step)}, cancel), cancel);
  });
}

void Schedule::undo() {
  self_->run([&](const Cancel&) {
    Session& session = *self_->session;
    if (!session.history().canUndo())
      return;
    const int current = session.history().current();
    const auto plan = self_->planStarts.find(current);
    session.goTo(plan == self_->planStarts.end() ? session.history().at(current).parent
                                                 : plan->second);
    self_->steps = session.steps();
  });
}

const std::vector<std::string>& Schedule::steps() const {
  return self_->steps;
}

std::vector<std::string> Schedule::recipe() const {
  return self_->run([&](const Cancel&) { return self_->steps; });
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
  self_->cancel();
}

Region Schedule::region() const {
  return self_->run([&](const Cancel&) { return published(self_->engine().region()); });
}

FileContents Schedule::contents() const {
  return self_->run([&](const Cancel&) { return published(self_->engine().input().file); });
}

Verdict Schedule::verdict() const {
  return self_->run(
      [&](const Cancel& cancel) { return published(self_->engine().verdict(steps(), cancel)); });
}

TreeNode Schedule::tree() const {
  return self_->run(
      [&](const Cancel& cancel) { return publishedTree(self_->engine(), steps(), false, cancel); });
}

TreeNode Schedule::islTree() const {
  return self_->run(
      [&](const Cancel& cancel) { return publishedTree(self_->engine(), steps(), true, cancel); });
}

Model Schedule::model() const {
  return self_->run(
      [&](const Cancel& cancel) { return published(self_->engine().model(steps(), cancel)); });
}

std::vector<Dependence> Schedule::dependences() const {
  return self_->run([&](const Cancel& cancel) {
    return published(self_->engine().dependences(steps(), cancel));
  });
}

std::vector<Suggestion> Schedule::suggestions(const std::string& loop) const {
  return self_->run([&](const Cancel& cancel) {
    const Target target = targetFor(self_->session->workspace().settings);
    return published(self_->engine().suggestions(steps(), loop, target, cancel));
  });
}

std::string Schedule::code() const {
  return self_->run([&](const Cancel& cancel) {
    return self_->engine().code(steps(), cancel, self_->session->workspace().settings).text();
  });
}

std::string Schedule::exportAs(const std::string& format, bool force) const {
  return self_->run([&](const Cancel& cancel) {
    return exportText(self_->engine(), steps(), self_->exportRequest(format, force), cancel);
  });
}

void Schedule::exportTo(const std::string& path, const std::string& format, bool force) const {
  self_->run([&](const Cancel& cancel) {
    exportFile(self_->engine(), steps(), self_->exportRequest(format, force), path, cancel);
  });
}

std::string Schedule::figure(const std::string& name, const Sizes& sizes) const {
  return self_->run([&](const Cancel& cancel) {
    // The figure of a refused schedule shows what is broken, and says so in its heading.
    ExportRequest request = self_->exportRequest("svg", true);
    request.figure = name;
    request.sizes = self_->sizesInModel(sizes);
    return exportText(self_->engine(), steps(), request, cancel);
  });
}

Measurement Schedule::measure(const RunOptions& options) const {
  return self_->run([&](const Cancel& cancel) {
    return published(
        self_->session->measure(self_->settingsWith(options, cancel), options.progress, cancel));
  });
}

Tuning Schedule::tune(const TuneOptions& options) {
  return self_->run([&](const Cancel& cancel) {
    if (!(options.budget > 0))
      throw Error("the budget must be positive");
    TuneSettings settings{.run = self_->settingsWith(options.run, cancel),
                          .budget = options.budget,
                          .seed = options.seed,
                          .reassociate = options.reassociate};
    for (const Sizes& sizes : options.sizeSets)
      settings.sizeSets.push_back({self_->sizesInModel(sizes)});
    const Cancel stop;
    const auto report = [&](const espalier::TuneProgress& progress) {
      if (options.callback && options.callback(published(progress)))
        stop.request();
    };
    const TuneResult result = tuneState(self_->engine(), steps(), settings, report, stop, cancel);
    cancel.throwIfRequested();
    if (result.measurement.verified)
      self_->take(self_->session->judge({result.recipe}, cancel));
    return published(result);
  });
}

Kernel Schedule::compile(const CompileOptions& options) const {
  return self_->run([&](const Cancel& cancel) {
    if (options.run.launchers && !options.run.launchers->empty())
      throw Error("a compiled region runs in this process, so it takes no launcher");
    ExportRequest request = self_->exportRequest("c", options.force);
    request.settings = self_->settingsWith(options.run, cancel);
    request.settings.machines.clear();
    return Kernel(std::make_shared<Kernel::Implementation>(self_->engine(), steps(), request,
                                                           options.checkIndices, cancel));
  });
}

} // namespace espalier::api
