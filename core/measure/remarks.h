#pragma once

#include "core/measure/measurement.h"
#include "core/print/listing.h"

namespace espalier {

/// The file of a build that holds the generated code.
inline constexpr std::string_view generatedFile = "espalier/transformed.c";

/// One remark for each loop that clang's or gcc's messages speak of. `compiled` is what the
/// generatedFile held, and the remarks give the lines of `shown`, which has the same loops.
std::vector<Remark> readRemarks(const std::string& messages, const Listing& compiled,
                                const Listing& shown);

} // namespace espalier
