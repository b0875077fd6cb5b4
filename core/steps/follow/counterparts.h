#pragma once

#include "core/steps/follow/correspondence.h"

namespace espalier {

/// Two states, made by corresponding steps from the source before an edit and after it. Each
/// function finds in the new state what it is given of the old, or throws NotApplicable, which says
/// what is gone.
struct Counterparts {
  State before;
  State after;
  Correspondence matched;

  LoopRef loop(const LoopRef& old) const;
  Path node(const Path& old) const;
  const std::string& statement(const std::string& old) const;
  const std::string& array(const Array& old) const;
  const std::string& parameter(const std::string& old) const;
};

} // namespace espalier
