#pragma once

#include "core/model/error.h"

#include <atomic>
#include <memory>

namespace espalier {

/// A request to stop, shared by its copies. Any thread may make it.
class Cancel {
public:
  void request() const { flag_->store(true); }
  bool requested() const { return flag_->load(); }
  void throwIfRequested() const {
    if (requested())
      throw Cancelled();
  }

private:
  std::shared_ptr<std::atomic<bool>> flag_ = std::make_shared<std::atomic<bool>>(false);
};

} // namespace espalier
