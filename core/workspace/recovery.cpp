#include "core/workspace/recovery.h"

#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>

namespace espalier {
namespace {

/// It is stale only when its process is gone, however old it is.
std::unique_ptr<QLockFile> lockFor(const std::string& path) {
  auto lock = std::make_unique<QLockFile>(QString::fromStdString(path + ".lock"));
  lock->setStaleLockTime(0);
  return lock;
}

AbandonedWork summaryOf(const QFileInfo& file) {
  AbandonedWork work{.path = file.filePath().toStdString(),
                     .modified = static_cast<long>(file.lastModified().toSecsSinceEpoch())};
  try {
    const Workspace workspace = openWorkspace(work.path);
    work.input = workspace.input->path;
    for (const auto& [region, history] : workspace.histories)
      work.steps += history.size() - 1;
  } catch (const InputError&) {
    work.input = work.path; // Opening it will tell the user why.
  }
  return work;
}

} // namespace

std::string recoveryFolder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation).toStdString() +
         "/espalier/recovery";
}

RecoveryFile::RecoveryFile(const std::string& folder)
    : path_(folder + '/' + QUuid::createUuid().toString(QUuid::Id128).toStdString() + ".espalier"),
      lock_(lockFor(path_)) {}

RecoveryFile::~RecoveryFile() {
  clear();
}

void RecoveryFile::keep(const Workspace& workspace) {
  if (!lock_->isLocked()) {
    // If these fail, so does saving, with the cause.
    QDir().mkpath(QFileInfo(QString::fromStdString(path_)).path());
    lock_->tryLock();
  }
  saveWorkspace(workspace, path_);
}

void RecoveryFile::clear() {
  QFile::remove(QString::fromStdString(path_));
  lock_->unlock();
}

std::vector<AbandonedWork> abandonedWork(const std::string& folder) {
  std::vector<AbandonedWork> found;
  for (const QFileInfo& file :
       QDir(QString::fromStdString(folder)).entryInfoList({"*.espalier"}, QDir::Files, QDir::Time))
    if (lockFor(file.filePath().toStdString())->tryLock())
      found.push_back(summaryOf(file));
  return found;
}

void discard(const AbandonedWork& work) {
  QFile::remove(QString::fromStdString(work.path));
}

} // namespace espalier
