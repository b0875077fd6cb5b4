#pragma once

// An excerpt is an input without what its regions do not need. It has the same regions on the same
// lines, and is what a workspace stores.

#include "core/load/input.h"

namespace espalier {

/// Cuts the headers and the -D flags of C or C++, and with `cutSource` the file itself. The result
/// is read again, and more is kept until its regions are the same. Other input is returned as it
/// is.
std::shared_ptr<const Input> excerptOf(const std::shared_ptr<const Input>& input, bool cutSource,
                                       const Cancel& cancel = {});

/// The input read whole from the user's files, if those are as they were when it was cut and need
/// no flag that was dropped. Else null.
std::shared_ptr<const Input> restoredFromDisk(const Input& excerpt, const Cancel& cancel = {});

/// The excerpt's regions as spans of the whole source, if the file on disk is as it was when it was
/// cut. Else null. The headers stay cut, so this is for replacing regions, and not for building.
std::shared_ptr<const Input> withWholeSource(const Input& excerpt, const Cancel& cancel = {});

} // namespace espalier
