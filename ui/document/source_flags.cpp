#include "ui/document/source_flags.h"

#include "core/load/flags.h"
#include "ui/common/text.h"

#include <QDir>
#include <QRegularExpression>
#include <QSettings>

namespace espalier::ui {

SourceFlags typedFlags(SourceFlags flags, const std::string& path) {
  std::erase(flags, "--");
  const QDir folder = QFileInfo(qs(path)).absoluteDir();
  return withPaths(flags, [&](const std::string& given, bool isHeader) {
    QString name = qs(given);
    if (name == "~" || name.startsWith("~/"))
      name.replace(0, 1, QDir::homePath());
    else if (!QFileInfo::exists(name) && folder.exists(name))
      name = folder.filePath(name);
    // A header that is not there is looked for on the include path.
    return isHeader && !QFileInfo::exists(name) ? given
                                                : QDir::current().filePath(name).toStdString();
  });
}

QString missingHeader(const std::vector<Diagnostic>& diagnostics) {
  static const QRegularExpression notFound("^'(.+)' file not found");
  for (const Diagnostic& found : diagnostics)
    if (const auto match = notFound.match(qs(found.message)); found.error && match.hasMatch())
      return match.captured(1);
  return {};
}

std::string includeFlag(const QString& header, const QString& folder) {
  QDir root(folder);
  for (qsizetype up = header.count('/'); !root.exists(header); --up)
    if (up == 0 || !root.cdUp())
      return {};
  return "-I" + root.absolutePath().toStdString();
}

SourceFlags rememberedFlags(const QString& path) {
  const QVariantMap all = QSettings().value("recentFlags").toMap();
  return toStrings(all.value(QFileInfo(path).absoluteFilePath()).toStringList());
}

void rememberFlags(const QString& path, const SourceFlags& flags) {
  QSettings settings;
  QVariantMap all = settings.value("recentFlags").toMap();
  const QStringList recent = settings.value("recent").toStringList();
  QStringList words;
  std::ranges::transform(typedFlags(flags, path.toStdString()), std::back_inserter(words), qs);
  all[QFileInfo(path).absoluteFilePath()] = words;
  all.removeIf([&](const QVariantMap::iterator& entry) {
    return !recent.contains(entry.key()) || entry->toStringList().isEmpty();
  });
  settings.setValue("recentFlags", all);
}

} // namespace espalier::ui
