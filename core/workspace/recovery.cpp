#include "core/workspace/recovery.h"

#include "core/load/files.h"
#include "core/workspace/readable_json.h"

#include <QCryptographicHash>
#include <QDateTime>
#include <QDir>
#include <QLockFile>
#include <QStandardPaths>
#include <QUuid>
#include <nlohmann/json.hpp>

namespace espalier {
namespace {

/// It is stale only when its process is gone, however old it is.
std::unique_ptr<QLockFile> lockFor(const std::string& path) {
  auto lock = std::make_unique<QLockFile>(QString::fromStdString(path + ".lock"));
  lock->setStaleLockTime(0);
  return lock;
}

/// It reads only the JSON, since opening a workspace can mean compiling its source.
AbandonedWork summaryOf(const QFileInfo& file) {
  AbandonedWork work{.path = file.filePath().toStdString(),
                     .modified = static_cast<long>(file.lastModified().toSecsSinceEpoch())};
  try {
    const nlohmann::json stored = parseReadable(readFile(work.path, mostWorkspaceMegabytes));
    work.input = stored.at("input").at("path");
    work.lesson = stored.value("/lesson/title"_json_pointer, "");
    for (const char* key : {"histories", "vanished"})
      for (const nlohmann::json& history : stored.value(key, nlohmann::json::array()))
        work.steps += static_cast<int>(history.at("states").size()) - 1;
  } catch (const std::exception&) {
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

void keepForLater(const Workspace& workspace, const std::string& folder) {
  QDir().mkpath(QString::fromStdString(folder)); // If this fails, so does writing, with the cause.
  // Named after its contents, so that the same work is offered once.
  const std::string text = workspaceText(workspace, folder + "/copy.espalier");
  const QByteArray name =
      QCryptographicHash::hash(QByteArrayView(text), QCryptographicHash::Sha256).toHex();
  writeAtomically(folder + '/' + name.toStdString() + ".espalier", text);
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
