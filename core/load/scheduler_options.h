#pragma once

#include <functional>
#include <string>
#include <vector>

namespace espalier {

/// Sets options of isl's scheduler in this thread's context for as long as it lives.
class SchedulerOptions {
public:
  /// As isl's programs spell them: "--no-schedule-whole-component",
  /// "--schedule-max-coefficient=4". Throws Error for any other.
  explicit SchedulerOptions(const std::vector<std::string>& options);
  ~SchedulerOptions();
  SchedulerOptions(const SchedulerOptions&) = delete;
  SchedulerOptions& operator=(const SchedulerOptions&) = delete;

private:
  std::vector<std::function<void()>> restore_;
};

} // namespace espalier
