#pragma once

#include "core/session/attempt.h"
#include "ui/document/document.h"
#include "ui/document/notices.h"

#include <QTimer>

namespace espalier::ui {

/// What steps would do, before they are taken: the verdict, and then the code and the figure.
class Preview : public QObject {
  Q_OBJECT
public:
  Preview(Lanes& lanes, Document& document, Notices& notices);

  /// Starts after a short pause, so that a passing pointer or a half-typed word costs nothing.
  /// Without `withVerdict` the verdict bar is left alone.
  void show(const Steps& steps, bool withVerdict = true);
  void clear();

  const Steps& steps() const { return steps_; }
  /// Of the verdict on steps(), once it is known. Steps that do not apply are Bad too.
  std::optional<Tone> tone() const { return tone_; }
  /// All steps of the previewed state, once they are known to apply; else none.
  const Steps& state() const { return state_; }
  const std::optional<Listing>& code() const { return code_; }

Q_SIGNALS:
  void changed();

private:
  void judge();
  void conclude(const Attempt& outcome);

  Document& document_;
  Notices& notices_;
  Job job_;
  QTimer pause_;
  Steps steps_;
  Steps state_;
  bool withVerdict_ = true;
  std::optional<Tone> tone_;
  std::optional<Listing> code_;
};

} // namespace espalier::ui
