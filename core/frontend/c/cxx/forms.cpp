// Finds how C++ writes, in a region's place, all that the region's translation mentions.

#include "core/frontend/c/bodies.h"
#include "core/frontend/c/cxx/mirror.h"
#include "core/frontend/c/cxx/naming.h"
#include "core/frontend/c/cxx/staging.h"
#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/cxx/type_names.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/scope.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::c {
namespace {

/// A public function of the field's class that only returns its value, or null.
const CXXMethodDecl* getterOf(const FieldDecl* field) {
  for (const CXXMethodDecl* method : cast<CXXRecordDecl>(field->getParent())->methods()) {
    const auto* body = dyn_cast_or_null<CompoundStmt>(method->getBody());
    const auto* only =
        body && body->size() == 1 ? dyn_cast<ReturnStmt>(body->body_front()) : nullptr;
    const auto* result = only && only->getRetValue()
                             ? dyn_cast<MemberExpr>(only->getRetValue()->IgnoreParenImpCasts())
                             : nullptr;
    if (result && result->getMemberDecl() == field && isa<CXXThisExpr>(result->getBase()) &&
        method->getAccess() == AS_public && method->isConst() && !method->isVirtual() &&
        method->param_empty() && method->getIdentifier() && field->getType()->isBuiltinType() &&
        ASTContext::hasSameUnqualifiedType(method->getReturnType(), field->getType()))
      return method;
  }
  return nullptr;
}

/// Whether an object of the class can stand for its base, and has the base's members by their
/// names.
bool isTransparent(const CXXRecordDecl* record) {
  if (record->getNumBases() != 1 || record->bases_begin()->getAccessSpecifier() != AS_public)
    return false;
  const CXXRecordDecl* base = record->bases_begin()->getType()->getAsCXXRecordDecl();
  return llvm::none_of(record->decls(), [&](const Decl* member) {
    const auto* named = dyn_cast<NamedDecl>(member);
    return named && !named->isImplicit() && !isa<CXXConstructorDecl, CXXDestructorDecl>(named) &&
           base->hasMemberName(named->getDeclName());
  });
}

bool hasTypedef(QualType type) {
  return type->getAs<TypedefType>() ||
         (type->isPointerOrReferenceType() && hasTypedef(type->getPointeeType())) ||
         (type->isArrayType() && hasTypedef(type->castAsArrayTypeUnsafe()->getElementType()));
}

/// "std::exp" for "__builtin_cexpf".
std::string complexFunction(const FunctionDecl* function) {
  StringRef name = function->getName();
  if (!name.consume_front("__builtin_") || function->getNumParams() != 1 ||
      !function->getParamDecl(0)->getType()->isAnyComplexType())
    return "";
  const QualType real =
      function->getParamDecl(0)->getType()->castAs<ComplexType>()->getElementType();
  name = name.drop_back(real == function->getASTContext().DoubleTy ? 0 : 1);
  return "std::" + (name == "conj" ? name : name.drop_front()).str();
}

class FormFinder {
public:
  explicit FormFinder(const Scope& scope)
      : scope_(scope), unit_(scope.unit), translation_(*unit_.cxx),
        function_(cast<FunctionDecl>(translation_.original(scope.function))),
        naming_(function_, scope.items.front()->getBeginLoc()) {}

  /// The variables, fields and functions that the region reaches.
  const std::set<const Decl*>& seen() const { return seen_; }

