#include "ui/figure/scene_files.h"

#include "ui/figure/scene_painter.h"

#include <QGuiApplication>
#include <QLoggingCategory>

namespace espalier::ui {

std::string paintedFile(const Scene& scene, const std::string& format) {
  return sceneFile(scene, format, false);
}

std::unique_ptr<QCoreApplication> applicationWithoutDisplay(char** argv) {
  qputenv("QT_QPA_PLATFORM", "offscreen");
  // A desktop's theme, such as GTK's, would open the display itself.
  qunsetenv("QT_QPA_PLATFORMTHEME");
  static int nameOnly = 1; // The arguments are ours, not Qt's.
  // Outside a desktop session, Qt would warn that there is no XDG_RUNTIME_DIR, which is not needed.
  QLoggingCategory::setFilterRules("default.warning=false");
  auto application = std::make_unique<QGuiApplication>(nameOnly, argv);
  QLoggingCategory::setFilterRules({});
  return application;
}

} // namespace espalier::ui
