#include "ui/window/layouts.h"

#include <array>

namespace espalier::ui {

const std::vector<PanePlace>& placesFor(Purpose purpose) {
  static const QStringList figures = {"iterations", "locality", "diagram", "memory",
                                      "runtime",    "sweep",    "tune",    "compare"};
  static const QStringList texts = {"source",  "history", "dependences", "suggestions",
                                    "regions", "model",   "ast"};
  static const std::array<std::vector<PanePlace>, 3> layouts = {{
      {{.open = {"lesson"}, .width = 26},
       {.open = {"schedule"}, .from = 0, .width = 31, .height = 42},
       {.open = figures.mid(0, 1), .closed = figures.mid(1), .from = 1, .width = 43},
       {.open = {"code"}, .closed = texts, .from = 1, .split = Qt::Vertical, .height = 58}},

      {{.open = {"schedule"}, .width = 40, .height = 42},
       {.open = figures.mid(0, 1), .closed = figures.mid(1), .from = 0, .width = 60},
       {.open = {"code"},
        .closed = QStringList{"lesson"} + texts,
        .from = 0,
        .split = Qt::Vertical,
        .height = 58}},

      {{.open = {"schedule"}, .closed = {"diagram", "regions"}, .width = 36, .height = 54},
       {.open = {"code", "dependences"},
        .closed = {"ast", "compare"},
        .from = 0,
        .width = 64,
        .height = 36},
       {.open = {"source", "history", "suggestions"},
        .closed = {"model", "lesson"},
        .from = 0,
        .split = Qt::Vertical,
        .height = 46},
       {.open = {"iterations", "memory"},
        .closed = {"locality"},
        .from = 1,
        .split = Qt::Vertical,
        .width = 33,
        .height = 64},
       {.open = {"runtime", "tune"}, .closed = {"sweep"}, .from = 3, .width = 31}},
  }};
  return layouts.at(static_cast<std::size_t>(purpose));
}

} // namespace espalier::ui
