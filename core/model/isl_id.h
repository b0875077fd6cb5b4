#pragma once

#include "core/model/isl_context.h"

#include <string>

namespace espalier {

/// The identifier with just this name. isl::id's own constructor would parse the text.
inline isl::id idNamed(const std::string& name) {
  return isl::manage(isl_id_alloc(islContext().get(), name.c_str(), nullptr));
}

} // namespace espalier
