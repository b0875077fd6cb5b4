#pragma once

// The forms in which a file can give an order.

#include "core/load/isl/values.h"
#include "core/model/description.h"

namespace espalier::isltext {

/// The root's keys that are Espalier's and not isl's.
inline const std::vector<std::string> extraKeys = {"reads", "writes", "dependences", "statements"};

struct Schedule {
  NodeDescription tree;
  /// All that run: with those of extensions, and with expanded statements in place of groups.
  isl::union_set instances;
  std::optional<isl::set> context; ///< What is known of the parameters.
  std::optional<isl::union_map> validity;
  std::optional<ConstraintsDescription> constraints;
};

/// A set of statement instances, within the limit on statements.
isl::union_set readInstances(Values& values, const Node& node);

/// Checks that the tree runs each instance once.
Schedule readTree(Values& values, const Node& root);

/// The tree for { Statement[] -> [time] }: a sequence where the statements' times are constants,
/// else a band. Errors are reported at `place`.
Schedule readFlat(const Source& source, std::size_t place, const isl::union_map& times);

/// Whether the document holds schedule constraints, and no tree.
bool holdsConstraints(const Source& source, const Node& root);

/// Runs isl's scheduler, with the options of the file's "# OPTIONS:" line.
Schedule readConstraints(Values& values, const Node& root);

} // namespace espalier::isltext
