#pragma once

#include "core/session/engine_thread.h"

#include <atomic>
#include <thread>

namespace espalier {

/// A thread with the large stack that isl needs, for callers that wait for each answer.
class BlockingThread {
public:
  explicit BlockingThread(std::function<bool()> interrupted);

  /// The result of `work(cancel)`, which is done on that thread. Its errors become the public ones.
  template <typename Work>
  std::invoke_result_t<Work, const Cancel&> run(const Work& work) {
    using Result = std::invoke_result_t<Work, const Cancel&>;
    if constexpr (std::is_void_v<Result>) {
      await(work);
    } else {
      std::optional<Result> result;
      await([&](const Cancel& cancel) { result.emplace(work(cancel)); });
      return std::move(*result);
    }
  }

  void cancel() { thread_.interrupt(); }
  /// Whether this process was forked from the one that has the thread.
  bool isInherited() const;

  std::function<bool()> interrupted; ///< As in api::LoadOptions.

private:
  void await(const std::function<void(const Cancel&)>& work);

  int process_;
  std::atomic<std::thread::id> ownThread_;
  EngineThread thread_;
};

} // namespace espalier
