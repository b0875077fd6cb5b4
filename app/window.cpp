#include "app/session.h"
#include "ui/run_window.h"

namespace espalier::app {

int openWindow(char** argv, const Options& options, bool timeLimitGiven) {
  ui::WindowOptions window{.function = options.function,
                           .region = options.region,
                           .force = options.force,
                           .sizes = options.sizes,
                           .threads = options.threads};
  if (!options.file.path.empty())
    window.file = options.file;
  // To Qt, a colon starts the name of a built-in resource.
  if (options.file.path.starts_with(':'))
    window.file->path.insert(0, "./");
  for (const auto& [step, place] : stepsOf(options))
    window.steps.push_back(step);
  if (timeLimitGiven)
    window.timeLimit = options.timeLimit;
  int nameOnly = 1; // The arguments are ours, not Qt's.
  return ui::runWindow(nameOnly, argv, window);
}

} // namespace espalier::app
