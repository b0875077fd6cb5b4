#include "core/frontend/c/source.h"

#include <clang/AST/TypeLoc.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>

namespace espalier::c {
namespace {

class Pins {
public:
  explicit Pins(const Unit& unit) : unit_(unit) {}

  std::vector<PinnedMacro> list() const {
    std::vector<PinnedMacro> result;
    for (const auto& [code, value] : values_)
      result.push_back({code, value});
    return result;
  }

  void addExpression(const Stmt* node) {
    const auto* expr = dyn_cast_or_null<Expr>(node);
    if (!expr || !seen_.insert(expr).second)
      return;
    const std::optional<std::string> name =
        isa<ImplicitCastExpr>(expr) ? std::nullopt : nameOf(expr);
    const std::optional<long> value = name ? constantOf(expr, unit_.context) : std::nullopt;
    if (value && !unit_.undefinedMacros.contains(*name))
      values_[*name] = *value;
    else
      for (const Stmt* child : expr->children())
        addExpression(child);
  }

  /// The sizes in a declaration's type, through any typedefs.
  void addType(const TypeSourceInfo* written) {
    for (TypeLoc part = written ? written->getTypeLoc() : TypeLoc(); part;
         part = part.getNextTypeLoc()) {
      if (const auto array = part.getAs<ArrayTypeLoc>())
        addExpression(array.getSizeExpr());
      else if (const auto alias = part.getAs<TypedefTypeLoc>())
        addType(alias.getDecl()->getTypeSourceInfo());
    }
  }

private:
  /// The outermost macro without arguments that is just this expression, or else an enumerator.
  std::optional<std::string> nameOf(const Expr* expr) const {
    const SourceManager& sources = unit_.sources();
    std::optional<std::string> name;
    if (const auto* constant = dyn_cast<DeclRefExpr>(expr);
        constant && isa<EnumConstantDecl>(constant->getDecl()) &&
        !constant->getDecl()->getParentFunctionOrMethod())
      name = constant->getDecl()->getNameAsString();
    SourceLocation first = expr->getBeginLoc();
    SourceLocation last = expr->getEndLoc();
    while (first.isMacroID() && last.isMacroID()) {
      if (sources.isMacroArgExpansion(first) && sources.isMacroArgExpansion(last)) {
        first = sources.getImmediateSpellingLoc(first);
        last = sources.getImmediateSpellingLoc(last);
        continue;
      }
      // An end that lies deeper in macros is brought up first.
      const bool level = sources.getFileID(first) == sources.getFileID(last);
      const bool firstDeeper = sources.getFileID(last) < sources.getFileID(first);
      if ((level || firstDeeper) && !sources.isAtStartOfImmediateMacroExpansion(first, &first))
        break;
      if ((level || !firstDeeper) &&
          !sources.isAtEndOfImmediateMacroExpansion(
              last.getLocWithOffset(static_cast<int>(spelling(last).size())), &last))
        break;
      if (level && first == last && !spelling(first).starts_with("__"))
        name = spelling(first);
    }
    return name;
  }

  std::string spelling(SourceLocation place) const {
    llvm::SmallString<32> buffer;
    return Lexer::getSpelling(unit_.sources().getSpellingLoc(place), buffer, unit_.sources(),
                              unit_.context.getLangOpts())
        .str();
  }

  const Unit& unit_;
  std::set<const Expr*> seen_;
  std::map<std::string, long> values_;
};

} // namespace

std::vector<PinnedMacro> pinnedMacros(const std::vector<Array>& arrays, const Scope& scope) {
  Pins pins(scope.unit);
  for (const Expr* expr : scope.modelled)
    pins.addExpression(expr);
  for (const Array& array : arrays) {
    pins.addType(array.key.root->getTypeSourceInfo());
    for (const FieldDecl* field : array.key.way)
      pins.addType(field ? field->getTypeSourceInfo() : nullptr);
  }
  return pins.list();
}

} // namespace espalier::c
