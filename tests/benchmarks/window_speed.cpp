// usage: window-speed FILE [STEP...] [-- COMPILER-ARGUMENTS]
//
// Opens the file in the real window, takes the steps, and goes through the usual actions. For each
// it prints the longest time for which one event kept the window's thread busy, on the processor
// and by the clock; then the peak memory. Without a display, set QT_QPA_PLATFORM=offscreen.

#include "tests/ui/driver.h"
#include "ui/common/pane.h"
#include "ui/common/text.h"
#include "ui/figure/scene_view.h"

#include <fmt/format.h>
#include <sys/resource.h>

#include <ctime>

using namespace espalier;
using namespace espalier::test;

namespace {

double millisecondsOn(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return 1e3 * static_cast<double>(now.tv_sec) + 1e-6 * static_cast<double>(now.tv_nsec);
}

struct Longest {
  double processor = 0;
  double clock = 0;
  std::string event; ///< The one that took the most processor time.
};

/// Times each event of the window's thread, with all the events that it sends in turn.
class TimingApplication : public QApplication {
public:
  using QApplication::QApplication;

  Longest longest;

  bool notify(QObject* receiver, QEvent* event) override {
    if (QThread::currentThread() != thread() || inEvent_)
      return QApplication::notify(receiver, event);
    const QScopedValueRollback guard(inEvent_, true);
    const char* target = receiver->metaObject()->className();
    const char* type = QMetaEnum::fromType<QEvent::Type>().valueToKey(event->type());
    const double clock = millisecondsOn(CLOCK_MONOTONIC);
    const double processor = millisecondsOn(CLOCK_THREAD_CPUTIME_ID);
    const bool handled = QApplication::notify(receiver, event);
    if (const double spent = millisecondsOn(CLOCK_THREAD_CPUTIME_ID) - processor;
        spent > longest.processor) {
      longest.processor = spent;
      longest.event = fmt::format("{} to {}", type ? type : "an event", target);
    }
    longest.clock = std::max(longest.clock, millisecondsOn(CLOCK_MONOTONIC) - clock);
    return handled;
  }

private:
  bool inEvent_ = false;
};

class Tour {
public:
  explicit Tour(TimingApplication& application) : application_(application) {}

  void take(const LoadRequest& file, const QStringList& steps) {
    QTest::qWait(300);
    timed("open", [&] { user_.perform([&] { user_.window.files().open({file}); }); });
    if (!desk().document.region())
      throw Error(desk().notices.standing().detail.toStdString());
    timed("preview", [&] { preview(); });
    timed("steps", [&] { step(steps); });
    timed("undo and redo", [&] {
      user_.press(Qt::Key_Z, Qt::ControlModifier);
      user_.press(Qt::Key_Y, Qt::ControlModifier);
    });
    for (const ui::Pane* pane : user_.window.findChildren<ui::Pane*>())
      if (!pane->isHidden())
        timed("pane: " + pane->windowTitle().toStdString(),
              [&] { user_.choose(pane->windowTitle()); });
    timed("reset the layout", [&] { user_.choose("Reset Layout"); });
    for (const char* view : {"Bounds", "isl nodes", "Whole tiles"})
      if (user_.find<QToolButton>(view))
        timed(fmt::format("{}, on and off", view), [&] {
          user_.click(view);
          QTest::qWait(300);
          user_.click(view);
        });
    timed("find, wrap and zoom", [&] { readCode(); });
    timed("playback", [&] { play("the iterations"); });
    timed("a large figure", [&] { drawMostPoints(); });
    timed("  zoom and pan", [&] { zoomAndPan(); });
    timed("  playback", [&] { play("the iterations"); });
    timed("  undo, animated", [&] { user_.press(Qt::Key_Z, Qt::ControlModifier); });
    timed("  its memory view", [&] {
      user_.choose("Memory");
      play("the accesses");
    });
    for (const char* mode : {"Dark", "Present in Full Screen"})
      timed(fmt::format("{}, on and off", mode), [&] {
        user_.choose(mode);
        QTest::qWait(500);
        user_.choose(mode);
      });
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    fmt::print("longest event: {:.1f} ms on the processor, {:.1f} ms by the clock\n"
               "the large figure: {} points\npeak memory: {} MB\n",
               overall_.processor, overall_.clock, points_, usage.ru_maxrss / 1024);
  }

private:
  ui::Desk& desk() { return user_.window.desk(); }

