#pragma once

#include "core/emit/listing.h"
#include "core/measure/build_cache.h"
#include "core/measure/measurement.h"

namespace espalier {

/// The file of a build that holds the generated code.
inline constexpr std::string_view generatedFile = "espalier/transformed.c";

/// The listing with a comment on each line that tells its position, wherever the line ends up.
Listing numbered(Listing code);

/// One remark for each loop of `code` that clang's or gcc's messages speak of. The job must have
/// compiled it, numbered, in its generatedFile.
std::vector<Remark> readRemarks(const BuildJob& job, const std::string& messages,
                                const Listing& code);

} // namespace espalier
