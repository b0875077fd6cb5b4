#include "core/frontend/c/printing.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/cxx/translation.h"

#include <clang/AST/ExprCXX.h>

namespace espalier::c {

PrintingPolicy printingPolicy(const Unit& unit) {
  PrintingPolicy policy(unit.cxx ? LangOptions() : unit.context.getLangOpts());
  policy.Indentation = 0;
  policy.Bool = false;
  policy.Restrict = false;
  return policy;
}

std::string declaration(QualType type, const std::string& name, const Unit& unit) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type.getCanonicalType().print(out, printingPolicy(unit), name);
  return text;
}

std::string writtenText(const Stmt* node, const Unit& unit) {
  const std::optional<Span> span = unit.written(node->getSourceRange());
  // An argument of a macro is a statement's text only if the macro adds nothing to it.
  if (span && (isa<Expr>(node) || unit.extent(node).begin == span->begin))
    if (const auto text = unit.lineOf(isa<Expr>(node) ? *span : unit.extent(node)))
      return *text;
  const Stmt* original = unit.cxx && isa<Expr>(node) ? unit.cxx->nodes.lookup(node) : nullptr;
  if (!original || !isa<Expr>(original) || !isa<CXXThrowExpr>(node))
    return expandedText(node, unit);
  // What has no translation has no text in C.
  std::string text;
  llvm::raw_string_ostream out(text);
  original->printPretty(out, nullptr, unit.context.getPrintingPolicy(), 0, " ");
  return text;
}

std::string excerpt(const Expr* expr, const Unit& unit) {
  constexpr size_t longest = 60;
  const std::string text = writtenText(expr->IgnoreParenImpCasts(), unit);
  return text.size() > longest ? text.substr(0, text.rfind(' ', longest)) + " ..." : text;
}

} // namespace espalier::c
