#pragma once

#include "core/project/project.h"
#include "core/target/executor.h"

namespace espalier {

/// One of the user's commands failed. The message shows its output.
class CommandFailed : public Error {
public:
  using Error::Error;
};

/// A shell line of the user's, and how to run it.
struct ShellLine {
  std::string what; ///< For messages: "the build".
  std::string text;
  std::map<std::string, std::string> variables;
  std::vector<std::string> wrapper; ///< A program, with arguments, that starts the shell.
  double limit = 0;                 ///< In seconds; 0 for none.
};

/// A copy of the user's folder, in which all commands run. Wherever a text file, a link, a variable
/// or a command names the folder by its absolute path, it names the copy instead. So a build folder
/// that was configured for the original does not lead back there.
class ProjectCopy {
public:
  /// Makes the copy on `machine`. `here` is this machine, and may be the same. Both are from
  /// launchExecutor, so that nothing outlives a crash. Throws Error.
  ProjectCopy(const std::string& folder, std::shared_ptr<const Executor> here,
              std::shared_ptr<const Executor> machine, Cancel cancel);

  /// The user's folder, as an absolute path without links.
  const std::string& folder() const { return spellings_.front(); }
  const std::string& path() const { return path_; }
  /// A folder beside the copy, for files of Espalier's own.
  const std::string& scratch() const { return scratch_.path(); }
  const Executor& machine() const { return *machine_; }
  const Cancel& cancel() const { return cancel_; }

  /// The text with the copy's path for the folder's, and the reverse.
  std::string inCopy(std::string text) const;
  std::string inFolder(const std::string& text) const;

  /// Throws CommandFailed unless it succeeds, or Cancelled.
  Ending run(const ShellLine& line) const;
  /// Builds with `changed` in place of the folder's own files. A command that cannot run twice, as
  /// one that starts with `mkdir build`, gets a fresh copy. Throws as `run` does.
  void build(const ShellLine& line, const Sources& changed = {});

  /// Keeps all the present files under a name, in place of any earlier ones.
  void keep(const std::string& name) const;
  /// Runs among the files that were kept. They stand at the copy's path meanwhile, so paths that a
  /// build has fixed stay right.
  Ending runKept(const std::string& name, const ShellLine& line) const;

private:
  void refresh();
  void copyTo(const std::string& target) const;
  void write(const Sources& changed);

  std::shared_ptr<const Executor> here_;
  std::shared_ptr<const Executor> machine_;
  Cancel cancel_;
  std::vector<std::string> spellings_; ///< Of the folder's absolute path.
  ScratchFolder scratch_;
  std::string path_;
  Sources replaced_; ///< What the copy had, of the files that are changed at present.
  bool built_ = false;
};

/// Waits for a program's end. Empty if it takes more than `limit` seconds. Throws Cancelled.
std::optional<Ending> runToEnd(const Executor& executor, const Command& command,
                               const Cancel& cancel, double limit = 0);

} // namespace espalier
