#include "core/frontend/c/constructs.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

using Kind = Construct::Kind;

int offsetInItsFile(SourceLocation place, const Unit& unit) {
  return static_cast<int>(unit.sources().getFileOffset(unit.sources().getExpansionLoc(place)));
}

/// The outermost statement of the body that starts at the offset, or null.
const Stmt* statementAt(int offset, const Stmt* body, const Unit& unit) {
  for (const Stmt* node : descendants(body))
    if (!isa<AttributedStmt>(node) && node->getBeginLoc().isValid() &&
        offsetInItsFile(node->getBeginLoc(), unit) == offset)
      return node;
  return nullptr;
}

/// A header's pragma does not say which header it is in, so it counts for any function of a header
/// that spans its offset.
bool isIn(const SourcePragma& pragma, const Stmt* body, const Unit& unit) {
  return pragma.construct.kind != Kind::None &&
         (pragma.line != 0) == unit.inMainFile(body->getBeginLoc()) &&
         offsetInItsFile(body->getBeginLoc(), unit) <= pragma.offset &&
         pragma.offset <= offsetInItsFile(body->getEndLoc(), unit);
}

void addOrphans(const Stmt* body, const Facts& facts, const Unit& unit, std::set<Kind>& kinds,
                std::set<const Stmt*>& seen);

/// `teams` are the parts of the code that start threads of their own.
void addCalled(const Stmt* code, const std::vector<const Stmt*>& teams, const Facts& facts,
               const Unit& unit, std::set<Kind>& kinds, std::set<const Stmt*>& seen) {
  if (!code || llvm::is_contained(teams, code))
    return;
  const auto* call = dyn_cast<CallExpr>(code);
  if (const FunctionDecl* callee = call ? call->getDirectCallee() : nullptr;
      callee && callee->hasBody() && seen.insert(callee->getBody()).second)
    addOrphans(callee->getBody(), facts, unit, kinds, seen);
  for (const Stmt* child : code->children())
    addCalled(child, teams, facts, unit, kinds, seen);
}

void addOrphans(const Stmt* body, const Facts& facts, const Unit& unit, std::set<Kind>& kinds,
                std::set<const Stmt*>& seen) {
  std::vector<const Stmt*> teams;
  int endOfTeam = -1;
  for (const SourcePragma& pragma : facts.pragmas) {
    if (!isIn(pragma, body, unit) || pragma.offset <= endOfTeam)
      continue;
    const Kind kind = pragma.construct.kind;
    if (kind != Kind::Parallel && kind != Kind::ParallelFor) {
      kinds.insert(kind);
    } else if (const Stmt* statement = statementAt(pragma.nextOffset, body, unit)) {
      teams.push_back(statement);
      endOfTeam = offsetInItsFile(statement->getEndLoc(), unit);
    }
  }
  addCalled(body, teams, facts, unit, kinds, seen);
}

} // namespace

bool PlacedConstruct::sharesLoop() const {
  return pragma->construct.kind == Kind::For || pragma->construct.kind == Kind::ParallelFor;
}

const DataClause* PlacedConstruct::clauseOn(const VarDecl* variable) const {
  const std::vector<DataClause>& clauses = pragma->construct.variables;
  const auto found = std::ranges::find(clauses, variable->getNameAsString(), &DataClause::variable);
  return found == clauses.end() ? nullptr : &*found;
}

Refusal PlacedConstruct::refusal(const std::string& what, const std::string& advice) const {
  return {fmt::format("the #pragma {} at line {} {}", pragma->text, pragma->line, what), advice,
          "openmp"};
}

std::vector<PlacedConstruct> constructsIn(const FunctionDecl* function, const Facts& facts,
                                          const Unit& unit) {
  std::vector<PlacedConstruct> found;
  const Stmt* body = function->getBody();
  for (const SourcePragma& pragma : facts.pragmas) {
    if (!isIn(pragma, body, unit))
      continue;
    // One without a statement stands in code that this build leaves out.
    if (pragma.nextOffset < 0)
      found.push_back({&pragma, nullptr, {pragma.offset, pragma.offset}});
    else if (const Stmt* statement = statementAt(pragma.nextOffset, body, unit))
      found.push_back({&pragma, statement, {pragma.offset - 1, unit.extent(statement).end}});
  }
  return found;
}

std::set<Kind> constructsCalledBy(const Stmt* code, const Facts& facts, const Unit& unit) {
  std::set<Kind> kinds;
  std::set<const Stmt*> seen;
  if (!facts.pragmas.empty())
    addCalled(code, {}, facts, unit, kinds, seen);
  return kinds;
}

} // namespace espalier::c