  void timed(const std::string& name, const std::function<void()>& action) {
    application_.longest = {};
    action();
    QTest::qWait(700); // Timers and animations that it started.
    user_.settle();
    const Longest& longest = application_.longest;
    fmt::print("{:<26}{:7.1f} ms processor {:7.1f} ms clock   {}\n", name, longest.processor,
               longest.clock, longest.event);
    overall_.processor = std::max(overall_.processor, longest.processor);
    overall_.clock = std::max(overall_.clock, longest.clock);
  }

  void preview() {
    user_.press(Qt::Key_T);
    for (const Qt::Key key : {Qt::Key_Up, Qt::Key_Down, Qt::Key_Escape}) {
      QTest::qWait(300);
      user_.settle();
      user_.press(key);
    }
  }

  void readCode() {
    user_.code()->setFocus();
    user_.press(Qt::Key_F, Qt::ControlModifier);
    for (const Qt::Key key : {Qt::Key_I, Qt::Key_Return, Qt::Key_Escape})
      user_.press(key);
    for (const Qt::Key key : {Qt::Key_Plus, Qt::Key_0}) {
      user_.press(Qt::Key_Z, Qt::AltModifier);
      user_.press(key, Qt::ControlModifier);
    }
  }

  void step(const QStringList& steps) {
    for (const QString& step : steps)
      user_.step(step);
    if (steps.isEmpty()) {
      user_.press(Qt::Key_T);
      user_.press(Qt::Key_Return);
    }
    if (desk().stepper.refusal())
      throw Error(user_.verdict().toStdString());
  }

  void play(const QString& what) {
    QTest::mouseClick(user_.find<QToolButton>("Play " + what), Qt::LeftButton);
    QTest::qWait(1000);
    auto* scrubber = user_.find<QSlider>("Moment of " + what);
    for (const Qt::Key key : {Qt::Key_End, Qt::Key_PageDown, Qt::Key_Home}) {
      QTest::keyClick(scrubber, key);
      QTest::qWait(200);
    }
  }

  /// Asks for more than a figure holds, and shows all slices at once.
  void drawMostPoints() {
    QTest::keyClicks(user_.find<QLineEdit>("Sizes of the figure"), "1000\r");
    user_.settle();
    for (QSlider* slider : user_.window.findChildren<QSlider*>())
      if (slider->isVisible() && slider->accessibleName().startsWith("Slice"))
        QTest::keyClick(slider, Qt::Key_Home);
    user_.settle();
    points_ = user_.find<ui::SceneView>("Iteration space")->scene().dots.size();
  }

  void zoomAndPan() {
    auto* view = user_.find<ui::SceneView>("Iteration space");
    for (const Qt::Key key : {Qt::Key_Plus, Qt::Key_Left, Qt::Key_Down, Qt::Key_Minus, Qt::Key_0})
      for (int time = 0; time < 8; ++time) {
        QTest::keyClick(view, key);
        QTest::qWait(16);
      }
  }

  TimingApplication& application_;
  Driver user_;
  Longest overall_;
  size_t points_ = 0;
};

} // namespace

int main(int argc, char** argv) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const auto dashes = std::ranges::find(arguments, "--");
  TimingApplication application(argc, argv);
  try {
    if (dashes == arguments.begin())
      throw Error("usage: window-speed FILE [STEP...] [-- COMPILER-ARGUMENTS]");
    QStringList steps;
    std::transform(arguments.begin() + 1, dashes, std::back_inserter(steps), ui::qs);
    isolateUserFolders();
    Tour(application)
        .take({.path = arguments.front(),
               .flags = {dashes + (dashes == arguments.end() ? 0 : 1), arguments.end()}},
              steps);
  } catch (const Error& error) {
    fmt::print(stderr, "{}\n", error.what());
    return 2;
  }
  return 0;
}
