#pragma once

#include "core/emit/listing.h"
#include "core/measure/measurement.h"

namespace espalier {

/// One remark for each loop of `code` that clang's or gcc's messages speak of.
std::vector<Remark> readRemarks(const std::string& messages, const Listing& code);

} // namespace espalier
