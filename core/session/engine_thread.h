#pragma once

#include "core/engine/engine.h"

#include <condition_variable>
#include <deque>
#include <mutex>

class QThread;

namespace espalier {

/// What an Engine is made from.
struct Subject {
  std::shared_ptr<const Input> input;
  int region = 0;
  double timeLimit = 10;

  bool operator==(const Subject&) const = default;
};

/// A thread with a large stack and an Engine of its own, which does tasks in turn. Any thread may
/// post and interrupt.
class EngineThread {
public:
  /// Throws nothing. The engine is null if the subject has no input.
  using Task = std::function<void(Engine*)>;

  EngineThread();
  /// Asks the running task to give up, waits for it, and drops the others.
  ~EngineThread();
  EngineThread(const EngineThread&) = delete;
  EngineThread& operator=(const EngineThread&) = delete;

  /// `stop` is how the task is asked to give up.
  void post(Subject subject, Task task, const Cancel& stop);
  /// Asks all tasks posted so far to give up. They still run.
  void interrupt();

private:
  struct Entry {
    Subject subject;
    Task task;
    Cancel stop;
  };

  std::optional<Entry> next();
  void work();

  std::mutex mutex_; ///< Guards all but the thread.
  std::condition_variable wake_;
  std::deque<Entry> queue_;
  Cancel running_;
  bool stopping_ = false;
  std::unique_ptr<QThread> thread_;
};

} // namespace espalier
