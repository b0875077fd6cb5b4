#pragma once

#include "core/engine/views.h"
#include "core/session/attempt.h"
#include "ui/common/theme.h"

#include <optional>

namespace espalier::ui {

/// A way on from a notice, one click away.
struct Choice {
  QString text;
  std::function<void()> act;
  Steps steps; ///< Those that it takes, if it is a repair.
};

struct Notice {
  Tone tone = Tone::Neutral;
  QString title;
  QString detail;
  std::vector<Choice> choices;
  QString aside; ///< A quiet remark beside the choices.
};

/// "STEP is illegal", with the reason. `verb` is "is" or "would be".
Notice describe(const std::string& step, const Verdict& verdict, const QString& verb = "is");

/// What automatic steps came to, where none was refused: the verdict, and the plans' notes.
Notice describePlan(const Attempt& outcome, const QString& verb = "is");

/// What the verdict bar says: a standing notice, and for a moment a preview over it.
class Notices : public QObject {
  Q_OBJECT
public:
  const Notice& standing() const { return standing_; }
  const Notice& shown() const { return preview_ ? *preview_ : standing_; }
  bool previewing() const { return preview_.has_value(); }

  void show(Notice notice);
  void preview(std::optional<Notice> notice);
  /// A handler for a failed Job, which shows its message under `title`.
  std::function<void(const QString&)> failure(const QString& title);

Q_SIGNALS:
  void changed();

private:
  Notice standing_;
  std::optional<Notice> preview_;
};

/// Whether a Job's failure is only that the user stopped it.
bool isCancellation(const QString& message);

} // namespace espalier::ui
