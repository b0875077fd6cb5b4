#include "core/load/files.h"

#include "core/model/error.h"

#include <QFile>
#include <QFileInfo>
#include <QSaveFile>
#include <fmt/format.h>

namespace espalier {

std::string readFile(const std::string& path, long mostMegabytes) {
  QFile file(QString::fromStdString(path));
  if (QFileInfo(file).isDir())
    throw InputError(fmt::format("{}: this is a folder; name a file in it", path));
  if (!file.open(QIODevice::ReadOnly))
    throw InputError(
        fmt::format("{}: cannot open the file: {}", path, file.errorString().toStdString()));
  // A pipe has no size.
  const qint64 most = qint64{mostMegabytes} << 20;
  const QByteArray bytes = file.size() > most ? QByteArray()
                           : file.size() > 0  ? file.readAll()
                                              : file.read(most + 1);
  if (file.size() > most || bytes.size() > most)
    throw InputError(
        fmt::format("{}: the file is larger than the limit of {} MB", path, mostMegabytes));
  return bytes.toStdString();
}

std::string extensionOf(const std::string& path) {
  return QFileInfo(QString::fromStdString(path)).suffix().toLower().toStdString();
}

bool isCPath(const std::string& path) {
  const std::string extension = extensionOf(path);
  return extension == "c" || extension == "h" || extension == "i";
}

bool isIrPath(const std::string& path) {
  const std::string extension = extensionOf(path);
  return extension == "ll" || extension == "bc";
}

std::string withLineFeeds(std::string text) {
  if (text.find('\n') == std::string::npos)
    std::ranges::replace(text, '\r', '\n');
  return text;
}

void writeAtomically(const std::string& path, const std::string& text) {
  QSaveFile file(QString::fromStdString(path));
  // Devices and pipes, such as /dev/stdout, cannot be replaced.
  const QFileInfo target(file.fileName());
  file.setDirectWriteFallback(target.exists() && !target.isFile());
  // On a full disk Qt 6.4 notices neither a short write nor a failed flush within commit, and would
  // put the stump in the file's place. Writing the rest brings out the error.
  bool fine = file.open(QIODevice::WriteOnly);
  for (qint64 done = 0; fine && done < std::ssize(text);) {
    const qint64 written = file.write(text.data() + done, std::ssize(text) - done);
    fine = written > 0;
    done += written;
  }
  if (!fine || !file.flush() || !file.commit())
    throw Error(
        fmt::format("{}: cannot write the file: {}", path, file.errorString().toStdString()));
}

} // namespace espalier
