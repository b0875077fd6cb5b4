#include "core/frontend/c/printing.h"

#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

PrintingPolicy policyFor(const Unit& unit) {
  PrintingPolicy policy(unit.context.getLangOpts());
  policy.Indentation = 0;
  policy.Bool = false;
  policy.Restrict = false;
  return policy;
}

/// Takes over from clang's printer where that would keep a typedef, round a number, or print a
/// declaration without calling back.
class Expander : public PrinterHelper {
public:
  Expander(const CodePrinter& printer, const Unit& unit, Printed& result)
      : printer_(printer), unit_(unit), result_(result), out_(result.text) {}

  void print(const Stmt* node) {
    const int begin = static_cast<int>(result_.text.size());
    if (node && !printSpecial(node)) {
      delegated_ = node;
      node->printPretty(out_, this, policyFor(unit_), 0, " ", &unit_.context);
    }
    result_.spans[node] = {begin, static_cast<int>(result_.text.size())};
  }

  bool handledStmt(Stmt* node, raw_ostream&) override {
    if (std::exchange(delegated_, nullptr) == node)
      return false;
    print(node);
    return true;
  }

private:
  bool printSpecial(const Stmt* node) {
    if (const std::optional<std::string> text = printer_.replacement(node, true)) {
      out_ << *text;
    } else if (isa<FloatingLiteral>(node)) {
      llvm::SmallString<32> buffer;
      out_ << Lexer::getSpelling(unit_.sources().getSpellingLoc(node->getBeginLoc()), buffer,
                                 unit_.sources(), unit_.context.getLangOpts());
    } else if (const auto* conversion = dyn_cast<CStyleCastExpr>(node)) {
      out_ << '(' << declaration(conversion->getType(), "", unit_) << ')';
      print(conversion->getSubExpr());
    } else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node)) {
      out_ << getTraitSpelling(size->getKind()) << '('
           << declaration(size->getTypeOfArgument(), "", unit_) << ')';
    } else if (const auto* generic = dyn_cast<GenericSelectionExpr>(node)) {
      out_ << '(';
      print(generic->getResultExpr());
      out_ << ')';
    } else if (const auto* attributed = dyn_cast<AttributedStmt>(node)) {
      printStatement(attributed->getSubStmt());
    } else if (isa<DeclStmt>(node)) {
      printDeclarations(node);
    } else if (const auto* loop = dyn_cast<ForStmt>(node)) {
      printLoop(loop);
    } else {
      return false;
    }
    return true;
  }

  void printStatement(const Stmt* node) {
    print(node);
    if (isa<Expr>(node))
      out_ << "; ";
  }

  void printDeclarations(const Stmt* node) {
    for (const VarDecl* variable : declaredBy(node)) {
      out_ << (variable->isStaticLocal() ? "static " : "")
           << declaration(variable->getType(), variable->getNameAsString(), unit_)
           << (variable->hasInit() ? " = " : "");
      print(variable->getInit());
      out_ << "; ";
    }
  }

  void printLoop(const ForStmt* loop) {
    const bool declares = isa_and_nonnull<DeclStmt>(loop->getInit());
    out_ << (declares ? "{ " : "for (");
    print(loop->getInit());
    out_ << (declares ? "for (; " : "; ");
    print(loop->getCond());
    out_ << "; ";
    print(loop->getInc());
    out_ << ") ";
    printStatement(loop->getBody());
    out_ << (declares ? "} " : "");
  }

  const CodePrinter& printer_;
  const Unit& unit_;
  Printed& result_;
  llvm::raw_string_ostream out_;
  const Stmt* delegated_ = nullptr;
};

bool contains(Span outer, Span inner) {
  return outer.begin <= inner.begin && inner.end <= outer.end;
}

} // namespace

std::string typeName(QualType type, const Unit& unit) {
  if (const EnumDecl* enumeration = type->getAsEnumDecl())
    type = enumeration->getIntegerType();
  return declaration(type.getCanonicalType().getUnqualifiedType(), "", unit);
}

