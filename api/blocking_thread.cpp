#include "api/blocking_thread.h"

#include "api/espalier/results.h"

#include <future>
#include <unistd.h>

namespace espalier {

BlockingThread::BlockingThread(std::function<bool()> interrupted)
    : interrupted(std::move(interrupted)), process_(getpid()) {}

bool BlockingThread::isInherited() const {
  return getpid() != process_;
}

void BlockingThread::await(const std::function<void(const Cancel&)>& work) {
  if (isInherited())
    throw api::Error("a schedule does not work in a forked process; load the file again there");
  if (std::this_thread::get_id() == ownThread_.load())
    throw api::Error("a callback cannot use the schedule that calls it, except to cancel");
  const Cancel cancel;
  const auto task = std::make_shared<std::packaged_task<void()>>([&] {
    ownThread_ = std::this_thread::get_id();
    work(cancel);
  });
  std::future<void> done = task->get_future();
  thread_.post({}, [task](Engine*) { (*task)(); }, cancel);
  constexpr std::chrono::milliseconds betweenQuestions{30};
  while (interrupted && !cancel.requested() &&
         done.wait_for(betweenQuestions) != std::future_status::ready)
    if (interrupted())
      cancel.request();
  try {
    done.get();
  } catch (const Cancelled& stop) {
    throw api::Cancelled(stop.what());
  } catch (const Error& failure) {
    throw api::Error(failure.what());
  }
}

} // namespace espalier
