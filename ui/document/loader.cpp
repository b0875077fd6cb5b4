#include "ui/document/loader.h"

#include "ui/common/text.h"
#include "ui/document/carry_over.h"

#include <QFileInfo>

namespace espalier::ui {
namespace {

QString nameOf(const std::string& path) {
  return QFileInfo(qs(path)).fileName();
}

bool isCOrCxx(const std::string& path) {
  static const QStringList extensions = {"c", "h", "i", "cc", "cpp", "cxx", "c++", "hh", "hpp"};
  return extensions.contains(QFileInfo(qs(path)).suffix().toLower());
}

/// A file that does not load, as an input without regions, so that it can be mended in the window.
std::shared_ptr<const Input> draftOf(const LoadRequest& request, const InputError& error) {
  constexpr qint64 mostBytes = 1 << 20;
  const bool c = isCOrCxx(request.path);
  Input draft{.kind = c ? InputKind::C : InputKind::Isl, .path = request.path};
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
  Steps left;
  QString problem;
};

Loader::Loader(Lanes& lanes, Document& document, Notices& notices, Stepper& stepper)
    : document_(document), notices_(notices), stepper_(stepper), job_(lanes.files),
      reloading_(lanes.files) {
  // Editors save in several moves, some of which replace the file.
  settling_.setSingleShot(true);
  settling_.setInterval(200);
  connect(&watcher_, &QFileSystemWatcher::fileChanged, &settling_, qOverload<>(&QTimer::start));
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
  reloading_.cancel();
  job_.start(
      [this, opening](Engine*, const Cancel& cancel) -> Lane::Reply {
        if (!opening.lesson && isLessonPath(opening.request.path))
          return [this, lesson = readLesson(opening.request.path)] { open(openingOf(lesson)); };
        const auto choose = [&](Reading& reading) {
          Workspace& workspace = reading.workspace;
          workspace.region = chooseRegion(*workspace.input, opening.function, opening.region);
        };
        Reading reading;
        if (!isWorkspacePath(opening.request.path)) {
          reading = read(opening.request, choose, cancel);
        } else {
          reading.workspace = openWorkspace(opening.request.path, cancel);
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
  reloading_.cancel();
  Workspace workspace = reading.workspace;
  for (const auto& [name, value] : opening.sizes)
    workspace.settings.sizes[name] = value;
  if (opening.threads > 0)
    workspace.settings.threads = opening.threads;
  opening_ = opening;
  attempted_ = *workspace.input;
  left_.clear();
  document_.replace(std::move(workspace), false);
  watch();
  Q_EMIT opened();
  Q_EMIT attempted();
  if (!reading.problem.isEmpty())
    showProblem(reading);
  else
    stepper_.take(opening.steps, opening.force ? opening.steps : Steps());
  QStringList dropped;
  for (const std::string& flag : reading.workspace.droppedFlags)
    dropped << QString::fromStdString(flag);
  if (!dropped.isEmpty())
    notices_.show({Tone::Neutral, "Some compiler flags of this workspace were left out",
                   "They could make a compiler run other programs: " + dropped.join(' ')});
}

void Loader::refuse(const Opening& opening, const Reading& reading) {
  Notice notice{Tone::Bad, nameOf(opening.request.path) + " cannot be opened", reading.problem};
  if (reading.workspace.input) {
    notice.choices.push_back({"Show it anyway", [=, this] { adopt(opening, reading); }});
    Opening viaIr = opening;
    viaIr.request.viaIr = true;
    if (isCOrCxx(opening.request.path) && !opening.request.viaIr)
      notice.choices.push_back({"Load through LLVM IR", [=, this] { open(viaIr); }});
  }
  notice.choices.push_back({"Dismiss", [this] { stepper_.describeState(); }});
  notices_.show(notice);
}

void Loader::close() {
  job_.cancel();
  reloading_.cancel();
  opening_ = {};
  attempted_ = {};
  document_.replace({}, false);
  watch();
  Q_EMIT attempted();
}

bool Loader::canUseIr() const {
  return document_.input() && isCOrCxx(document_.input()->path);
}

void Loader::setText(const std::string& text) {
  opening_.request.text = text;
  reload();
}

void Loader::setFlags(const std::vector<std::string>& flags) {
  opening_.request.flags = flags;
  reload();
}

void Loader::setViaIr(bool viaIr) {
  opening_.request.viaIr = viaIr;
  reload();
}

void Loader::reloadFromDisk() {
  opening_.request.text.reset();
  reload();
}

void Loader::reload() {
  if (!document_.input())
    return;
  LoadRequest request = opening_.request;
  request.path = document_.input()->path;
  reloading_.start(
      [this, request, old = document_.workspace(), limit = document_.timeLimit(),
       more = document_.steps() == reached_ ? left_ : Steps()](Engine*, const Cancel& cancel) {
        const auto replay = [&](Reading& reading) {
          auto [workspace, left] = carryOver(old, more, reading.workspace.input, limit, cancel);
          reading = {std::move(workspace), std::move(left)};
        };
        return [this, reading = read(request, replay, cancel)] { reloaded(reading); };
      },
      notices_.failure("The file cannot be read again"));
}

void Loader::reloaded(const Reading& reading) {
  if (reading.workspace.input)
    attempted_ = *reading.workspace.input;
  const bool modified = document_.modified() || opening_.request.text.has_value();
  if (reading.problem.isEmpty()) {
    left_ = reading.left;
    reached_ = reading.workspace.history().steps();
    document_.replace(reading.workspace, modified);
    stepper_.take(reading.left);
  } else {
    if (!document_.region() && reading.workspace.input)
      document_.replace({reading.workspace.input, 0, document_.workspace().settings}, modified);
    showProblem(reading);
  }
  Q_EMIT attempted();
}

void Loader::showProblem(const Reading& reading) {
  Notice notice{Tone::Bad, nameOf(document_.input()->path) + " does not load", reading.problem};
  if (document_.region())
    notice.aside = "The panes show the last version that loaded.";
  const bool compiles = std::ranges::none_of(findings().diagnostics, &Diagnostic::error);
  if (canUseIr() && !opening_.request.viaIr && compiles)
    notice.choices.push_back({"Load through LLVM IR", [this] { setViaIr(true); }});
  notices_.show(notice);
}

void Loader::watch() {
  if (!watcher_.files().isEmpty())
    watcher_.removePaths(watcher_.files());
  LoadRequest& request = opening_.request;
  if (isWorkspacePath(request.path)) {
    // A workspace stands alone: from here on it is its own copy of the text.
    const Input& input = *document_.input();
    request = {request.path, input.text, input.flags, input.viaIr};
  } else if (!request.text && QFileInfo::exists(qs(request.path))) {
    watcher_.addPath(qs(request.path));
  }
}

void Loader::changedOnDisk() {
  const QString path = qs(opening_.request.path);
  if (!QFileInfo::exists(path))
    return;
  watcher_.addPath(path);
  QFile file(path);
  const bool same = file.size() == static_cast<qint64>(text().size()) &&
                    file.open(QIODevice::ReadOnly) && file.readAll().toStdString() == text();
  if (same)
    opening_.request.text.reset();
  else if (!opening_.request.text)
    reload();
  else
    notices_.show({Tone::Caution,
                   nameOf(opening_.request.path) + " changed on disk",
                   "The Source pane has edits of its own, which reloading would replace.",
                   {{"Reload", [this] { reloadFromDisk(); }},
                    {"Keep my edits", [this] { stepper_.describeState(); }}}});
}

} // namespace espalier::ui
