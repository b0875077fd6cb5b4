#include "core/session/engine_thread.h"

#include "core/engine/engine_stack.h"

#include <QThread>

namespace espalier {

EngineThread::EngineThread() : thread_(QThread::create([this] { work(); })) {
  thread_->setStackSize(engineStackBytes);
  thread_->start();
}

EngineThread::~EngineThread() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
    running_.request();
  }
  wake_.notify_one();
  thread_->wait();
}

void EngineThread::post(Subject subject, Task task, const Cancel& stop) {
  {
    const std::lock_guard lock(mutex_);
    queue_.push_back({std::move(subject), std::move(task), stop});
  }
  wake_.notify_one();
}

void EngineThread::interrupt() {
  const std::lock_guard lock(mutex_);
  running_.request();
  for (const Entry& entry : queue_)
    entry.stop.request();
}

std::optional<EngineThread::Entry> EngineThread::next() {
  std::unique_lock lock(mutex_);
  wake_.wait(lock, [this] { return stopping_ || !queue_.empty(); });
  if (stopping_)
    return std::nullopt;
  Entry entry = std::move(queue_.front());
  queue_.pop_front();
  running_ = entry.stop;
  return entry;
}

void EngineThread::work() {
  Subject subject;
  std::optional<Engine> engine;
  while (const std::optional<Entry> entry = next()) {
    if (entry->subject != subject) {
      subject = entry->subject;
      engine.reset();
      if (subject.input)
        engine.emplace(subject.input, subject.region, subject.timeLimit);
    }
    entry->task(engine ? &*engine : nullptr);
  }
}

} // namespace espalier
