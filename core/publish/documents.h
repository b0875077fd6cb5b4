#pragma once

// The export formats that draw on more than one state.

#include "core/publish/exporting.h"

namespace espalier {

/// The position of the engine's region in its file.
int positionOf(const Engine& engine);

/// The request's workspace, or a new one, in which `steps` lead to the current state.
Workspace workspaceAt(Engine& engine, const Steps& steps, const ExportRequest& request,
                      const Cancel& cancel);

/// ExportRequest::figure.
Scene figureOf(Engine& engine, const Steps& steps, const ExportRequest& request,
               const Cancel& cancel);

/// The HTML page. A `warning` that is not empty stands at its top.
std::string reportDocument(Engine& engine, const Steps& steps, const ExportRequest& request,
                           const std::string& warning, const Cancel& cancel);

} // namespace espalier
