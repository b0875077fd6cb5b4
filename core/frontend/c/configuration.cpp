// Finds what another build of the file could change about a region.
//
// The region depends on its own text, on the functions that it calls, and on the declarations of
// the variables, fields and typedefs that those use. Each of the user's macros that is expanded in
// one of these must keep its definition, each typedef its type, and each constant that entered the
// model its value. An #if in or around one of them must keep its outcome; since the new loops are
// then not even compiled, they may use whatever it declares.

#include "core/frontend/c/source.h"

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/cxx/naming.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/line_numbers.h"

#include <clang/AST/ExprCXX.h>
#include <clang/AST/TypeLoc.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Lex/Preprocessor.h>

namespace espalier::c {
namespace {

/// A use of the macro with its own parameters for arguments, and what that is replaced by. None if
/// that changes from one use to the next, or could not be an argument of another macro.
std::optional<DefinedMacro> definitionOf(const std::string& name, const MacroInfo& info,
                                         const Preprocessor& preprocessor) {
  const auto word = [&](StringRef text) { return text == "__VA_ARGS__" ? "rest" : text.str(); };
  DefinedMacro macro{name};
  for (const IdentifierInfo* parameter : info.params())
    macro.use += (macro.use == name ? "(" : ", ") + word(parameter->getName());
  if (info.isFunctionLike())
    macro.use += info.param_empty() ? "()" : ")";
  int open = 0;
  const Token* previous = nullptr;
  for (const Token& token : info.tokens()) {
    const std::string text = word(preprocessor.getSpelling(token));
    const IdentifierInfo* identifier = token.getIdentifierInfo();
    const MacroInfo* inner = identifier ? preprocessor.getMacroInfo(identifier) : nullptr;
    open += token.is(tok::l_paren) - token.is(tok::r_paren);
    if (open < 0 || text == "__VA_OPT__" ||
        (inner && inner->isBuiltinMacro() && text != "__LINE__" && text != "__FILE__"))
      return std::nullopt;
    const bool joined = !previous || previous->isOneOf(tok::hash, tok::hashhash);
    if (!token.is(tok::hashhash))
      macro.definition += (token.hasLeadingSpace() && !joined ? " " : "") +
                          (token.is(tok::hash)                   ? ""
                           : previous && previous->is(tok::hash) ? '"' + text + '"'
                                                                 : text);
    previous = &token;
  }
  return open == 0 ? std::optional(macro) : std::nullopt;
}

class Finder {
public:
  Finder(const Scope& scope, Span span)
      : scope_(scope), unit_(scope.unit), sources_(unit_.sources()),
        preprocessing_(*unit_.preprocessing), span_(span), start_(unit_.location(span.begin)) {}

  Configuration find() {
    addText({start_, unit_.location(span_.end - 1)}, true);
    for (const Stmt* item : scope_.items)
      addCode(unit_.cxx ? unit_.cxx->nodes.lookup(item) : item);
    // The new loops declare their own counters.
    if (!unit_.cxx && !unit_.context.getLangOpts().C99)
      require("defined(__STDC_VERSION__) && __STDC_VERSION__ >= 199901L");
    if (dependsOnCompiler(span_, unit_))
      require("defined(__clang__)");
    for (const Expr* expr : scope_.modelled)
      addConstants(unit_.cxx ? nullptr : expr);
    std::ranges::sort(found_.constants, {}, &ConstantValue::name);
    return found_;
  }

private:
  bool isUsers(SourceLocation place) const {
    return place.isValid() && !sources_.isInSystemHeader(sources_.getExpansionLoc(place)) &&
           !sources_.isWrittenInBuiltinFile(place);
  }

  Naming naming() const {
    return {cast<FunctionDecl>(unit_.cxx->original(scope_.function)), start_};
  }

  std::string nameOf(const NamedDecl* declared) const {
    return unit_.cxx ? naming().nameOf(declared) : declared->getNameAsString();
  }

  /// Whether the region's first line can name it.
  bool isVisible(const NamedDecl* declared) const {
    if (unit_.cxx)
      return naming().canName(declared);
    const DeclContext* function = declared->getParentFunctionOrMethod();
    return !function ||
           (function == scope_.function && unit_.offset(declared->getLocation()) < span_.begin);
  }

  bool within(SourceLocation place, SourceLocation begin, SourceLocation end) const {
    return sources_.isWrittenInSameFile(place, begin) && begin <= place && place <= end;
  }

  void require(const std::string& condition) {
    if (!llvm::is_contained(found_.conditions, condition))
      found_.conditions.push_back(condition);
  }

