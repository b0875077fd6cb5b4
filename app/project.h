#pragma once

// What the commands that take a whole project share.

#include "app/options.h"
#include "core/project/project.h"

#include <nlohmann/json.hpp>

namespace espalier::app {

/// Declares FOLDER, --build, --run and --json.
void addProjectOptions(CLI::App& command, Project& project, Options& options);

nlohmann::ordered_json nestJson(const Nest& nest);

/// " 41.3%  filter.c:42  smooth"
std::string nestHeading(const Nest& nest);

/// `text` on lines of its own below a heading.
std::string indented(const std::string& text);

} // namespace espalier::app
