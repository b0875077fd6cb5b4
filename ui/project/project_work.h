#pragma once

#include "core/project/project.h"
#include "core/target/executor.h"
#include "ui/document/desk.h"

namespace espalier::ui {

/// A profiled project, and the work on each of its nests. It follows the document while that is one
/// of them, so the steps of a nest stay when another is opened.
class ProjectWork : public QObject {
  Q_OBJECT
public:
  explicit ProjectWork(Desk& desk);

  /// Runs the project's commands, which nothing else here does. A result replaces all earlier work.
  void profile(const Project& project);
  void cancel() { lane_.interrupt(); }
  bool busy() const { return job_.pending(); }

  const std::vector<Nest>& nests() const { return found_.profile.nests; }
  /// The text of the nest's file as it was profiled.
  const std::string& sourceOf(const Nest& nest) const { return found_.sources.at(nest.file); }
  /// The nests in which steps were taken, or whose source was edited.
  std::vector<Nest> changed() const;
  /// Whether the last patch lacks some of those changes.
  bool hasUnsavedChanges() const;

  /// How to open a loaded nest, with its calls and its work so far. Throws Error.
  Opening openingOf(std::size_t position);
  void savePatch(const QString& path);

Q_SIGNALS:
  /// Other nests, or none.
  void profiled();
  void nestChanged(std::size_t position);
  /// What is being done, or how it ended.
  void said(Tone tone, const QString& text);

private:
  struct Found {
    std::shared_ptr<const Executor> machine; ///< Its folder holds the captured calls.
    std::string folder;
    Profile profile;
    Sources sources;
  };
  using Summary = std::vector<std::pair<std::string, Steps>>;

  static Found find(const Project& project, const Progress& progress, const Cancel& cancel);
  void follow();
  /// The text and the steps of each changed nest.
  Summary summary() const;
  Job::Failed failure();

  Desk& desk_;
  Found found_;
  std::map<std::string, std::size_t> opened_; ///< The nest of each workspace file that was opened.
  Summary patched_;
  std::vector<std::shared_ptr<const Executor>> earlier_; ///< Those of earlier profiles.
  Lane lane_;                                            ///< Its own, since a build may take long.
  Job job_{lane_};
};

} // namespace espalier::ui