  /// An #if can be repeated unless a macro that it tests has changed since, as an include guard
  /// has.
  void addConditionals(SourceRange text) {
    for (const Conditional& one : preprocessing_.conditionals) {
      const bool touches = within(one.begin, text.getBegin(), text.getEnd()) ||
                           within(text.getBegin(), one.begin, one.end);
      if (!touches || (within(start_, one.begin, one.end)) || one.names.empty() ||
          guardsPragmas(one) || llvm::any_of(one.names, [&](const std::string& name) {
            return preprocessing_.macroAt(name, one.begin) != preprocessing_.macroAt(name, start_);
          }))
        continue;
      for (const std::string& condition : one.outcome)
        require(condition);
      found_.testsOpenMp = found_.testsOpenMp || llvm::is_contained(one.names, "_OPENMP");
    }
  }

  /// The new loops are right with or without such pragmas, unless one is about the caller's team
  /// and more than OpenMP itself turns it on.
  bool guardsPragmas(const Conditional& one) const {
    if (!unit_.inMainFile(one.begin))
      return false;
    const Span span{static_cast<int>(unit_.text.rfind('#', unit_.offset(one.begin))),
                    unit_.offset(one.end)};
    return guardsPragmasOnly(span, unit_) &&
           (llvm::all_of(
                one.names,
                [](const std::string& name) { return name == "_OPENMP" || name == "defined"; }) ||
            !bindsToTeam(span, unit_));
  }

  /// `copied` tells that the new loops repeat this text, so that they must compile with its macros.
  void addText(SourceRange range, bool copied = false) {
    const SourceRange text = sources_.getExpansionRange(range).getAsRange();
    if (!isUsers(text.getBegin()) || !sources_.isWrittenInSameFile(text.getBegin(), text.getEnd()))
      return;
    addConditionals(text);
    for (auto at = preprocessing_.expansions.lower_bound(text.getBegin());
         at != preprocessing_.expansions.end() && at->first <= text.getEnd(); ++at)
      for (const auto& [name, info] : at->second)
        if (!isInDirective(at->first))
          addMacro(name, *info, copied);
  }

  /// The macros in a condition or a pragma do not change what the statements mean.
  bool isInDirective(SourceLocation place) const {
    const char* at = sources_.getCharacterData(place);
    const unsigned column = sources_.getSpellingColumnNumber(place);
    return StringRef(at - column + 1, column).ltrim().starts_with("#");
  }

  /// A size from a library's header. The compiler's own headers spell theirs in other ways.
  bool isLibraryNumber(const MacroInfo& info) const {
    const StringRef file = sources_.getFilename(info.getDefinitionLoc());
    return info.getNumTokens() == 1 && !file.empty() &&
           llvm::all_of(preprocessing_.preprocessor.getSpelling(info.getReplacementToken(0)),
                        llvm::isDigit) &&
           !file.starts_with(
               preprocessing_.preprocessor.getHeaderSearchInfo().getHeaderSearchOpts().ResourceDir);
  }

  void addMacro(const std::string& name, const MacroInfo& info, bool copied) {
    // The new loops keep an assertion that this build has, and lack one that it leaves out.
    if (name == "assert" && !isUsers(info.getDefinitionLoc()) &&
        preprocessing_.macroAt("NDEBUG", start_))
      require("defined(NDEBUG)");
    if (!(isUsers(info.getDefinitionLoc()) || isLibraryNumber(info)) ||
        preprocessing_.macroAt(name, start_) != &info || !macros_.insert(&info).second)
      return;
    const auto macro = definitionOf(name, info, preprocessing_.preprocessor);
    if (macro)
      found_.macros.push_back(*macro);
    if (copied || !macro)
      addConditionals(info.getDefinitionLoc());
  }

  void addCode(const Stmt* code) {
    // The translation of C++ folds constants, so it is not known which entered the model.
    addConstants(unit_.cxx ? code : nullptr);
    for (const Stmt* node : descendants(code)) {
      if (const auto* name = dyn_cast<DeclRefExpr>(node))
        addDeclaration(name->getDecl());
      else if (const auto* member = dyn_cast<MemberExpr>(node))
        addDeclaration(member->getMemberDecl());
      else if (const auto* self = dyn_cast<CXXThisExpr>(node))
        addBases(self->getType()->getPointeeCXXRecordDecl());
      else if (const auto* conversion = dyn_cast<ExplicitCastExpr>(node))
        addType(conversion->getTypeInfoAsWritten());
      else if (const auto* size = dyn_cast<UnaryExprOrTypeTraitExpr>(node);
               size && size->isArgumentType())
        addType(size->getArgumentTypeInfo());
      for (const VarDecl* variable : declaredBy(node))
        addType(variable->getTypeSourceInfo());
    }
  }