  void describe(RegionDescription& region) {
    for (const Stmt* item : scope_.items)
      for (const Stmt* node : descendants(item))
        for (const VarDecl* variable : declaredBy(node))
          own_.insert(variable);
    for (const Stmt* item : scope_.items)
      addCode(item, true);
    forms_.types.push_back({.name = "_Bool", .spelling = "bool"});
    checkClauses(region.source.span);
    forms_.instantiation = naming_.instantiation();
    const LangOptions& language = unit_.context.getLangOpts();
    forms_.standard = language.CPlusPlus17 ? 201703 : language.CPlusPlus14 ? 201402 : 201103;

    RegionSource& source = region.source;
    source.movable = source.movable && plain_ && forms_.instantiation.empty() &&
                     function_->getDeclContext()->getRedeclContext()->isFileContext() &&
                     function_->getDeclContext()->Equals(function_->getLexicalDeclContext());
    llvm::append_range(source.reserved, members_);
    source.cxx = forms_;
    for (ArrayDescription& array : region.arrays)
      for (const CxxForm& form : forms_.variables)
        if (form.name == array.variable && !form.objects.empty() &&
            array.label.starts_with(form.name + "->"))
          array.label.replace(form.name.size(), 2, ".");
    if (!forms_.instantiation.empty())
      region.note +=
          fmt::format("{}It is one instantiation of a template, where {}. An export gives "
                      "the same steps to the file's others, where they are legal.",
                      region.note.empty() ? "" : " ", fmt::join(forms_.instantiation, " and "));
  }

private:
  /// A clause that copies a reference or a member would copy something else in the translation.
  void checkClauses(Span span) const {
    const auto isTranslated = [&](const std::string& name) {
      const auto isNamed = [&](const VarDecl* own) { return own->getName() == name; };
      const auto differs = [&](const Decl* declared) {
        const auto* variable = dyn_cast<VarDecl>(declared);
        const NamedDecl* original = variable ? translation_.original(variable) : nullptr;
        return original && original->getNameAsString() == name &&
               (!isNamed(variable) || holdsAddress(variable, original));
      };
      return llvm::any_of(seen_, differs) ||
             (members_.contains(name) && llvm::none_of(seen_, [&](const Decl* declared) {
                return isa<VarDecl>(declared) && isNamed(cast<VarDecl>(declared));
              }));
    };
    for (const SourcePragma& pragma : scope_.facts.pragmas)
      for (const DataClause& clause : pragma.construct.variables)
        if (span.begin <= pragma.offset && pragma.offset < span.end &&
            isTranslated(clause.variable))
          throw Refusal{fmt::format("the #pragma at line {} gives threads copies of {}, which is a "
                                    "reference, a member or in a namespace",
                                    pragma.line, clause.variable),
                        "Use a local variable in the loop.", "openmp"};
  }

