#include "core/frontend/c/run_facts.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>

namespace espalier::c {
namespace {

std::vector<ChangedMacro> changedMacros(const RegionSource& source, const Unit& unit) {
  const Preprocessing& record = *unit.preprocessing;
  std::set<std::string> names = record.userMacros;
  names.insert(record.undefined.begin(), record.undefined.end());
  std::vector<ChangedMacro> changed;
  for (const std::string& name : names) {
    const MacroInfo* later = record.macroAt(name, unit.location(source.function.end));
    if (later == record.macroAt(name, unit.location(source.span.end)))
      continue;
    changed.push_back({name});
    if (later)
      changed.back().later = Lexer::getSourceText(
          CharSourceRange::getTokenRange(later->getDefinitionLoc(), later->getDefinitionEndLoc()),
          unit.sources(), unit.context.getLangOpts());
  }
  return changed;
}

/// Finds the functions that some code names, and those that they and the global variables on the
/// way name in turn.
class CalleeFinder : public ConstDynamicRecursiveASTVisitor {
public:
  CalleeFinder() { ShouldVisitImplicitCode = ShouldVisitTemplateInstantiations = true; }

  std::set<std::string> namesFrom(Items items) {
    for (const Stmt* item : items)
      TraverseStmt(item);
    undefined.clear();
    while (!pending_.empty())
      TraverseDecl(pending_.pop_back_val());
    return names_;
  }

  /// The global variables that the functions found name, and that other files define.
  llvm::SetVector<const VarDecl*> undefined;

  bool VisitDeclRefExpr(const DeclRefExpr* name) override { return note(name->getDecl()); }
  bool VisitMemberExpr(const MemberExpr* member) override { return note(member->getMemberDecl()); }
  bool VisitCXXConstructExpr(const CXXConstructExpr* made) override {
    const CXXRecordDecl* record = made->getConstructor()->getParent();
    // Its destructor and its virtual functions run without being named.
    for (const CXXMethodDecl* method : record->methods())
      if (method->isVirtual() || isa<CXXDestructorDecl>(method))
        note(method);
    return note(made->getConstructor());
  }
  bool VisitVarDecl(const VarDecl* variable) override {
    const auto* cleanup = variable->getAttr<CleanupAttr>();
    return !cleanup || note(cleanup->getFunctionDecl());
  }

private:
  bool note(const ValueDecl* named) {
    const Decl* definition = nullptr;
    if (const auto* function = dyn_cast<FunctionDecl>(named)) {
      names_.insert(function->getNameAsString());
      definition = function->getDefinition();
    } else if (const auto* variable = dyn_cast<VarDecl>(named);
               variable && variable->hasGlobalStorage()) {
      definition = variable->getInitializingDeclaration();
      if (variable->isFileVarDecl() && variable->hasDefinition() == VarDecl::DeclarationOnly)
        undefined.insert(variable->getFirstDecl());
    }
    if (definition && seen_.insert(definition).second)
      pending_.push_back(definition);
    return true;
  }

  std::set<std::string> names_;
  std::set<const Decl*> seen_;
  llvm::SmallVector<const Decl*> pending_;
};

/// Whether it can be made `extern inline` by words before its specifiers, and is then unused unless
/// a call names it.
bool isPlainExternal(const FunctionDecl* function, const Unit& unit) {
  return function->doesThisDeclarationHaveABody() && function->isExternallyVisible() &&
         !isa<CXXMethodDecl>(function) && function->getIdentifier() && !function->isMain() &&
         function->getTemplatedKind() == FunctionDecl::TK_NonTemplate &&
         function->getMostRecentDecl() == function && function->getInnerLocStart().isFileID() &&
         unit.inMainFile(function->getInnerLocStart()) &&
         llvm::none_of(function->redecls(), std::mem_fn(&FunctionDecl::isInlineSpecified)) &&
         llvm::all_of(function->attrs(), llvm::IsaPred<NoInlineAttr, NoThrowAttr, NonNullAttr,
                                                       PureAttr, ConstAttr, UnusedAttr, HotAttr>);
}

/// The functions and global variables at the top level, and in namespaces.
void listDeclarations(const DeclContext* context, std::vector<const Decl*>& found) {
  for (const Decl* declared : context->decls()) {
    const auto* linkage = dyn_cast<LinkageSpecDecl>(declared);
    if (isa<NamespaceDecl>(declared) || (linkage && linkage->hasBraces()))
      listDeclarations(cast<DeclContext>(declared), found);
    else
      found.push_back(declared);
  }
}

} // namespace

void describeForRuns(RegionSource& source, Items items, const Unit& unit) {
  source.changedMacros = changedMacros(source, unit);
  CalleeFinder finder;
  const std::set<std::string> names = finder.namesFrom(items);
  source.callees.assign(names.begin(), names.end());
  const SourceManager& sources = unit.sources();
  for (const VarDecl* variable : finder.undefined)
    if (!sources.isInSystemHeader(variable->getLocation()) &&
        variable->getTLSKind() == VarDecl::TLS_None &&
        sources.isBeforeInTranslationUnit(variable->getLocation(),
                                          unit.location(source.function.end)))
      source.localDeclarations +=
          fmt::format("__typeof__({0}) {0};\n", variable->getNameAsString());
}

std::vector<ExternalFunction> externalFunctions(const Unit& unit) {
  std::vector<const Decl*> declarations;
  listDeclarations(unit.context.getTranslationUnitDecl(), declarations);
  // What runs when the code is loaded needs its callees too.
  std::vector<const Stmt*> atStart;
  for (const Decl* declared : declarations) {
    if (const auto* variable = dyn_cast<VarDecl>(declared);
        variable && variable->hasInit() && !variable->hasConstantInitialization())
      atStart.push_back(variable->getInit());
    else if (declared->hasAttr<ConstructorAttr>() || declared->hasAttr<DestructorAttr>())
      atStart.push_back(declared->getBody());
    else if (declared->hasAttr<AliasAttr>())
      return {};
  }
  const std::set<std::string> needed = CalleeFinder().namesFrom(atStart);

  std::vector<ExternalFunction> functions;
  for (const Decl* declared : declarations)
    if (const auto* function = dyn_cast<FunctionDecl>(declared);
        function && isPlainExternal(function, unit) &&
        !needed.contains(function->getNameAsString()))
      functions.push_back({function->getNameAsString(), unit.offset(function->getInnerLocStart()),
                           function->getStorageClass() == SC_Extern});
  return functions;
}

} // namespace espalier::c
