#pragma once

#include <QProcess>

namespace espalier {

/// A process that takes its own children with it when destroyed, and does not outlive its thread.
class Child : public QProcess {
public:
  Child();
  ~Child() override;
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Throws RunError if the program cannot be started.
  void launch(const QString& program, const QStringList& arguments);
  void setVariable(const QString& name, const QString& value);
};

/// How long a wait may block before it looks for a request to cancel.
constexpr int pollMilliseconds = 10;

} // namespace espalier
