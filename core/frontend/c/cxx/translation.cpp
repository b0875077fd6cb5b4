#include "core/frontend/c/cxx/translation.h"

#include "core/frontend/c/cxx/translator.h"
#include "core/frontend/c/size_limits.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

/// Finds the functions whose bodies are in the main file, and the instantiations of its templates.
class FunctionFinder : public ConstDynamicRecursiveASTVisitor {
public:
  explicit FunctionFinder(const Unit& unit) : unit_(unit) {
    ShouldVisitTemplateInstantiations = true;
  }

  /// By where the body starts. It is the template itself if nothing instantiates that.
  std::map<int, std::vector<const FunctionDecl*>> functions;

  bool VisitFunctionDecl(const FunctionDecl* function) override {
    const Stmt* body = function->doesThisDeclarationHaveABody() ? function->getBody() : nullptr;
    if (!body || function->isDefaulted() || !unit_.inMainFile(body->getBeginLoc()))
      return true;
    std::vector<const FunctionDecl*>& known = functions[unit_.offset(body->getBeginLoc())];
    if (known.empty() || (known.front()->isTemplated() && !function->isTemplated()))
      known = {function};
    else if (function->isTemplateInstantiation() && !function->isTemplated() &&
             !llvm::is_contained(known, function) && std::ssize(known) < limits::instantiations)
      known.push_back(function);
    return true;
  }

  bool VisitLambdaExpr(const LambdaExpr* lambda) override {
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator())
      for (const FunctionDecl* instance : generic->specializations())
        VisitFunctionDecl(instance);
    return VisitFunctionDecl(lambda->getCallOperator());
  }

private:
  const Unit& unit_;
};

/// The loops of a function, without those of its lambdas.
void rejectLoops(const Stmt* node, const RejectedLoop& reason, const Unit& unit,
                 std::vector<RejectedLoop>& rejected) {
  if (!node || isa<LambdaExpr>(node))
    return;
  if (isLoop(node) || isa<CXXForRangeStmt>(node)) {
    rejected.push_back(reason);
    rejected.back().line = unit.line(node);
  }
  for (const Stmt* child : node->children())
    rejectLoops(child, reason, unit, rejected);
}

std::optional<RejectedLoop> whyNotSearched(const FunctionDecl* function) {
  const auto because = [&](const char* reason, const char* advice) {
    return RejectedLoop{.function = qualifiedName(function),
                        .reason = reason,
                        .advice = advice,
                        .cause = "declaration"};
  };
  if (function->isTemplated())
    return because(
        "it is in a template that the file does not instantiate, and that does not take double",
        "Add an explicit instantiation, such as template void f<4>(float *);");
  if (function->isConstexpr() && !isLambdaCallOperator(function))
    return because("it is in a constexpr function, where the guard could not run",
                   "Move the loops into a function that is not constexpr.");
  if (!isa<CompoundStmt>(function->getBody()))
    return because("it is in a coroutine or a function try block",
                   "Move the loops into a plain function.");
  return std::nullopt;
}

/// "ns::f<double, double>"; empty unless each parameter is a type, or has a default.
std::string withDoubles(const TemplateDecl* declared) {
  std::vector<std::string> arguments;
  for (const NamedDecl* parameter : declared->getTemplateParameters()->asArray().take_front(
           declared->getTemplateParameters()->getMinRequiredArguments())) {
    if (!isa<TemplateTypeParmDecl>(parameter))
      return "";
    arguments.emplace_back("double");
  }
  PrintingPolicy policy = declared->getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  std::string name;
  llvm::raw_string_ostream out(name);
  declared->printQualifiedName(out, policy);
  return name + "<" + llvm::join(arguments, ", ") + ">";
}

/// A line that instantiates a function template, or the class template of a member; or nothing.
std::string instantiationOf(const FunctionDecl* function) {
  const auto* record = dyn_cast<CXXRecordDecl>(function->getDeclContext());
  const TemplateDecl* declared = function->getDescribedFunctionTemplate();
  if (record)
    declared = declared ? nullptr : record->getDescribedClassTemplate();
  const std::string name = declared ? withDoubles(declared) : "";
  if (name.empty())
    return "";
  return record ? fmt::format("template class {};\n", name)
                : fmt::format("auto espalier_instance{} = &{};\n", function->getID(), name);
}

} // namespace

