#pragma once

// The machine that builds and runs code. Its users touch no file or process of that machine by
// other means, so it need not be the one that Espalier runs on.

#include "core/model/description.h"

#include <chrono>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace espalier {

struct Machine {
  std::string processor;
  std::string features; ///< The processor's instruction sets, which its name may not tell.
  int cores = 1;        ///< Those that the affinity mask and a cgroup's quota leave.
  double memory = 0;    ///< In bytes: the machine's, or a cgroup's limit if that is less.
  long firstCache = 0;  ///< Bytes of data, for one core; 0 if unknown.
  long secondCache = 0;
  std::string host; ///< Its name, if it is reached through a launcher.
};

struct Command {
  std::string program; ///< A path.
  std::vector<std::string> arguments;
  std::string folder;                           ///< To start in; any if empty.
  std::map<std::string, std::string> variables; ///< Added to the machine's environment.
};

/// How a process ended, and what it wrote that has not been read.
struct Ending {
  int status = 0;
  int signal = 0; ///< The one that killed it, or 0.
  std::string output;
  std::string errors;
  double seconds = 0; ///< From its start to its end, by its own machine's clock.

  bool succeeded() const { return status == 0 && signal == 0; }
};

/// A running program. It belongs to the thread that spawned it. Destroying it kills the program and
/// all that the program started.
class Process {
public:
  virtual ~Process() = default;

  virtual void write(const std::string& text) = 0;
  /// The next line of its output, without the line's end, if one comes within about `patience`.
  virtual std::optional<std::string> readLine(std::chrono::milliseconds patience) = 0;
  /// Empty if it still runs after `patience`.
  virtual std::optional<Ending> wait(std::chrono::milliseconds patience) = 0;
};

/// How long a wait may block before it looks for a request to cancel.
constexpr std::chrono::milliseconds pollInterval{10};

/// All paths are those of the executor's machine. Any thread may call any function, and each throws
/// RunError if it fails. Calls may be slow, so those on files take many at once.
class Executor {
public:
  virtual ~Executor() = default;

  virtual Machine probe() const = 0;
  /// The value of a variable in the environment that programs start with; empty if it is not set.
  virtual std::string variable(const std::string& name) const = 0;
  /// The path of a program on the PATH; empty if there is none.
  virtual std::string findProgram(const std::string& name) const = 0;

  virtual std::unique_ptr<Process> spawn(const Command& command) const = 0;

  /// A folder whose files last between runs, until they have gone unread for long.
  virtual std::string cacheFolder() const = 0;
  /// Makes an empty folder with a name of its own, on the cache folder's file system.
  virtual std::string makeScratchFolder() const = 0;
  /// Writes files whose paths are relative to `folder`. A path that ends in / makes a folder.
  virtual void put(const std::string& folder, const std::vector<StoredFile>& files) const = 0;
  /// The contents of a file, if it can be read. This marks the file as used.
  virtual std::optional<std::string> get(const std::string& path) const = 0;
  /// For each path, a short text that changes whenever the file does; empty if there is no regular
  /// file. Links are followed.
  virtual std::vector<std::string> stamps(const std::vector<std::string>& paths) const = 0;
  virtual bool isExecutable(const std::string& path) const = 0;
  /// Replaces whatever is at `to`, in one step if that is a file.
  virtual void move(const std::string& from, const std::string& to) const = 0;
  /// Removes a folder with all that it holds, as far as it can. It never throws.
  virtual void removeFolder(const std::string& path) const = 0;
};

/// The machine that Espalier runs on.
std::shared_ptr<const Executor> localExecutor();

/// A folder on the executor's machine that is removed with this object.
class ScratchFolder {
public:
  explicit ScratchFolder(const Executor& executor)
      : executor_(executor), path_(executor.makeScratchFolder()) {}
  ~ScratchFolder() { executor_.removeFolder(path_); }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  const std::string& path() const { return path_; }

private:
  const Executor& executor_;
  std::string path_;
};

} // namespace espalier
