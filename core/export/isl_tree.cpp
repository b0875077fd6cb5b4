#include "core/export/isl_tree.h"

#include "core/load/isl_writing.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"

#include <algorithm>

namespace espalier {
namespace {

IslRelations relationsOf(const Program& program) {
  IslRelations relations{.dependences = program.region->dependences.value_or("")};
  if (!program.region->hasAccesses)
    return relations;
  isl::union_map reads = isl::union_map::empty(islContext());
  isl::union_map writes = reads;
  for (const Statement& statement : program.statements)
    for (const Access& access : statement.accesses) {
      isl::union_map& all = access.writes() ? writes : reads;
      all = all.unite(access.relation.gist_domain(statement.domain));
    }
  relations.reads = toText(reads);
  relations.writes = toText(writes);
  return relations;
}

/// Bodies from C or IR need their types and macros, which isl text cannot hold.
std::vector<std::pair<std::string, std::string>> bodiesOf(const Program& program) {
  const RegionSource& source = program.region->source;
  if (!source.original.empty() || !source.module.empty())
    return {};
  std::vector<std::pair<std::string, std::string>> bodies;
  for (const Statement& statement : program.statements) {
    const bool asRead =
        std::ranges::none_of(statement.accesses, &Access::rewritten) && statement.bindings.empty();
    if (!statement.body || !asRead)
      return {};
    bodies.emplace_back(statement.name, toCStatement(*statement.body));
  }
  return bodies;
}

} // namespace

std::string exportIslTree(const State& state) {
  return islTreeText(describe(lower(state.tree))) +
         hiddenIslKeys(relationsOf(*state.program), bodiesOf(*state.program));
}

} // namespace espalier
