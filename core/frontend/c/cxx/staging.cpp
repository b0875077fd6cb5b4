#include "core/frontend/c/cxx/staging.h"

#include "core/frontend/c/cxx/naming.h"
#include "core/frontend/c/cxx/object_layouts.h"
#include "core/frontend/c/scope.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <fmt/format.h>

namespace espalier::c {
namespace {

bool isAutomatic(const ValueDecl* declared) {
  const auto* variable = dyn_cast<VarDecl>(declared);
  return variable ? variable->hasLocalStorage()
                  : isa<BindingDecl>(declared) && declared->getParentFunctionOrMethod();
}

bool isWithin(const Decl* declared, Span span, const Unit& unit) {
  const int at = unit.offset(declared->getLocation());
  return span.begin <= at && at < span.end;
}

/// Finds the automatic variables that a span of C++ uses, but does not declare.
class OuterLocals : public ConstDynamicRecursiveASTVisitor {
public:
  OuterLocals(const Unit& unit, Span span) : unit_(unit), span_(span) {}

  std::map<int, const ValueDecl*> found; ///< By where they are declared.

  bool VisitDeclRefExpr(const DeclRefExpr* name) override {
    const ValueDecl* declared = name->getDecl();
    if (!unit_.inMainFile(name->getLocation()) || !isAutomatic(declared) ||
        name->isNonOdrUse() == NOUR_Constant)
      return true;
    if (const int at = unit_.offset(name->getLocation());
        span_.begin <= at && at < span_.end && !isWithin(declared, span_, unit_))
      found[unit_.offset(declared->getLocation())] = declared;
    return true;
  }

private:
  const Unit& unit_;
  Span span_;
};

class Stager {
public:
  Stager(const RegionDescription& region, const Scope& scope, const std::set<const Decl*>& used)
      : region_(region), unit_(scope.unit),
        function_(cast<FunctionDecl>(unit_.cxx->original(scope.function))),
        naming_(function_, scope.items.front()->getBeginLoc()), layouts_(unit_, used) {}

  CxxStaging stage(const std::vector<const VarDecl*>& variables) {
    staging_.capturesThis = function_->isCXXInstanceMember() && !isLambdaCallOperator(function_);
    for (int at = 0; const VarDecl* variable : variables) {
      const auto* original = dyn_cast_or_null<ValueDecl>(unit_.cxx->original(variable));
      if (variable->getName() == "this")
        bindThis(variable, at);
      else if (original && (isAutomatic(original) || naming_.canName(original)))
        bind(variable, original, at);
      else
        return {};
      ++at;
    }
    declareOthers(region_.source.span);
    for (const std::string& name : region_.threading.clauseOnly)
      if (names_.insert(name).second)
        staging_.enter += fmt::format("int {} = 2; ", name);
    staging_.tables = layouts_.definition();
    return staging_;
  }

private:
  void bindThis(const VarDecl* variable, int at) {
    const auto* record = cast<TagDecl>(
        unit_.cxx->original(variable->getType()->getPointeeType()->getAsRecordDecl()));
    layouts_.addPointer(variable->getType(), unit_.context.getCanonicalTagType(record));
    staging_.capturesThis = true;
    staging_.self = at;
  }

  void bind(const VarDecl* variable, const ValueDecl* original, int at) {
    layouts_.addVariable(variable, original);
    const bool indirect = variable->getType()->isArrayType() || holdsAddress(variable, original);
    const std::string address =
        fmt::format("{}espalier_objects[{}]", indirect ? "*(void **)" : "", at);
    if (!isAutomatic(original)) {
      bindGlobal(original, address);
      return;
    }
    const std::string name = original->getNameAsString();
    const std::string object = fmt::format("espalier_object<decltype({})>({})", name, address);
    names_.insert(name);
    if (!isWithin(original, region_.source.span, unit_))
      declare(original, object);
    if (region_.variables[at].kind == Variable::Kind::Result && isCopied(original))
      staging_.leave += fmt::format("__builtin_memcpy({0}, &{1}, sizeof {1}); ", address, name);
  }

  void bindGlobal(const ValueDecl* original, const std::string& address) {
    const std::string name = naming_.nameOf(original);
    const auto* variable = cast<VarDecl>(original);
    if (variable->getType().isConstQualified() && variable->hasConstantInitialization())
      return;
    const std::string exchange = fmt::format("espalier_exchange({}, {}); ", name, address);
    staging_.enter += exchange;
    staging_.leave += exchange;
    if (!variable->getDefinition())
      staging_.epilogue += fmt::format("decltype({0}) {0}{{}};\n", name);
  }

  /// OpenMP takes no reference for a loop's variable.
  static bool isCopied(const ValueDecl* original) { return original->getType()->isScalarType(); }

  void declare(const ValueDecl* original, const std::string& object) {
    staging_.enter += fmt::format("decltype({0}) {1}{0} = {2}; ", original->getNameAsString(),
                                  isCopied(original) ? "" : "&", object);
  }

  /// The translation holds the bodies of lambdas and the values of constants, so those are declared
  /// again. On any other variable that it lacks, no result depends.
  void declareOthers(Span span) {
    OuterLocals locals(unit_, span);
    locals.TraverseStmt(function_->getBody());
    for (const auto& [_, declared] : locals.found) {
      const std::string name = declared->getNameAsString();
      if (name.empty() || !names_.insert(name).second)
        continue;
      const auto* variable = dyn_cast<VarDecl>(declared);
      const CXXRecordDecl* record = declared->getType()->getAsCXXRecordDecl();
      const bool isLambda = record && record->isLambda();
      const std::optional<Span> written =
          variable && variable->hasInit() && !isa<ParmVarDecl>(variable) &&
                  (isLambda || (variable->getType().isConstant(unit_.context) &&
                                variable->getInit()->isEvaluatable(unit_.context)))
              ? unit_.written(variable->getInit()->getSourceRange())
              : std::nullopt;
      const std::optional<std::string> value = written ? unit_.lineOf(*written) : std::nullopt;
      if (!value) {
        declare(declared, fmt::format("espalier_zero<decltype({})>()", name));
        continue;
      }
      declareOthers(*written);
      staging_.enter +=
          fmt::format("{} {} = {}; ", isLambda ? "auto" : "decltype(" + name + ")", name, *value);
    }
  }

  const RegionDescription& region_;
  const Unit& unit_;
  const FunctionDecl* function_;
  Naming naming_;
  ObjectLayouts layouts_;
  CxxStaging staging_;
  std::set<std::string> names_; ///< Those that are declared already.
};

} // namespace

CxxStaging stagingOf(const RegionDescription& region, const std::vector<const VarDecl*>& variables,
                     const Scope& scope, const std::set<const Decl*>& used) {
  return Stager(region, scope, used).stage(variables);
}

} // namespace espalier::c
