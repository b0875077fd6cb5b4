#include "core/model/error.h"
#include "core/model/tools.h"
#include "core/target/executor.h"
#include "core/target/local_process.h"
#include "core/target/system_files.h"

#include <QDateTime>
#include <QDir>
#include <QStandardPaths>
#include <QSysInfo>
#include <QTemporaryDir>
#include <QThread>
#include <fmt/format.h>

#include <climits>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <sys/stat.h>
#include <unistd.h>

namespace espalier {
namespace {

std::string readSystemFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// What does not change while the program runs.
Machine hardware() {
  return withSystemFiles({.processor = QSysInfo::currentCpuArchitecture().toStdString(),
                          .cores = INT_MAX,
                          .memory = static_cast<double>(sysconf(_SC_PHYS_PAGES)) *
                                    static_cast<double>(sysconf(_SC_PAGESIZE)),
                          .firstCache = std::max(sysconf(_SC_LEVEL1_DCACHE_SIZE), 0L),
                          .secondCache = std::max(sysconf(_SC_LEVEL2_CACHE_SIZE), 0L)},
                         readSystemFile);
}

/// Removes the files that were used longest ago, and the folders of builds that were killed.
void prune(const QDir& folder) {
  constexpr int keptFiles = 2000;
  constexpr int staleSeconds = 3600;
  const QDateTime stale = QDateTime::currentDateTime().addSecs(-staleSeconds);
  int position = 0;
  for (const QFileInfo& entry :
       folder.entryInfoList(QDir::Files | QDir::Dirs | QDir::NoDotAndDotDot, QDir::Time)) {
    if (entry.isDir() && entry.lastModified() < stale)
      QDir(entry.filePath()).removeRecursively();
    else if (++position > keptFiles && entry.lastModified() < stale)
      QFile::remove(entry.filePath());
  }
}

class LocalExecutor : public Executor {
public:
  Machine probe() const override {
    static const Machine fixed = hardware();
    Machine machine = fixed;
    machine.cores =
        std::min(fixed.cores, QThread::idealThreadCount()); // It counts the affinity mask.
    return machine;
  }

  std::string variable(const std::string& name) const override {
    return qgetenv(name.c_str()).toStdString();
  }

  std::string findProgram(const std::string& name) const override {
    // The bundle's compiler has its version in its name, so it hides no `cc` or `clang`.
    if (std::string own = bundled("bin/" + name); !name.empty() && !own.empty())
      return own;
    return QStandardPaths::findExecutable(QString::fromStdString(name)).toStdString();
  }

  std::unique_ptr<Process> spawn(const Command& command) const override {
    return spawnLocally(command);
  }

  std::string cacheFolder() const override {
    const QString path =
        QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/espalier/builds";
    if (!QDir().mkpath(path) || !QFileInfo(path).isWritable()) {
      static const QTemporaryDir instead;
      if (!instead.isValid())
        throw RunError("cannot make a folder to build in: " + instead.errorString().toStdString());
      return instead.path().toStdString();
    }
    return path.toStdString();
  }

  std::string makeScratchFolder() const override {
    const QDir cache(QString::fromStdString(cacheFolder()));
    [[maybe_unused]] static const bool pruned = (prune(cache), true);
    QTemporaryDir folder(cache.filePath("build-XXXXXX"));
    if (!folder.isValid())
      throw RunError("cannot make a folder to build in: " + folder.errorString().toStdString());
    folder.setAutoRemove(false);
    return folder.path().toStdString();
  }

  void put(const std::string& folder, const std::vector<StoredFile>& files) const override {
    for (const auto& [name, text] : files) {
      const std::filesystem::path path = folder + '/' + name;
      std::error_code ignored; // Opening the file tells the cause.
      std::filesystem::create_directories(path.parent_path(), ignored);
      if (name.ends_with('/'))
        continue;
      std::ofstream file(path, std::ios::binary);
      if (!file.write(text.data(), std::ssize(text)).flush())
        throw RunError(fmt::format("cannot write {}: {}", path.string(),
                                   std::generic_category().message(errno)));
    }
  }

  std::optional<std::string> get(const std::string& path) const override {
    QFile file(QString::fromStdString(path));
    if (!QFileInfo(file).isFile() || !file.open(QIODevice::ReadOnly))
      return {};
    file.setFileTime(QDateTime::currentDateTime(), QFileDevice::FileModificationTime);
    return file.readAll().toStdString();
  }

  std::vector<std::string> stamps(const std::vector<std::string>& paths) const override {
    std::vector<std::string> stamps;
    for (const std::string& path : paths) {
      struct stat status{};
      // Unlike the time of modification, the time of the last change cannot be set back.
      stamps.push_back(::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode)
                           ? fmt::format("{} {} {}.{}", status.st_ino, status.st_size,
                                         status.st_ctim.tv_sec, status.st_ctim.tv_nsec)
                           : "");
    }
    return stamps;
  }

  bool isExecutable(const std::string& path) const override {
    return ::access(path.c_str(), X_OK) == 0;
  }

  void move(const std::string& from, const std::string& to) const override {
    std::error_code failure;
    if (std::filesystem::is_directory(to, failure))
      removeFolder(to);
    std::filesystem::rename(from, to, failure);
    if (failure)
      throw RunError(fmt::format("cannot write {}: {}", to, failure.message()));
  }

  void removeFolder(const std::string& path) const override {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
};

} // namespace

std::shared_ptr<const Executor> localExecutor() {
  static const auto executor = std::make_shared<const LocalExecutor>();
  return executor;
}

} // namespace espalier
