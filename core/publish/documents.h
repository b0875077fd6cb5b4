#pragma once

// The export formats that draw on more than one state.

#include "core/publish/exporting.h"

namespace espalier {

/// The position of the engine's region in its file.
int positionOf(const Engine& engine);

/// The request's workspace, or a new one, in which `steps` lead to the current state.
Workspace workspaceAt(Engine& engine, const Steps& steps, const ExportRequest& request,
                      const Cancel& cancel);

/// SVG of ExportRequest::figure. A `warning` that is not empty stands at the top, here and below.
std::string figureDocument(Engine& engine, const Steps& steps, const ExportRequest& request,
                           const std::string& warning, const Cancel& cancel);

/// HTML.
std::string reportDocument(Engine& engine, const Steps& steps, const ExportRequest& request,
                           const std::string& warning, const Cancel& cancel);

} // namespace espalier
