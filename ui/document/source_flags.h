#pragma once

// The compiler flags of a file that is opened in the window.

#include "core/model/description.h"

#include <QString>

namespace espalier::ui {

using SourceFlags = std::vector<std::string>;

/// Flags as they were typed for the file at `path`, also with the "--" of a command line before
/// them. Their paths are made absolute: one may start at ~, or at the file's folder.
SourceFlags typedFlags(SourceFlags flags, const std::string& path);

/// The header that the compiler did not find, as the source names it; or nothing.
QString missingHeader(const std::vector<Diagnostic>& diagnostics);

/// The -I flag by which the header is found, given a folder that the user chose: the one that holds
/// the header's file, or one above it. Empty if the header is not there.
std::string includeFlag(const QString& header, const QString& folder);

/// Those with which the file was last read without an error.
SourceFlags rememberedFlags(const QString& path);
void rememberFlags(const QString& path, const SourceFlags& flags);

} // namespace espalier::ui
