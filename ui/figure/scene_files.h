#pragma once

// Painting for exports. The core cannot do it, since it may not use QtGui.

#include "core/figure/scene.h"

#include <memory>

class QCoreApplication;

namespace espalier::ui {

/// For ExportRequest::paint. Any thread may call it, while an application with fonts exists.
std::string paintedFile(const Scene& scene, const std::string& format);

/// Such an application for the command line. It opens no display, whatever the environment names.
std::unique_ptr<QCoreApplication> applicationWithoutDisplay(char** argv);

} // namespace espalier::ui
