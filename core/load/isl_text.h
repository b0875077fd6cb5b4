#pragma once

#include "core/model/cancel.h"
#include "core/model/description.h"

#include <string>

namespace espalier {

/// Reads a schedule tree, schedule constraints, a union map or a jscop, as one region; Polly's
/// printed output has one for each schedule.
/// `path` is for messages. Throws InputError with line, column and cause.
FileDescription readIslText(const std::string& path, const std::string& text,
                            const Cancel& cancel = {});

} // namespace espalier
