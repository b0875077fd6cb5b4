#pragma once

#include "core/model/error.h"

#include <source_location>
#include <string_view>

namespace espalier {

/// A broken invariant: a fault of Espalier's, and never of the user's input. Code that tries
/// alternatives must let it pass, and not take it for a step that does not apply.
class InternalError : public Error {
public:
  using Error::Error;
};

/// Asserts an invariant, in every build. It throws InternalError and does not abort, so that the
/// user's open work survives.
inline void ensure(bool holds, std::string_view invariant,
                   const std::source_location& place = std::source_location::current()) {
  if (holds)
    return;
  const std::string_view file = place.file_name();
  throw InternalError("internal error at " + std::string(file.substr(file.rfind('/') + 1)) + ":" +
                      std::to_string(place.line()) + ", where it should hold that " +
                      std::string(invariant) + ". Please report this, with the file and the steps");
}

} // namespace espalier
