#pragma once

// Statements that are copies of others, under new names.

#include "core/steps/edit.h"

namespace espalier {

/// "S0_2", or the first such name that is free.
std::string twinName(const Program& program, const std::string& name);

/// { Twin[`extra` dimensions, iterators] -> Statement[iterators] }
isl::map projectionOnto(const Statement& statement, const std::string& twin, int extra = 0);

/// A statement whose `instances` each do what their image under `projection` does.
Statement twinOf(Statement statement, const isl::map& projection, const isl::set& instances);

/// The subtree with twins in the places of their statements. `projections` may be empty, and the
/// statements in `dropped` go too.
Tree withTwinsInstead(const Tree& subtree, const isl::union_map& projections,
                      const isl::union_set& dropped);

/// Makes the instances of these statements that reach the node at `path` twins. A statement with no
/// other instances stays as it is. The tree keeps its shape.
Tree detachBelow(Program& program, Tree root, const Path& path,
                 const std::vector<std::string>& statements);

/// Sends the twins the way that their statements take to the node at `path`.
Tree withTwinsAbove(Tree root, const Path& path, const isl::union_map& projections);

/// Whether the access stays right if its element is generated from its relation.
bool canDoWithoutText(const Statement& statement, const Access& access);

/// The statement on only some of its instances.
void narrow(Statement& statement, const isl::set& instances);

} // namespace espalier
