#pragma once

#include "core/frontend/ir/analyses.h"

namespace espalier::ir {

/// Turns the branches of data-dependent ?:, && and || into selects, so that an assignment with them
/// stays one statement, and spells affine conditions as Polly knows them. The function must no
/// longer be run: the instructions returned now execute whether or not a select chooses them.
ValueSet flattenChoices(Function& function);

} // namespace espalier::ir
