#include "ui/document/loader.h"

#include "core/load/cxx_fallback.h"
#include "core/load/files.h"
#include "core/publish/source_file.h"
#include "core/session/opening.h"
#include "core/steps/parameter_names.h"
#include "ui/lesson/progress.h"

#include "ui/common/text.h"
#include "ui/document/source_flags.h"

#include <QApplication>
#include <QFileDialog>
#include <QFileInfo>

namespace espalier::ui {
namespace {

QString nameOf(const std::string& path) {
  return QFileInfo(qs(path)).fileName();
}

/// A file that does not load, as an input without regions, so that it can be mended in the window.
std::shared_ptr<const Input> draftOf(const LoadRequest& request, const InputError& error) {
  constexpr qint64 mostBytes = 1 << 20;
  const bool c = isCompiled(request.path);
  Input draft{
      .kind = c ? InputKind::C : InputKind::Isl, .path = request.path, .line = request.line};
  draft.file.diagnostics = error.diagnostics();
  QFile file(qs(request.path));
  if (request.text)
    draft.text = *request.text;
  else if (QFileInfo(file).isFile() && file.size() <= mostBytes && file.open(QIODevice::ReadOnly))
    draft.text = file.readAll().toStdString();
  else
    return nullptr;
  return draft.text.find('\0') == std::string::npos ? std::make_shared<Input>(draft) : nullptr;
}

} // namespace

Opening openingOf(const Lesson& lesson) {
  return {.request = lesson.kernel, .scratch = true, .lesson = std::make_shared<Lesson>(lesson)};
}

struct Loader::Reading {
  Workspace workspace; ///< After a problem, its input is whatever could be read, or null.
  QString problem;
};

Loader::Loader(Lanes& lanes, Document& document, Notices& notices, Stepper& stepper)
    : document_(document), notices_(notices), stepper_(stepper), job_(lanes.files),
      reloading_(lanes.files) {
  // Editors save in several moves, some of which replace the file.
  settling_.setSingleShot(true);
  settling_.setInterval(200);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
  // A file that was removed is no longer watched, but its folder tells when it is back.
  connect(&watcher_, &QFileSystemWatcher::directoryChanged, this, [this] {
    if (watcher_.files().isEmpty())
      settling_.start();
  });
  connect(&lanes.verdicts, &Lane::busyChanged, this, [this] {
    if (waiting_)
      follow(std::exchange(waiting_, nullptr));
  });
  connect(&settling_, &QTimer::timeout, this, &Loader::changedOnDisk);
}

Loader::Reading Loader::read(const LoadRequest& request,
                             const std::function<void(Reading&)>& arrange, const Cancel& cancel) {
  Reading reading;
  try {
    reading.workspace.input = load(request, cancel);
    arrange(reading);
  } catch (const InputError& error) {
    reading.problem = QString::fromUtf8(error.what()).trimmed();
    if (!reading.workspace.input)
      reading.workspace.input = draftOf(request, error);
  }
  return reading;
}

void Loader::open(const Opening& opening) {
  job_.start(
      [this, opening](Engine*, const Cancel& cancel) -> Lane::Reply {
        if (!opening.lesson && isLessonPath(opening.request.path))
          return [this, lesson = readLesson(opening.request.path)] { open(openingOf(lesson)); };
        const auto choose = [&](Reading& reading) {
          Workspace& workspace = reading.workspace;
          if (!isWorkspacePath(opening.request.path))
            workspace.input =
                throughIrIfNeeded(workspace.input, opening.request, opening.function, cancel);
          workspace.choose(chooseRegion(*workspace.input, opening.function, opening.region));
        };
        Reading reading;
        if (!isWorkspacePath(opening.request.path)) {
          reading = read(opening.request, choose, cancel);
        } else {
          reading.workspace = openWorkspace(opening.request.path, cancel);
          if (opening.request.line != 0 || opening.function || opening.region)
            reading.workspace = atLine(reading.workspace, opening.request.line, cancel);
          if (opening.function || opening.region)
            choose(reading);
        }
        return [this, opening, reading] {
          // With nothing to lose, a faulty file is shown so that it can be mended.
          if (reading.problem.isEmpty() || (!document_.input() && reading.workspace.input))
            adopt(opening, reading);
          else
            refuse(opening, reading);
        };
      },
      notices_.failure(nameOf(opening.request.path) + " cannot be opened"));
}

void Loader::adopt(const Opening& opening, const Reading& reading) {
  leave();
  Workspace workspace = reading.workspace;
  const std::vector<RegionDescription>& regions = workspace.input->file.regions;
  for (const auto& [name, value] :
       regions.empty() ? opening.sizes : inModelNames(opening.sizes, regions[workspace.region]))
    workspace.settings.sizes[name] = value;
  if (opening.threads > 0)
    workspace.settings.threads = opening.threads;
  opening_ = opening;
  if (opening.lesson)
    beginLessonHere(workspace, *opening.lesson);
  else
    opening_.lesson = reopenedLesson(workspace);
  workspace.pending = {};
  findings_ = workspace.input->file;
  const Input& input = *workspace.input;
  const bool own = !opening.scratch && !opening.request.text && !input.isExcerpt() &&
                   extensionOf(input.path) != "bc" && QFileInfo(qs(input.path)).isFile();
  onDisk_ = own ? std::optional(input.text) : std::nullopt;
  document_.replace(std::move(workspace), false);
  watch();
  Q_EMIT opened();
  Q_EMIT attempted();
  if (!reading.problem.isEmpty())
    showProblem(reading);
  else
    showOpened(reading);
}

/// Goes on where the work was left, and then with the steps of the command line.
void Loader::showOpened(const Reading& reading) {
  const Workspace& workspace = reading.workspace;
  if (!workspace.pending.steps.empty())
    stepper_.takeFrom(workspace.pending.from, workspace.pending.steps);
  else if (opening_.steps.empty())
    stepper_.explainInterruption();
  stepper_.take(opening_.steps, opening_.force ? opening_.steps : Steps());
  std::vector<std::string> notes = workspace.input->notes;
  if (!workspace.droppedFlags.empty())
    notes.push_back(
        "These flags were left out, as they could make a compiler run other programs: " +
        joined(workspace.droppedFlags, " ").toStdString());
  if (!notes.empty())
    notices_.show({Tone::Neutral,
                   "A note on " + nameOf(opening_.request.path),
                   joined(notes, "\n"),
                   {{"Dismiss", [this] { stepper_.describeState(); }}}});
  if (workspace.draft)
    reload();
}

void Loader::refuse(const Opening& opening, const Reading& reading) {
  Notice notice{Tone::Bad, nameOf(opening.request.path) + " cannot be opened", reading.problem};
  if (reading.workspace.input) {
    offerHeader(notice, *reading.workspace.input, [this, opening](const std::string& flag) {
      Opening mended = opening;
      mended.request.flags.push_back(flag);
      open(mended);
    });
    notice.choices.push_back({"Show it anyway", [=, this] { adopt(opening, reading); }});
    Opening viaIr = opening;
    viaIr.request.viaIr = true;
    if (isCompiled(opening.request.path) && !opening.request.viaIr &&
        missingHeader(reading.workspace.input->file.diagnostics).isEmpty())
      notice.choices.push_back({"Load through LLVM IR", [=, this] { open(viaIr); }});
  }
  notice.choices.push_back({"Dismiss", [this] { stepper_.describeState(); }});
  notices_.show(notice);
}

void Loader::offerHeader(Notice& notice, const Input& input,
                         const std::function<void(const std::string&)>& found) {
  const QString header = missingHeader(input.file.diagnostics);
  if (header.isEmpty())
    return;
  const auto choose = [header, found, start = QFileInfo(qs(input.path)).absolutePath()] {
    QString title = "The Folder of " + header;
    for (QString folder = start;
         !(folder = QFileDialog::getExistingDirectory(QApplication::activeWindow(), title, folder))
              .isEmpty();
         title = header + " Is Not There: Choose Another Folder")
      if (const std::string flag = includeFlag(header, folder); !flag.empty())
        return found(flag);
  };
  notice.choices.push_back({"Find " + header + "…", choose});
}

void Loader::close() {
  job_.cancel();
  leave();
  opening_ = {};
  findings_ = {};
  onDisk_.reset();
  document_.replace({}, false);
  watch();
  Q_EMIT attempted();
}

void Loader::leave() {
  collectText();
  Q_EMIT leaving();
  reloading_.cancel();
  waiting_.reset();
  settling_.stop();
}

const std::string& Loader::text() const {
  static const std::string none;
  const Workspace& workspace = document_.workspace();
  return workspace.draft ? *workspace.draft : workspace.input ? workspace.input->text : none;
}

bool Loader::canUseIr() const {
  return document_.input() && isCompiled(document_.input()->path);
}

void Loader::setText(const std::string& text) {
  if (!document_.input())
    return;
  opening_.request.text = text;
  document_.setDraft(text, true);
  reload();
}

void Loader::setFlags(const std::vector<std::string>& flags) {
  if (!document_.input())
    return;
  opening_.request.flags = typedFlags(flags, document_.input()->path);
  reload();
}

void Loader::setViaIr(bool viaIr) {
  opening_.request.viaIr = viaIr;
  reload();
}

void Loader::reloadFromDisk() {
  collectText();
  // A new kernel has no file, and that of a workspace may be gone. Their text is all there is.
  if (document_.input() && QFileInfo::exists(qs(document_.input()->path))) {
    opening_.request.text.reset();
    opening_.request.stored.reset();
  }
  reload();
}

bool Loader::saveSource(bool overwriteChanges) {
  collectText();
  if (!onDisk_) {
    Q_EMIT saveAsWanted();
    return false;
  }
  const std::string path = document_.input()->path;
  const std::optional<std::string> present = readIfPresent(path);
  if (present && present != onDisk_ && present != text() && !overwriteChanges) {
    notices_.show({Tone::Caution,
                   nameOf(path) + " was not saved, as it changed on disk",
                   "Saving would replace what another program wrote. Save under another name to "
                   "keep both versions.",
                   {{"Save As…", [this] { Q_EMIT saveAsWanted(); }},
                    {"Replace the file", [this] { saveSource(true); }},
                    {"Dismiss", [this] { stepper_.describeState(); }}}});
    return false;
  }
  try {
    if (present != text())
      overwrite(path, text());
  } catch (const Error& failure) {
    notices_.show({Tone::Bad,
                   "The source was not saved",
                   failure.what(),
                   {{"Save As…", [this] { Q_EMIT saveAsWanted(); }},
                    {"Dismiss", [this] { stepper_.describeState(); }}}});
    return false;
  }
  onDisk_ = text();
  if (overwriteChanges)
    stepper_.describeState();
  if (!isWorkspacePath(opening_.request.path))
    opening_.request.text.reset();
  Q_EMIT sourceSaved(qs(path));
  return true;
}

void Loader::reload() {
  if (!document_.input())
    return;
  LoadRequest request = opening_.request;
  request.path = document_.input()->path;
  request.before = document_.workspace().input;
  waiting_.reset();
  reloading_.start(
      [this, request](Engine*, const Cancel& cancel) {
        const auto needRegion = [](Reading& reading) { chooseRegion(*reading.workspace.input); };
        return [this, fromDisk = !request.text, reading = read(request, needRegion, cancel)] {
          if (fromDisk && onDisk_ && reading.workspace.input)
            onDisk_ = reading.workspace.input->text;
          reloaded(reading);
        };
      },
      notices_.failure("The file cannot be read again"));
}

void Loader::reloaded(const Reading& reading) {
  const std::shared_ptr<const Input>& input = reading.workspace.input;
  if (reading.problem.isEmpty())
    return follow(input);
  if (input) {
    findings_ = input->file;
    document_.setDraft(input->text, false);
  }
  showProblem(reading);
  Q_EMIT attempted();
}

void Loader::follow(const std::shared_ptr<const Input>& input) {
  if (stepper_.pending()) {
    waiting_ = input;
    return;
  }
  reloading_.start(
      [this, input, old = document_.workspace(), revision = document_.revision(),
       limit = document_.timeLimit()](Engine*, const Cancel& cancel) {
        return [this, input, revision, result = followEdit(old, input, limit, {}, cancel)] {
          // What the user did in the meantime must be carried over too.
          if (stepper_.pending() || document_.revision() != revision)
            follow(input);
          else
            followed(result);
        };
      },
      notices_.failure("The steps could not be carried over to the edited source"));
}

void Loader::followed(const Reloaded& reloaded) {
  const bool hadWork = !document_.history().empty();
  const QString function = document_.region() ? qs(document_.region()->function) : QString();
  findings_ = reloaded.workspace.input->file;
  document_.follow(reloaded);
  if (reloaded.change == Reloaded::Change::Vanished && hadWork)
    stepper_.explainStale((function.isEmpty() ? "The open region" : "The region of " + function) +
                              " is no longer in the source",
                          "History keeps its steps and timings as stale, and they come back with "
                          "it. The panes show another region.");
  else
    stepper_.explainInterruption();
  Q_EMIT attempted();
}

void Loader::showProblem(const Reading& reading) {
  Notice notice{Tone::Bad, nameOf(document_.input()->path) + " does not load", reading.problem};
  if (document_.region())
    notice.aside = "The panes show the last version that loaded.";
  if (reading.workspace.input)
    offerHeader(notice, *reading.workspace.input, [this](const std::string& flag) {
      setFlags(concatenated(opening_.request.flags, {flag}));
    });
  const bool compiles = std::ranges::none_of(findings().diagnostics, &Diagnostic::error);
  if (canUseIr() && !opening_.request.viaIr && compiles)
    notice.choices.push_back({"Load through LLVM IR", [this] { setViaIr(true); }});
  notices_.show(notice);
}

void Loader::watch() {
  if (const QStringList watched = watcher_.files() + watcher_.directories(); !watched.isEmpty())
    watcher_.removePaths(watched);
  LoadRequest& request = opening_.request;
  if (isWorkspacePath(request.path)) {
    // A workspace stands alone: from here on it is its own copy of the text.
    const Input& input = *document_.input();
    request = {request.path, text(), input.flags, input.viaIr, document_.workspace().input};
  } else if (!request.text && QFileInfo::exists(qs(request.path))) {
    watcher_.addPaths({qs(request.path), QFileInfo(qs(request.path)).absolutePath()});
  }
}

void Loader::changedOnDisk() {
  const QString path = qs(opening_.request.path);
  if (!QFileInfo::exists(path))
    return;
  watcher_.addPath(path);
  collectText();
  QFile file(path);
  const bool same = file.size() == static_cast<qint64>(text().size()) &&
                    file.open(QIODevice::ReadOnly) && file.readAll().toStdString() == text();
  if (same) {
    opening_.request.text.reset();
    if (onDisk_)
      onDisk_ = text();
  }
  // A version that is still being read may be neither the pane's nor the file's.
  if (same && !reloading_.pending() && !waiting_)
    return;
  if (!opening_.request.text)
    reload();
  else
    notices_.show({Tone::Caution,
                   nameOf(opening_.request.path) + " changed on disk",
                   "The Source pane has edits of its own, which reloading would replace.",
                   {{"Reload", [this] { reloadFromDisk(); }},
                    {"Keep my edits", [this] { stepper_.describeState(); }}}});
}

} // namespace espalier::ui