  void addDeclaration(const ValueDecl* declared) {
    if (const auto* function = dyn_cast<FunctionDecl>(declared); function && function->hasBody())
      declared = function->getDefinition();
    if (!isUsers(declared->getLocation()) || !seen_.insert(declared).second)
      return;
    const auto* declarator = dyn_cast<DeclaratorDecl>(declared);
    const auto* function = dyn_cast<FunctionDecl>(declared);
    // A variable's initialiser is no part of what the loops take for granted.
    addText(declarator && !function ? declarator->DeclaratorDecl::getSourceRange()
                                    : declared->getSourceRange());
    addType(declarator ? declarator->getTypeSourceInfo() : nullptr);
    if (const auto* variable = dyn_cast<VarDecl>(declared); variable && unit_.cxx)
      addInitialiser(variable);
    if (const auto* enumerator = dyn_cast<EnumConstantDecl>(declared);
        enumerator && !isVisible(enumerator))
      addCode(unit_.cxx ? enumerator->getInitExpr() : nullptr);
    if (function) {
      for (const ParmVarDecl* parameter : function->parameters())
        addType(parameter->getTypeSourceInfo());
      addCode(function->getBody());
    }
  }

  /// In C++ it gives `auto` its type, and a constant that the guard cannot name its value.
  void addInitialiser(const VarDecl* variable) {
    if (!variable->hasInit() || !(variable->getType()->getContainedDeducedType() ||
                                  (variable->getType().isConstQualified() && !isVisible(variable))))
      return;
    addText(variable->getInit()->getSourceRange());
    addCode(variable->getInit());
  }

  void addTemplateArguments(TemplateSpecializationTypeLoc instance) {
    for (unsigned at = 0; at < instance.getNumArgs(); ++at) {
      const TemplateArgumentLoc argument = instance.getArgLoc(at);
      if (argument.getArgument().getKind() == TemplateArgument::Type)
        addType(argument.getTypeSourceInfo());
      else if (argument.getArgument().getKind() == TemplateArgument::Expression)
        addCode(argument.getSourceExpression());
    }
  }

  void addBases(const CXXRecordDecl* record) {
    if (!record || !record->hasDefinition() || !isUsers(record->getLocation()) ||
        !seen_.insert(record).second)
      return;
    for (const CXXBaseSpecifier& base : record->bases()) {
      addText(base.getSourceRange());
      addType(base.getTypeSourceInfo());
    }
  }

  void addType(const TypeSourceInfo* written) {
    for (TypeLoc part = written ? written->getTypeLoc() : TypeLoc(); part;
         part = part.getNextTypeLoc()) {
      if (const auto array = part.getAs<ArrayTypeLoc>()) {
        addConstants(array.getSizeExpr());
        addCode(array.getSizeExpr());
      } else if (const auto alias = part.getAs<TypedefTypeLoc>()) {
        addTypedef(alias.getDecl());
      } else if (const auto instance = part.getAs<TemplateSpecializationTypeLoc>()) {
        addTemplateArguments(instance);
      }
      addBases(part.getType()->getAsCXXRecordDecl());
    }
  }

  void addTypedef(const TypedefNameDecl* alias) {
    if (!isUsers(alias->getLocation()) || !seen_.insert(alias).second)
      return;
    QualType element = alias->getUnderlyingType();
    while (element->isPointerType() || element->isArrayType())
      element = QualType(element->getPointeeOrArrayElementType(), 0);
    if (isVisible(alias) && element->isArithmeticType() && !element->isEnumeralType() &&
        !alias->getUnderlyingType()->isVariablyModifiedType()) {
      found_.types.push_back({nameOf(alias), typeOf(alias->getUnderlyingType(), unit_)});
      return;
    }
    addConditionals(sources_.getExpansionLoc(alias->getLocation()));
    if (unit_.cxx)
      addText(alias->getSourceRange());
    addType(alias->getTypeSourceInfo());
  }

  void addConstants(const Stmt* code) {
    for (const Stmt* node : descendants(code)) {
      const auto* name = dyn_cast<DeclRefExpr>(node);
      const ValueDecl* declared = name ? name->getDecl() : nullptr;
      Expr::EvalResult folded;
      if (!declared || !isUsers(declared->getLocation()) || !isVisible(declared) ||
          !name->getType()->isIntegralOrEnumerationType() || name->isValueDependent() ||
          !name->EvaluateAsInt(folded, unit_.context))
        continue;
      const std::string text =
          (name->getType()->isScopedEnumeralType() ? "(long)" : "") + nameOf(declared);
      if (const std::optional<long> value = folded.Val.getInt().tryExtValue();
          value && std::ranges::count(found_.constants, text, &ConstantValue::name) == 0)
        found_.constants.push_back({text, *value});
    }
  }

  const Scope& scope_;
  const Unit& unit_;
  const SourceManager& sources_;
  const Preprocessing& preprocessing_;
  Span span_;
  SourceLocation start_;
  std::set<const Decl*> seen_;
  std::set<const MacroInfo*> macros_;
  Configuration found_;
};

} // namespace

Configuration configurationOf(const Scope& scope, Span span) {
  return Finder(scope, span).find();
}

} // namespace espalier::c
