#include "core/measure/build_cache.h"

#include "core/emit/c_text.h"
#include "core/load/files.h"
#include "core/measure/child.h"
#include "core/measure/machine.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDeadlineTimer>
#include <QDir>
#include <QStandardPaths>
#include <QTemporaryDir>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdio>
#include <list>

namespace espalier {
namespace {

constexpr int keptFiles = 2000;
constexpr int staleSeconds = 3600;
constexpr int buildSeconds = 600;

/// Removes the files that were used longest ago, and the folders of builds that were killed.
void prune(const QDir& folder) {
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

QDir cacheFolder() {
  const QString path =
      QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/espalier/builds";
  if (!QDir().mkpath(path) || !QFileInfo(path).isWritable()) {
    static const QTemporaryDir instead;
    return {instead.path()};
  }
  [[maybe_unused]] static const bool pruned = (prune(QDir(path)), true);
  return {path};
}

std::string digest(const std::vector<std::string>& parts) {
  QCryptographicHash hash(QCryptographicHash::Sha256);
  for (const std::string& part : parts)
    hash.addData(QByteArray::fromStdString(fmt::format("{}:{}", part.size(), part)));
  return hash.result().toHex().left(32).toStdString();
}

QString cached(const std::string& name) {
  return cacheFolder().filePath(QString::fromStdString(name));
}

/// Reading a file marks it as used.
std::optional<std::string> read(const QString& path) {
  QFile file(path);
  if (!file.open(QIODevice::ReadOnly))
    return {};
  file.setFileTime(QDateTime::currentDateTime(), QFileDevice::FileModificationTime);
  return file.readAll().toStdString();
}

void write(const QString& path, const std::string& text) {
  try {
    writeAtomically(path.toStdString(), text);
  } catch (const Error& failure) {
    throw RunError(failure.what());
  }
}

/// For a file that no other build sees, and that need not wait for the disk.
void writeScratch(const QString& path, const std::string& text) {
  QFile file(path);
  if (!file.open(QIODevice::WriteOnly) ||
      file.write(text.data(), std::ssize(text)) != std::ssize(text) || !file.flush())
    throw RunError(
        fmt::format("cannot write {}: {}", path.toStdString(), file.errorString().toStdString()));
}

QString findCompiler(const std::string& name) {
  QString path = QStandardPaths::findExecutable(QString::fromStdString(name));
  if (path.isEmpty())
    throw RunError(fmt::format(
        "the compiler {0} is not installed; install the package {0}, or choose another", name));
  return path;
}

/// The errors among a compiler's messages.
std::string errorsIn(const std::string& messages) {
  constexpr size_t shown = 5;
  std::vector<std::string> lines = linesOf(messages);
  const auto isError = [](const std::string& line) {
    return line.find("error") != std::string::npos || line.find("undefined") != std::string::npos;
  };
  if (std::ranges::any_of(lines, isError))
    std::erase_if(lines, std::not_fn(isError));
  lines.resize(std::min(lines.size(), shown));
  if (messages.find("-lomp") != std::string::npos)
    lines.emplace_back("Parallel loops need OpenMP; install the package libomp-22-dev");
  return fmt::format("{}", fmt::join(lines, "\n"));
}

/// A compiler at work.
class Compilation {
public:
  Compilation(const BuildJob& job, Built& result)
      : job_(job), result_(result), folder_(cached("build-XXXXXX")) {
    if (!folder_.isValid())
      throw RunError("cannot make a folder to build in: " + folder_.errorString().toStdString());
    for (const StoredFile& file : job.files) {
      const QString path = folder_.filePath(QString::fromStdString(file.path));
      QDir().mkpath(QFileInfo(path).path());
      if (!path.endsWith('/'))
        writeScratch(path, file.text);
    }
    QStringList arguments;
    for (const std::string& argument : job.arguments)
      arguments << QString::fromStdString(argument);
    compiler_.setWorkingDirectory(folder_.path());
    compiler_.setVariable("TMPDIR", "."); // In a full path, clang would replace any %.
    compiler_.setVariable("LC_ALL", "C");
    compiler_.setProcessChannelMode(QProcess::MergedChannels);
    compiler_.launch(findCompiler(job.compiler), arguments << "-o" << "output");
  }

  /// Waits a moment. Once the compiler has ended, stores its output and returns true.
  bool finish() {
    if (compiler_.state() != QProcess::NotRunning &&
        !compiler_.waitForFinished(pollMilliseconds / 2)) {
      if (deadline_.hasExpired())
        throw RunError(fmt::format("{} did not build within {} s", job_.what, buildSeconds));
      return false;
    }
    result_.messages = compiler_.readAll().toStdString();
    if (compiler_.exitStatus() != QProcess::NormalExit || compiler_.exitCode() != 0 ||
        std::rename(qUtf8Printable(folder_.filePath("output")), result_.path.c_str()) != 0)
      throw RunError(fmt::format("{} does not build with {}:\n{}", job_.what, job_.compiler,
                                 errorsIn(result_.messages)));
    write(QString::fromStdString(result_.path + ".log"), result_.messages);
    return true;
  }

private:
  const BuildJob& job_;
  Built& result_;
  QTemporaryDir folder_;
  Child compiler_;
  QDeadlineTimer deadline_{std::chrono::seconds(buildSeconds)};
};

bool findInCache(const BuildJob& job, Built& result) {
  const QString path = cached(fingerprint(job));
  result.path = path.toStdString();
  const std::optional<std::string> messages = read(path + ".log");
  result.messages = messages.value_or("");
  return messages && read(path);
}

} // namespace

std::string fingerprint(const BuildJob& job) {
  static const std::string processor = processorName();
  const QFileInfo compiler(QFileInfo(findCompiler(job.compiler)).canonicalFilePath());
  std::vector<std::string> parts = {processor, compiler.filePath().toStdString(),
                                    std::to_string(compiler.lastModified().toSecsSinceEpoch())};
  parts.insert(parts.end(), job.arguments.begin(), job.arguments.end());
  for (const StoredFile& file : job.files)
    parts.insert(parts.end(), {file.path, file.text});
  return digest(parts);
}

std::vector<Built> build(const std::vector<BuildJob>& jobs, const Cancel& cancel) {
  std::vector<Built> results(jobs.size());
  std::list<Compilation> running;
  const auto waitUntilBelow = [&](int count) {
    while (std::ssize(running) >= count) {
      cancel.throwIfRequested();
      running.remove_if([](Compilation& compilation) { return compilation.finish(); });
    }
  };
  const int cores = coreCount();
  for (size_t at = 0; at < jobs.size(); ++at) {
    if (findInCache(jobs[at], results[at]))
      continue;
    waitUntilBelow(cores + 1);
    running.emplace_back(jobs[at], results[at]);
  }
  waitUntilBelow(1);
  return results;
}

std::string recall(const std::string& key) {
  return read(cached(digest({key}))).value_or("");
}

void remember(const std::string& key, const std::string& value) {
  write(cached(digest({key})), value);
}

} // namespace espalier