  /// `direct` tells that it is the region's own code, and not that of a function which it calls.
  void addCode(const Stmt* code, bool direct) {
    for (const Stmt* node : descendants(code)) {
      if (const auto* expr = dyn_cast<Expr>(node); expr && direct)
        addType(expr->getType());
      if (const auto* member = dyn_cast<MemberExpr>(node))
        addField(cast<FieldDecl>(member->getMemberDecl()));
      else if (const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node));
               variable && (direct || !variable->hasLocalStorage()) && !own_.contains(variable))
        addVariable(variable);
      else if (const auto* call = dyn_cast<CallExpr>(node))
        addCall(call, direct);
      for (const VarDecl* variable : direct ? declaredBy(node) : std::vector<const VarDecl*>())
        addType(variable->getType());
    }
  }

  void addType(QualType type) {
    while (type->isPointerType() || type->isArrayType())
      type = QualType(type->getPointeeOrArrayElementType(), 0);
    const RecordDecl* record = type->getAsRecordDecl();
    const auto* original = dyn_cast_or_null<TagDecl>(translation_.original(record));
    const std::string name =
        original || type->isAnyComplexType() ? valueTypeOf(type, unit_).name : "";
    plain_ = plain_ && !record;
    if (name.empty() || std::ranges::count(forms_.types, name, &CxxForm::name) > 0)
      return;
    CxxForm form{.name = name};
    if (const auto* complex = type->getAs<ComplexType>())
      form.spelling = "std::complex<" + naming_.nameOf(complex->getElementType()) + ">";
    else if (const QualType written = unit_.context.getCanonicalTagType(original);
             naming_.canName(written))
      form.spelling = naming_.nameOf(written);
    if (const auto* own = dyn_cast_or_null<CXXRecordDecl>(original);
        own && own->hasDefinition() && !own->isAggregate())
      form.kind = CxxForm::Kind::Method;
    forms_.types.push_back(form);
  }

  /// An array of the translation may be a std::array, which is no pointer to its first element.
  void noteArrays(QualType type) {
    for (type = type.getNonReferenceType(); type->isPointerType() || type->isArrayType();)
      type = QualType(type->getPointeeOrArrayElementType(), 0);
    if (libraryClassOf(type) == Library::Array) {
      plain_ = false;
      forms_.hasStdArrays = true;
    }
  }

  void addVariable(const VarDecl* variable) {
    const auto* original = dyn_cast_or_null<ValueDecl>(translation_.original(variable));
    if (!seen_.insert(variable).second || !original)
      return;
    noteArrays(original->getType());
    CxxForm form{.name = variable->getNameAsString()};
    if (!original->getIdentifier())
      return;
    if (naming_.canName(original))
      form.spelling = naming_.nameOf(original);
    else if (isTable(variable) && !variable->getType()->isArrayType())
      form.spelling = "(" + expandedText(variable->getInit(), unit_) + ")";
    if (form.spelling.find(',') != std::string::npos)
      form.spelling = "(" + form.spelling + ")";
    if (holdsAddress(variable, original))
      form.objects = {0};
    else if (original->getType()->isScopedEnumeralType() && !isTable(variable))
      form.cast = valueTypeOf(variable->getType(), unit_).name;
    plain_ = plain_ && form.cast.empty() &&
             !(isTable(variable) && original->getParentFunctionOrMethod());
    if (form.spelling != form.name || !form.objects.empty() || !form.cast.empty())
      forms_.variables.push_back(form);
  }

  void addField(const FieldDecl* field) {
    const auto* record = dyn_cast_or_null<CXXRecordDecl>(translation_.original(field->getParent()));
    if (!record || !seen_.insert(field).second)
      return;
    const ASTContext& context = unit_.context;
    const QualType owner = context.getCanonicalTagType(record);
    const NamedDecl* original = translation_.original(field);
    CxxForm form{field->getNameAsString(),
                 valueTypeOf(context.getCanonicalTagType(field->getParent()), unit_).name};
    if (!original) {
      // The guard may ask for a container's size.
      llvm::for_each(field->getParent()->fields(),
                     [&](const FieldDecl* other) { addField(other); });
      if (form.name == sizeField)
        std::tie(form.kind, form.spelling) = std::pair(CxxForm::Kind::Size, "size");
      else if (libraryClassOf(owner) == Library::Owner)
        std::tie(form.kind, form.spelling) = std::pair(CxxForm::Kind::Method, "get");
      else
        std::tie(form.kind, form.spelling) = std::pair(CxxForm::Kind::Elements, "data");
    } else if (const auto* base = dyn_cast<CXXRecordDecl>(original)) {
      form.kind = isTransparent(record) ? CxxForm::Kind::Whole : CxxForm::Kind::Base;
      if (naming_.canName(context.getCanonicalTagType(base)))
        form.spelling = naming_.nameOf(context.getCanonicalTagType(base));
    } else {
      describeMember(cast<FieldDecl>(original), owner, form);
    }
    forms_.fields.push_back(form);
  }

  void describeMember(const FieldDecl* field, QualType owner, CxxForm& form) {
    const std::string name = field->getNameAsString();
    const bool refers = field->getType()->isReferenceType();
    members_.insert(name);
    noteArrays(field->getType());
    if (refers)
      form.objects = {0};
    if (field->getType()->isScopedEnumeralType())
      form.cast = naming_.nameOf(field->getType()->getAsEnumDecl()->getIntegerType());
    if (naming_.canName(field)) {
      form.kind = name.empty() ? CxxForm::Kind::Whole : CxxForm::Kind::Named;
      form.spelling = name;
      return;
    }
    if (const CXXMethodDecl* getter = getterOf(field)) {
      form.kind = CxxForm::Kind::Method;
      form.spelling = getter->getNameAsString();
    }
    if (!refers && naming_.canName(owner, true))
      form.closedClass = naming_.nameOf(owner);
  }

  void addCall(const CallExpr* call, bool direct) {
    const FunctionDecl* callee = call->getDirectCallee();
    if (callee->hasBody() && seen_.insert(callee).second)
      addCode(callee->getBody(), false);
    const auto* original = dyn_cast_or_null<FunctionDecl>(translation_.original(callee));
    CxxForm form{callee->getNameAsString(), valueTypeOf(call->getType(), unit_).name};
    if (!direct)
      return;
    if (original && original->isVariadic() && original->getNameAsString() == form.name)
      return;
    // A function of the new loops takes its arrays without typedefs.
    plain_ = plain_ &&
             !(original && llvm::any_of(original->parameters(), [](const ParmVarDecl* one) {
                 return one->getType()->isPointerOrReferenceType() && hasTypedef(one->getType());
               }));
    if (original)
      describeCall(call, original, form);
    else if (form.name == "__builtin_complex")
      form.spelling =
          "std::complex<" + naming_.nameOf(call->getArg(0)->getType().getUnqualifiedType()) + ">";
    else if (const std::string name = complexFunction(callee); !name.empty())
      form.spelling = name;
    else
      return;
    const auto known = llvm::find_if(forms_.functions, [&](const CxxForm& other) {
      return other.name == form.name && other.owner == form.owner;
    });
    if (known == forms_.functions.end())
      forms_.functions.push_back(form);
    else
      for (const auto [kept, type] : llvm::zip(known->operandCasts, form.operandCasts))
        kept = kept.empty() ? type : kept;
  }

  /// As the user wrote it, where the call is the user's own.
  std::string calleeName(const CallExpr* call, const FunctionDecl* function) const {
    const auto* written = dyn_cast_or_null<CallExpr>(translation_.nodes.lookup(call));
    const Expr* callee = written && !isa<CXXOperatorCallExpr>(written) && function->getIdentifier()
                             ? written->getCallee()->IgnoreParenImpCasts()
                             : nullptr;
    SourceRange range =
        isa_and_nonnull<DeclRefExpr>(callee) ? callee->getSourceRange() : SourceRange();
    if (const auto* member = dyn_cast_or_null<MemberExpr>(callee);
        member && function->isCXXInstanceMember())
      range = {member->hasTemplateKeyword() ? member->getTemplateKeywordLoc()
                                            : member->getMemberLoc(),
               member->getEndLoc()};
    if (const std::optional<Span> span = range.isValid() ? unit_.written(range) : std::nullopt)
      if (const std::optional<std::string> text = unit_.lineOf(*span))
        return *text;
    if (!naming_.canName(function))
      return "";
    return function->isCXXInstanceMember() || function->getFriendObjectKind() != Decl::FOK_None
               ? function->getNameAsString()
               : naming_.nameOf(function);
  }

  /// New loops declare their variables without typedefs, and arrays as C does. A pointer to one is
  /// cast, so that the call compiles in every build.
  std::string castFor(const Expr* argument, QualType parameter) const {
    if (parameter->isEnumeralType())
      return naming_.nameOf(parameter);
    const bool isOwn = llvm::any_of(variablesIn(argument), [&](const VarDecl* variable) {
      return own_.contains(variable) && !scope_.tracked(variable);
    });
    if (!isOwn || !parameter->isPointerOrReferenceType() || !argument->getType()->isPointerType())
      return "";
    const QualType object = parameter->getPointeeType();
    return libraryClassOf(object) == Library::Array ||
                   (hasTypedef(object) && !object->isRecordType())
               ? naming_.nameOf(parameter, true)
               : "";
  }

  void describeCall(const CallExpr* call, const FunctionDecl* function, CxxForm& form) const {
    const std::string name = calleeName(call, function);
    if (name.empty() || function->isVariadic())
      return;
    const unsigned first = function->isCXXInstanceMember() ? 1 : 0;
    form.kind = first ? CxxForm::Kind::Method : CxxForm::Kind::Named;
    form.spelling = name;
    form.operandCasts.resize(call->getNumArgs());
    if (first && call->getArg(0)->getType()->isPointerType())
      form.objects.push_back(0);
    if (function->getReturnType()->isReferenceType())
      form.objects.push_back(-1);
    for (unsigned at = first; at < call->getNumArgs(); ++at) {
      const ParmVarDecl* parameter = function->getParamDecl(at - first);
      if (holdsAddress(call->getDirectCallee()->getParamDecl(at), parameter))
        form.objects.push_back(static_cast<int>(at));
      form.operandCasts[at] = castFor(call->getArg(at), parameter->getType());
    }
  }

  const Scope& scope_;
  const Unit& unit_;
  const Translation& translation_;
  const FunctionDecl* function_;
  Naming naming_;
  CxxSource forms_;
  std::set<const Decl*> seen_;
  std::set<const VarDecl*> own_;
  std::set<std::string> members_;
  bool plain_ = true; ///< It works on numbers and C's arrays alone, which a function can take.
};

} // namespace

void describeCxx(RegionDescription& region, const std::vector<const VarDecl*>& variables,
                 const Scope& scope) {
  FormFinder finder(scope);
  finder.describe(region);
  region.source.cxx->staging = stagingOf(region, variables, scope, finder.seen());
  liftTypeNames(region);
}

} // namespace espalier::c
