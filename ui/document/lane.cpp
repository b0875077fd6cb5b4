#include "ui/document/lane.h"

namespace espalier::ui {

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

void Lane::setResting(bool resting) {
  resting_ = resting;
  if (!resting)
    for (Entry& entry : std::exchange(held_, {}))
      enqueue(std::move(entry));
}

void Lane::enqueue(Entry entry) {
  const auto work = [this, task = std::move(entry.task), drop = entry.ticket.drop](Engine* engine) {
    if (!drop.requested())
      send(task(engine), drop);
    send(
        [this] {
          if (--unanswered_ == 0)
            Q_EMIT busyChanged();
        },
        {});
  };
  thread_.post(std::move(entry.subject), work, entry.ticket.stop);
  if (++unanswered_ == 1)
    Q_EMIT busyChanged();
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
