#include "core/model/isl_context.h"

#include <fmt/format.h>
#include <isl/ast_build.h>
#include <isl/options.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace espalier {
namespace {

/// Aborts a context's work from another thread. It keeps doing so until it is destroyed, so that a
/// nested limit cannot undo it by resuming.
class Watchdog {
public:
  Watchdog(isl_ctx* context, const Cancel& cancel, double seconds)
      : context_(context), thread_([this, cancel, seconds] { watch(cancel, seconds); }) {}
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;

  ~Watchdog() {
    {
      const std::lock_guard lock(mutex_);
      done_ = true;
    }
    wake_.notify_one();
    thread_.join();
    if (fired_)
      isl_ctx_resume(context_);
    isl_ctx_reset_error(context_);
  }

  bool fired() const { return fired_; }

private:
  void watch(const Cancel& cancel, double seconds) {
    using Seconds = std::chrono::duration<double>;
    constexpr double poll = 0.005;
    const auto start = std::chrono::steady_clock::now();
    std::unique_lock lock(mutex_);
    while (!wake_.wait_for(lock, Seconds(fired_ ? poll : std::min(poll, seconds)),
                           [this] { return done_; })) {
      if (cancel.requested() ||
          Seconds(std::chrono::steady_clock::now() - start).count() >= seconds) {
        fired_ = true;
        isl_ctx_abort(context_);
      }
    }
  }

  isl_ctx* context_;
  std::mutex mutex_;
  std::condition_variable wake_;
  bool done_ = false;
  std::atomic<bool> fired_ = false;
  std::thread thread_;
};

} // namespace

isl::ctx islContext() {
  thread_local const std::unique_ptr<isl_ctx, void (*)(isl_ctx*)> context = [] {
    isl_ctx* fresh = isl_ctx_alloc();
    isl_options_set_on_error(fresh, ISL_ON_ERROR_CONTINUE);
    isl_options_set_ast_build_detect_min_max(fresh, 1);
    isl_options_set_ast_print_outermost_block(fresh, 0);
    return std::unique_ptr<isl_ctx, void (*)(isl_ctx*)>(fresh, isl_ctx_free);
  }();
  return context.get();
}

void runLimited(const Cancel& cancel, double seconds, const std::function<void()>& work) {
  cancel.throwIfRequested();
  const Watchdog watchdog(islContext().get(), cancel, seconds);
  // Once isl is aborted, neither an answer nor an error from `work` can be trusted.
  const auto throwIfStopped = [&] {
    if (!watchdog.fired())
      return;
    cancel.throwIfRequested();
    throw TimedOut(
        fmt::format("the analysis took more than {:g} s; raise the time limit", seconds));
  };
  try {
    work();
  } catch (const isl::exception& failure) {
    throwIfStopped();
    throw Error(fmt::format("isl failed: {}", failure.what()));
  } catch (const Error&) {
    throwIfStopped();
    throw;
  }
  throwIfStopped();
}

} // namespace espalier