const NamedDecl* Translation::original(const Decl* translated) const {
  const auto found = declarations.find(translated);
  return found == declarations.end() ? nullptr : found->second;
}

bool Translation::isVerbatim(const Stmt* node) const {
  const Stmt* source = nodes.lookup(node);
  if (const auto* name = dyn_cast<DeclRefExpr>(node)) {
    const NamedDecl* declared = original(name->getDecl());
    return !declared ||
           (source && isa<DeclRefExpr>(source) &&
            declared->getDeclName() == name->getDecl()->getDeclName()) ||
           (isa<FunctionDecl>(declared) &&
            declared->getDeclName() == name->getDecl()->getDeclName());
  }
  return isa<ImplicitCastExpr, ParenExpr>(node) ||
         (source && source->getStmtClass() == node->getStmtClass());
}

bool Translation::canHoist(const VarDecl* variable) const {
  const auto* source = dyn_cast_or_null<VarDecl>(original(variable));
  return source && source->getName() == variable->getName() && source->getType()->isBuiltinType() &&
         !source->getType()->getContainedDeducedType() &&
         source->getInitStyle() == VarDecl::CInit &&
         !(source->hasInit() && isa<InitListExpr>(source->getInit())) &&
         !source->isUsableInConstantExpressions(source->getASTContext()) &&
         !cast<FunctionDecl>(source->getDeclContext())->isTemplateInstantiation();
}

bool holdsAddress(const VarDecl* translated, const NamedDecl* original) {
  // One that is bound to a temporary, or passed as a value, has one pointer less.
  const auto pointers = [](QualType type) {
    int count = 0;
    for (; type->isPointerOrReferenceType(); type = type->getPointeeType())
      ++count;
    return count;
  };
  const auto* source = dyn_cast_or_null<VarDecl>(original);
  return source && source->getType()->isReferenceType() &&
         pointers(translated->getType()) == pointers(source->getType());
}

std::string qualifiedName(const FunctionDecl* original) {
  std::string name;
  for (const DeclContext* part = original; !part->isTranslationUnit(); part = part->getParent()) {
    const auto* named = dyn_cast<NamedDecl>(part);
    const auto* record = dyn_cast<CXXRecordDecl>(part);
    if (!named || named->getDeclName().isEmpty() || part->isInlineNamespace() ||
        isLambdaCallOperator(part) || (record && record->isLambda()))
      continue;
    name = named->getNameAsString() + (name.empty() ? "" : "::") + name;
  }
  return name.empty() ? "lambda" : name;
}

void translate(Unit& unit, Translation& translation) {
  FunctionFinder finder(unit);
  for (const Decl* declared : std::exchange(unit.declarations, {}))
    if (!unit.sources().isInSystemHeader(declared->getLocation()))
      finder.TraverseDecl(declared);
  Mirror mirror(unit.context, unit.preprocessing->preprocessor);
  unit.functions.clear();
  for (const auto& [_, instances] : finder.functions) {
    const FunctionDecl* function = instances.front();
    const size_t rejected = translation.rejected.size();
    if (const std::optional<RejectedLoop> reason = whyNotSearched(function)) {
      rejectLoops(function->getBody(), *reason, unit, translation.rejected);
    } else {
      unit.functions.push_back(mirror.function(function));
      for (const FunctionDecl* other : llvm::drop_begin(instances))
        translation.otherInstances[unit.functions.back()].push_back(mirror.function(other));
    }
    if (function->isTemplated() && translation.rejected.size() > rejected)
      translation.instantiations.insert(instantiationOf(function));
  }
  for (size_t at = 0; at < mirror.pending.size(); ++at) {
    const Mirror::Pending next = mirror.pending[at];
    next.function->setBody(Translator(unit, mirror, translation, next).body());
    unit.declarations.push_back(next.function);
  }
  translation.declarations = std::move(mirror.originals);
  unit.cxx = &translation;
}

} // namespace espalier::c
