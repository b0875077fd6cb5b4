#pragma once

#include "core/session/engine_thread.h"

#include <QObject>

namespace espalier::ui {

/// An EngineThread whose tasks reply on the window's thread.
class Lane : public QObject {
  Q_OBJECT
public:
  /// Runs on the window's thread.
  using Reply = std::function<void()>;
  /// Runs on the lane's thread, and throws nothing. The engine is null if nothing is open.
  using Task = std::function<Reply(Engine*)>;

  struct Ticket {
    Cancel stop; ///< Asks the task to give up.
    Cancel drop; ///< Its replies are no longer wanted.
  };

  /// The region that tasks posted from now on are about.
  void setSubject(Subject subject) { subject_ = std::move(subject); }
  void post(Task task, const Ticket& ticket);
  /// From any thread: runs `reply` on the window's, unless `drop` is requested by then.
  void send(Reply reply, const Cancel& drop);
  /// Asks all tasks to give up. They still reply.
  void interrupt() { thread_.interrupt(); }
  /// While it rests, the lane finishes what it has and holds back new tasks.
  void setResting(bool resting);
  bool busy() const { return unanswered_ > 0; }

Q_SIGNALS:
  void busyChanged();

private:
  struct Entry {
    Task task;
    Ticket ticket;
    Subject subject;
  };

  void enqueue(Entry entry);

  Subject subject_;
  int unanswered_ = 0;
  bool resting_ = false;
  std::vector<Entry> held_;
  EngineThread thread_;
};

/// One question at a time to a lane. Asking again, or the job's end, cancels the question before,
/// whose answer is then never delivered.
class Job {
public:
  using Failed = std::function<void(const QString& message)>;

  explicit Job(Lane& lane) : lane_(lane) {}
  ~Job() { cancel(); }
  Job(const Job&) = delete;
  Job& operator=(const Job&) = delete;

  /// `work(engine, cancel)` runs on the lane, and must capture by value; then `done(result)` or
  /// `failed(message)` runs on the window's thread.
  template <typename Work, typename Done>
  void ask(const Work& work, const Done& done, Failed failed = {}) {
    start(
        [work, done](Engine* engine, const Cancel& cancel) -> Lane::Reply {
          if (!engine)
            throw Error("No loop nest is open.");
          return [done, result = work(*engine, cancel)] { done(result); };
        },
        std::move(failed));
  }

  /// The same for work that needs no engine; it returns what the window's thread is to do next.
  void start(std::function<Lane::Reply(Engine*, const Cancel&)> work, Failed failed);

  void cancel();
  bool pending() const { return pending_; }

private:
  Lane& lane_;
  Lane::Ticket ticket_;
  bool pending_ = false;
};

} // namespace espalier::ui
