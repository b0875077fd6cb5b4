#pragma once

#include "core/engine/views.h"
#include "core/load/input.h"
#include "core/measure/measurement.h"

#include <optional>

namespace espalier::ui {

/// What the command line asks of the window.
struct WindowOptions {
  /// A file or workspace, with its flags. Without one, the start page is shown.
  std::optional<LoadRequest> file;
  std::optional<std::string> function;
  std::optional<int> region;
  Steps steps;
  bool force = false;
  Sizes sizes;
  int threads = 0;
  std::optional<double> timeLimit; ///< In seconds; by default the one last chosen in the window.
};

/// Makes the QApplication, shows the window until it is closed, and returns the exit code.
/// Throws Error if there is no display.
int runWindow(int& argc, char** argv, const WindowOptions& options);

} // namespace espalier::ui