std::string declaration(QualType type, const std::string& name, const Unit& unit) {
  std::string text;
  llvm::raw_string_ostream out(text);
  type.getCanonicalType().print(out, policyFor(unit), name);
  return text;
}

std::string excerpt(const Expr* expr, const Unit& unit) {
  constexpr size_t longest = 60;
  const std::string text = CodePrinter(unit).typed(expr->IgnoreParenImpCasts()).text;
  return text.size() > longest ? text.substr(0, text.rfind(' ', longest)) + " ..." : text;
}

Printed CodePrinter::expanded(const Stmt* node) const {
  Printed result;
  Expander(*this, unit_, result).print(node);
  std::ranges::replace(result.text, '\n', ' ');
  result.text.resize(StringRef(result.text).rtrim().size());
  return result;
}

std::optional<std::string> CodePrinter::replacement(const Stmt* node, bool expand) const {
  if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
      size && !expand && variableOf(size->isArgumentType() ? nullptr : size->getArgumentExpr()) &&
      size->getTypeOfArgument()->isArrayType())
    return expanded(node).text;
  const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node));
  if (!inlined_.contains(variable))
    return std::nullopt;
  const Expr* value = initialiserOf(variable);
  const Expr* bare = value->IgnoreImpCasts();
  const std::string text = (expand ? expanded(value) : typed(value)).text;
  if (variable->getType()->isIntegerType() &&
      typeName(bare->getType(), unit_) != typeName(variable->getType(), unit_))
    return fmt::format("(({})({}))", typeName(variable->getType(), unit_), text);
  return isa<ArraySubscriptExpr, DeclRefExpr, MemberExpr, ParenExpr>(bare) ? text
                                                                           : "(" + text + ")";
}

std::optional<Span> CodePrinter::typedSpan(const Stmt* node) const {
  const std::optional<Span> span = unit_.written(node->getSourceRange());
  // An argument of a macro is a statement's text only if the macro adds nothing to it.
  if (!span || (!isa<Expr>(node) && unit_.extent(node).begin != span->begin))
    return std::nullopt;
  const Span whole = isa<Expr>(node) ? *span : unit_.extent(node);
  const bool directive = std::ranges::any_of(unit_.tokens(whole),
                                             [&](Span token) { return unit_.slice(token) == "#"; });
  return directive ? std::nullopt : std::optional(whole);
}

Printed CodePrinter::typed(const Stmt* node) const {
  const std::optional<Span> whole = typedSpan(node);
  if (!whole)
    return expanded(node);
  Printed result;
  std::map<const Stmt*, Span> places;
  std::map<int, std::pair<int, std::string>> replacements;
  for (const Stmt* part : descendants(node)) {
    const std::optional<Span> span = unit_.written(part->getSourceRange());
    const bool shows = span && contains(*whole, *span);
    if (shows)
      places[part] = *span;
    if (const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(part)))
      result.hidesNames |= !shows || StringRef(unit_.slice(*span)) != variable->getName() ||
                           inlined_.contains(variable);
    if (const std::optional<std::string> text = replacement(part, false)) {
      if (!shows)
        return expanded(node);
      replacements[span->begin] = {span->end, *text};
    }
  }

  // Where each offset of the file at the start or end of a token has gone.
  std::map<int, int> begins;
  std::map<int, int> ends;
  int done = whole->begin;
  for (const Span token : unit_.tokens(*whole)) {
    if (token.begin < done)
      continue;
    result.text += token.begin > done ? " " : "";
    begins[token.begin] = static_cast<int>(result.text.size());
    const auto replaced = replacements.find(token.begin);
    done = replaced == replacements.end() ? token.end : replaced->second.first;
    result.text += replaced == replacements.end() ? unit_.slice(token) : replaced->second.second;
    ends[done] = static_cast<int>(result.text.size());
  }
  // A token with a line break inside.
  if (result.text.find_first_of("\r\n") != std::string::npos)
    return expanded(node);
  for (const auto& [part, span] : places)
    if (begins.contains(span.begin) && ends.contains(span.end))
      result.spans[part] = {begins[span.begin], ends[span.end]};
  return result;
}

} // namespace espalier::c
