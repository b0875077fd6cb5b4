#include "ui/run_window.h"

#include "ui/document/source_flags.h"
#include "ui/window/main_window.h"

#include <QApplication>
#include <QSettings>

namespace espalier::ui {

int runWindow(int& argc, char** argv, const WindowOptions& options) {
  // Qt would abort.
  if (std::ranges::all_of(std::array{"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"},
                          qEnvironmentVariableIsEmpty))
    throw Error("there is no display for the window. Try: espalier show FILE");

  const QApplication application(argc, argv);
  QApplication::setOrganizationName("espalier");
  QApplication::setApplicationName("espalier");
  applyTheme(QSettings().value("dark", desktopIsDark()).toBool(), false);

  MainWindow window;
  window.show();
  if (options.timeLimit)
    window.desk().document.setTimeLimit(*options.timeLimit);
  if (std::optional<LoadRequest> file = options.file) {
    if (file->flags.empty())
      file->flags = rememberedFlags(QString::fromStdString(file->path));
    window.files().open({*file, options.function, options.region, options.steps, options.sizes,
                         options.threads, options.force});
  }
  return QApplication::exec();
}

} // namespace espalier::ui
