// The region's own code, for where the guard fails. The variables that it declares outside its
// loops may be used after it, so they are declared before the guard, and it only assigns them.

#include "core/frontend/c/source.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/line_numbers.h"
#include "core/frontend/c/printing.h"
#include "core/frontend/c/refusal.h"
#include "core/model/control_forms.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>

namespace espalier::c {
namespace {

/// The words that give a scalar its type, as the user wrote them but for `const`. Another build may
/// give a typedef or a macro among them another meaning.
std::string typeAsWritten(const DeclStmt* item, const VarDecl* variable, const Unit& unit) {
  const Span before{unit.offset(item->getBeginLoc()),
                    unit.offset(declaredBy(item).front()->getLocation())};
  std::string text;
  bool constant = false;
  for (const Span token : unit.tokens(before)) {
    const StringRef word = unit.slice(token);
    constant |= word == "const";
    if (word != "const" && word != "*")
      text += (text.empty() || word == "::" || text.ends_with("::") ? "" : " ") + word.str();
  }
  const bool usable = !text.empty() && constant == variable->getType().isConstQualified() &&
                      !variable->getType()->getContainedDeducedType() &&
                      llvm::all_of(item->decls(), llvm::IsaPred<VarDecl>);
  return usable ? text : declarationOf(valueTypeOf(variable->getType(), unit));
}

void checkHoistable(const Stmt* item, Span region, const Unit& unit) {
  if (!unit.written(item->getSourceRange()) && item->getBeginLoc().isMacroID() &&
      item->getEndLoc().isMacroID())
    throw Refusal{fmt::format("a macro declares a variable at line {}", unit.line(item)),
                  "Move it before the loops.", "macro"};
  for (const VarDecl* variable : declaredBy(item))
    if ((unit.cxx && !unit.cxx->canHoist(variable)) ||
        (unit.lines(item).last > unit.line(item) && dependsOnPlace(unit.extent(item), unit)))
      throw Refusal{fmt::format("the declaration at line {} cannot be parted from its initialiser",
                                unit.line(item)),
                    "Move it before the loops.", "declaration"};
  int open = 0;
  for (const Directive& directive : unit.directives)
    if (directive.offset >= region.begin && directive.offset < unit.extent(item).end)
      open += (directive.kind == Directive::Kind::If) - (directive.kind == Directive::Kind::EndIf);
  if (open > 0)
    throw Refusal{fmt::format("line {} declares a variable under an #if", unit.line(item)),
                  "Move it before the loops.", "directive"};
}

/// Where the next statement starts, or the block ends.
int codeAfter(int offset, const Scope& scope) {
  int next = INT_MAX;
  for (const Stmt* item : scope.items)
    for (const Stmt* node : descendants(item))
      for (const SourceLocation place : {node->getBeginLoc(), node->getEndLoc()})
        if (place.isValid() && scope.unit.offset(place) > offset)
          next = std::min(next, scope.unit.offset(place));
  return next;
}

/// BodyContext::directives, but for `atomic` and `critical`, which every body keeps.
std::map<int, std::string> directivesIn(Span span, const Scope& scope) {
  std::map<int, std::string> found;
  for (const SourcePragma& pragma : scope.facts.pragmas) {
    const Construct::Kind kind = pragma.construct.kind;
    const bool concurrent = std::ranges::count(pragma.directives, LoopDirective::Kind::OpenMp,
                                               &LoopDirective::kind) > 0;
    if (pragma.line == 0 || pragma.offset < span.begin || pragma.offset >= span.end ||
        kind == Construct::Kind::Exclusion || kind == Construct::Kind::Other ||
        (kind == Construct::Kind::None && !concurrent))
      continue;
    found[pragma.nextOffset >= 0 ? pragma.nextOffset : codeAfter(pragma.offset, scope)] +=
        "_Pragma(\"" + pragma.text + "\") ";
  }
  return found;
}

} // namespace

std::string separateDeclarations(RegionSource& source, const Scope& scope) {
  const Unit& unit = scope.unit;
  BodyContext context{.directives = directivesIn(source.span, scope)};
  for (const Stmt* item : scope.items)
    for (const Stmt* node : descendants(isa<DeclStmt>(item) ? nullptr : item))
      llvm::for_each(declaredBy(node), [&](const VarDecl* own) { context.own.insert(own); });
  std::string text;
  std::vector<Code> statements;
  int done = source.span.begin;
  for (const Stmt* item : scope.items) {
    if (!isa<DeclStmt>(item)) {
      statements.push_back(readBody(item, context, unit));
      continue;
    }
    checkHoistable(item, source.span, unit);
    if (const auto barrier = context.directives.find(unit.offset(item->getBeginLoc()));
        barrier != context.directives.end())
      statements.push_back({.kind = Code::Kind::Control,
                            .operands = {build::block({})},
                            .text = form::directed,
                            .pieces = {barrier->second, ""}});
    std::string assignments;
    for (const VarDecl* variable : declaredBy(item)) {
      const std::string name = variable->getNameAsString();
      const Code code = build::variable(name, valueTypeOf(variable->getType(), unit));
      source.declarations.push_back(
          {code, fmt::format("{} {};", typeAsWritten(cast<DeclStmt>(item), variable, unit), name)});
      if (!variable->hasInit())
        continue;
      assignments += fmt::format("{}{} = {};", assignments.empty() ? "" : " ", name,
                                 writtenText(initialiserOf(variable), unit));
      statements.push_back(build::assign(code, readBody(initialiserOf(variable), context, unit)));
    }
    text += std::string(unit.slice({done, unit.extent(item).begin})) + assignments;
    // The lines after it keep their numbers.
    text.append(llvm::count(unit.slice(unit.extent(item)), '\n'), '\n');
    done = unit.extent(item).end;
  }
  source.expanded = std::make_shared<const Code>(build::block(statements));
  return text + std::string(unit.slice({done, source.span.end}));
}

} // namespace espalier::c
