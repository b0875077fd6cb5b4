#include "ui/document/lane.h"

#include "core/engine/engine_stack.h"

#include <QThread>

namespace espalier::ui {

Lane::Lane() : thread_(QThread::create([this] { work(); })) {
  thread_->setStackSize(engineStackBytes);
  thread_->start();
}

Lane::~Lane() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    running_.request();
  }
  wake_.notify_one();
  thread_->wait();
}

void Lane::post(Task task, const Ticket& ticket) {
  Entry entry{std::move(task), ticket, subject_};
  if (resting_)
    held_.push_back(std::move(entry));
  else
    enqueue(std::move(entry));
}

void Lane::send(Reply reply, const Cancel& drop) {
  QMetaObject::invokeMethod(
      this,
      [reply = std::move(reply), drop] {
        if (!drop.requested())
          reply();
      },
      Qt::QueuedConnection);
}

void Lane::interrupt() {
  const std::lock_guard lock(mutex_);
  running_.request();
  for (const Entry& entry : queue_)
    entry.ticket.stop.request();
}

void Lane::setResting(bool resting) {
  resting_ = resting;
  if (!resting)
    for (Entry& entry : std::exchange(held_, {}))
      enqueue(std::move(entry));
}

void Lane::enqueue(Entry entry) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back(std::move(entry));
  }
  wake_.notify_one();
  if (++unanswered_ == 1)
    Q_EMIT busyChanged();
}

std::optional<Lane::Entry> Lane::next() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
  if (stopping_)
    return std::nullopt;
  Entry entry = std::move(queue_.front());
  queue_.pop_front();
  running_ = entry.ticket.stop;
  return entry;
}

void Lane::work() {
  Subject subject;
  std::optional<Engine> engine;
  while (const std::optional<Entry> entry = next()) {
    if (entry->subject != subject) {
      subject = entry->subject;
      engine.reset();
      if (subject.input)
        engine.emplace(subject.input, subject.region, subject.timeLimit);
    }
    if (!entry->ticket.drop.requested())
      send(entry->task(engine ? &*engine : nullptr), entry->ticket.drop);
    send(
        [this] {
          if (--unanswered_ == 0)
            Q_EMIT busyChanged();
        },
        {});
  }
}

void Job::start(std::function<Lane::Reply(Engine*, const Cancel&)> work, Failed failed) {
  cancel();
  ticket_ = {};
  pending_ = true;
  const auto task = [this, work = std::move(work), failed = std::move(failed),
                     stop = ticket_.stop](Engine* engine) -> Lane::Reply {
    Lane::Reply reply;
    try {
      stop.throwIfRequested();
      reply = work(engine, stop);
    } catch (const std::exception& error) {
      reply = [failed, message = QString::fromUtf8(error.what())] {
        if (failed)
          failed(message);
      };
    }
    return [this, reply = std::move(reply)] {
      pending_ = false;
      reply();
    };
  };
  lane_.post(task, ticket_);
}

void Job::cancel() {
  ticket_.drop.request();
  ticket_.stop.request();
  pending_ = false;
}

} // namespace espalier::ui
