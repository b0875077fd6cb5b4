#pragma once

#include "core/load/input.h"
#include "core/model/error.h"

namespace espalier {

/// The file was read, but does not have the region that was asked for.
class RegionError : public InputError {
public:
  RegionError(const Input& input, const std::string& message, std::vector<Diagnostic> places = {})
      : InputError(withNotes(message, input), std::move(places)), rejected_(input.file.rejected) {}

  const std::vector<RejectedLoop>& rejected() const { return rejected_; }

private:
  std::vector<RejectedLoop> rejected_;
};

} // namespace espalier
