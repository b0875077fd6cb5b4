#pragma once

#include "core/export/report.h"
#include "core/publish/exporting.h"

namespace espalier {

/// What the page shows of each state, from the original to that after `steps`. The first and the
/// last have a trace. All are traced at the sizes of the last, so that their points are the same
/// instances, unless those sizes hide what an illegal state breaks.
std::vector<Report::View> viewsAlong(Engine& engine, const Steps& steps,
                                     const ExportRequest& request, const Cancel& cancel);

} // namespace espalier
