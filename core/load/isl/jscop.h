#pragma once

#include "core/load/isl/values.h"
#include "core/model/description.h"

namespace espalier::isltext {

/// Whether the document is one of Polly's exports, whose JSON is YAML too.
bool isJscop(const Node& root);

RegionDescription readJscop(Values& values, const Node& root);

} // namespace espalier::isltext
