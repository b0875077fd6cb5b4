#pragma once

#include "core/engine/engine.h"

#include <QString>
#include <QStringList>

namespace espalier::test {

/// An engine on text as if it were a file of that name, with the steps taken so far.
class Stepper {
public:
  explicit Stepper(const QString& text, const std::string& name = "kernel.c");

  /// Takes steps separated by ";", whatever their verdicts, and tells how the last one went:
  /// its verdict, or "inapplicable" with the message.
  QString take(const QString& steps);
  const Verdict& verdict() const { return verdict_; }
  /// Those for the last step, each as one line.
  QStringList repairs();

  /// The loops and statements in one line: "i { S0 j { S1 } }".
  QString outline();
  QString code();

  Engine& engine() { return engine_; }
  const Steps& steps() const { return steps_; }

private:
  Engine engine_;
  Steps steps_;
  Steps beforeLast_;
  std::string last_;
  Verdict verdict_;
};

} // namespace espalier::test
