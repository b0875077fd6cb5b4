// What a region takes from the function around it, other than variables.

#include "core/frontend/c/source.h"

#include "core/frontend/c/bodies.h"

#include <clang/AST/Attr.h>
#include <clang/Basic/SourceManager.h>

namespace espalier::c {
namespace {

/// The statements before the region, in the blocks around it, that declare types or functions.
std::vector<const DeclStmt*> earlierDeclarations(const Scope& scope) {
  std::vector<const DeclStmt*> found;
  for (const Stmt* node = scope.items.front(); scope.facts.parent(node);
       node = scope.facts.parent(node)) {
    auto place = found.begin();
    for (const Stmt* earlier : scope.facts.parent(node)->children()) {
      if (earlier == node)
        break;
      if (const auto* declaration = dyn_cast_or_null<DeclStmt>(earlier);
          declaration && !llvm::all_of(declaration->decls(), llvm::IsaPred<VarDecl>))
        place = found.insert(place, declaration) + 1;
    }
  }
  return found;
}

/// Whether the region, or the type of one of its variables, may mention what is declared there.
bool isNeeded(const DeclStmt* declaration) {
  return llvm::any_of(declaration->decls(), [](const Decl* declared) {
    const auto* alias = dyn_cast<TypedefNameDecl>(declared);
    return isa<TagDecl>(declared) ||
           (!isa<VarDecl>(declared) && declared->isReferenced() &&
            !(alias && alias->getUnderlyingType()->isVariablyModifiedType()));
  });
}

std::string forFileScope(const DeclStmt* declaration, const Unit& unit) {
  if (declaredBy(declaration).empty())
    return std::string(unit.slice(unit.extent(declaration))) + "\n";
  std::string text;
  for (const Decl* declared : declaration->decls())
    if (const auto span = unit.written(declared->getSourceRange()); span && isa<TagDecl>(declared))
      text += std::string(unit.slice(*span)) + ";\n";
  return text;
}

bool isExternInline(const FunctionDecl* function) {
  return function->isInlineSpecified() && function->getStorageClass() != SC_Static;
}

/// Whether code in the function is compiled otherwise than code just before it.
bool hasOwnSettings(const Scope& scope, const RegionSource& source) {
  const FunctionDecl* function = scope.function;
  return isExternInline(function) || function->hasAttr<TargetAttr>() ||
         function->hasAttr<TargetClonesAttr>() ||
         llvm::any_of(scope.unit.directives, [&](const Directive& directive) {
           const StringRef text = directive.text;
           return directive.offset > source.function.begin &&
                  directive.offset < source.span.begin &&
                  (directive.kind == Directive::Kind::Definition || text.starts_with("STDC") ||
                   text.starts_with("clang fp") || text.starts_with("float_control"));
         });
}

} // namespace

void describeSurroundings(RegionSource& source, const Scope& scope) {
  const Unit& unit = scope.unit;
  const std::vector<const DeclStmt*> declarations = earlierDeclarations(scope);
  source.layout.externInline = !unit.cxx && isExternInline(scope.function);
  source.movable = declarations.empty() && !hasOwnSettings(scope, source);
  for (const DeclStmt* declaration : declarations)
    if (isNeeded(declaration))
      source.localDeclarations += forFileScope(declaration, unit);
  for (const Stmt* item : scope.items)
    source.measuresArrays |= llvm::any_of(descendants(item), measuresArray);
}

} // namespace espalier::c
