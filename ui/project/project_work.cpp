#include "ui/project/project_work.h"

#include "core/load/files.h"
#include "core/measure/capture.h"
#include "core/project/changes.h"
#include "core/project/profile.h"
#include "core/publish/output.h"
#include "core/target/launcher.h"
#include "ui/common/text.h"

namespace espalier::ui {

ProjectWork::ProjectWork(Desk& desk) : desk_(desk) {
  connect(&desk.document, &Document::edited, this, &ProjectWork::follow);
}

ProjectWork::Found ProjectWork::find(const Project& project, const Progress& progress,
                                     const Cancel& cancel) {
  Found found{launchExecutor("", cancel)};
  Profiler profiler(project, found.machine, progress, cancel);
  found.folder = profiler.copy().folder();
  found.profile = profiler.rank();
  for (const Nest& nest : found.profile.nests) {
    const std::optional<std::string> own = readIfPresent(found.folder + '/' + nest.file);
    found.sources[nest.file] = own ? *own : readFile(profiler.copy().path() + '/' + nest.file);
  }
  profiler.capture(found.profile);
  return found;
}

Job::Failed ProjectWork::failure() {
  return [this](const QString& message) {
    Q_EMIT said(isCancellation(message) ? Tone::Neutral : Tone::Bad, capitalised(message));
  };
}

void ProjectWork::profile(const Project& project) {
  job_.start(
      [this, project](Engine*, const Cancel& cancel) -> Lane::Reply {
        const Progress progress = [&](const std::string& activity, double) {
          lane_.send([=, this] { Q_EMIT said(Tone::Neutral, qs(activity) + "…"); }, cancel);
        };
        return [this, found = find(project, progress, cancel)] {
          // The open nest may be one of the earlier profile, and goes on using its calls.
          if (!opened_.empty())
            earlier_.push_back(found_.machine);
          found_ = found;
          opened_.clear();
          patched_.clear();
          Q_EMIT profiled();
          Q_EMIT said(Tone::Neutral, QString("A run takes %1. The shares are of %2 samples.")
                                         .arg(duration(found_.profile.seconds))
                                         .arg(found_.profile.samples));
        };
      },
      failure());
  Q_EMIT said(Tone::Neutral, "Copying the project…");
}

Opening ProjectWork::openingOf(std::size_t position) {
  const Nest& nest = nests().at(position);
  const std::string path =
      found_.machine->cacheFolder() + '/' + std::to_string(position + 1) + ".espalier";
  saveWorkspace(*nest.workspace, path);
  setCaptureBeside(path, nest.workspace->settings.capture.get());
  opened_[path] = position;
  return {.request = {path}, .scratch = true};
}

void ProjectWork::follow() {
  const auto open = opened_.find(desk_.loader.opening().request.path);
  if (open == opened_.end() || !desk_.document.region())
    return;
  found_.profile.nests[open->second].workspace = desk_.document.workspace();
  Q_EMIT nestChanged(open->second);
}

std::vector<Nest> ProjectWork::changed() const {
  std::vector<Nest> changed;
  for (const Nest& nest : nests())
    if (nest.workspace && (!nest.workspace->history().steps().empty() ||
                           nest.workspace->input->text != sourceOf(nest)))
      changed.push_back(nest);
  return changed;
}

ProjectWork::Summary ProjectWork::summary() const {
  Summary all;
  for (const Nest& nest : changed())
    all.emplace_back(nest.place() + nest.workspace->input->text, nest.workspace->history().steps());
  return all;
}

bool ProjectWork::hasUnsavedChanges() const {
  const Summary now = summary();
  return !now.empty() && now != patched_;
}

void ProjectWork::savePatch(const QString& path) {
  job_.start(
      [this, path, nests = changed(), now = summary(), folder = found_.folder,
       sources = found_.sources](Engine*, const Cancel& cancel) -> Lane::Reply {
        for (const Nest& nest : nests) {
          if (const std::string reason = whyNotPatchable(nest, folder); !reason.empty())
            throw Error("cannot write a patch for " + nest.place() + ": " + reason);
          requireSafeOutput(path.toStdString(), Output::Other, *nest.workspace->input);
        }
        writeAtomically(path.toStdString(), patchOf(sources, changedSources(nests, cancel)));
        return [=, this] {
          patched_ = now;
          Q_EMIT said(Tone::Good,
                      QString("Wrote %1, with %2. Apply it with patch -p1 in %3.")
                          .arg(path, counted(std::ssize(nests), "changed nest"), qs(folder)));
        };
      },
      failure());
  Q_EMIT said(Tone::Neutral, "Writing the patch…");
}

} // namespace espalier::ui
