#include "core/frontend/c/cxx/translator.h"

#include "core/frontend/c/cxx/captures.h"
#include "core/model/math_functions.h"

#include <clang/AST/ASTLambda.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/Support/SaveAndRestore.h>

namespace espalier::c {
namespace {

constexpr int deepestInlining = 12;

bool isAssertion(const Expr* expr) {
  const auto* choice = dyn_cast<ConditionalOperator>(expr->IgnoreParens());
  const auto* failure = choice ? dyn_cast<CallExpr>(choice->getFalseExpr()) : nullptr;
  return failure && failure->getDirectCallee() &&
         failure->getDirectCallee()->getNameAsString() == "__assert_fail" &&
         llvm::none_of(descendants(choice), targetOf);
}

bool mayThrow(const FunctionDecl* function) {
  return !function->isExternC() &&
         (!function->hasBody() ||
          llvm::any_of(descendants(function->getBody()), [](const Stmt* node) {
            const auto* call = dyn_cast<CallExpr>(node);
            return isa<CXXThrowExpr, CXXNewExpr, CXXConstructExpr>(node) ||
                   (call && call->getBuiltinCallee() == 0);
          }));
}

/// The expression of a function that does nothing but return it, or null. An assertion holds in a
/// valid call, and stays in the user's text of that.
const Expr* soleResult(const FunctionDecl* function) {
  const auto* body = dyn_cast_or_null<CompoundStmt>(function->getBody());
  if (!body || body->body_empty())
    return nullptr;
  for (const Stmt* earlier : llvm::drop_end(body->body()))
    if (const auto* idle = dyn_cast<Expr>(earlier);
        !isa<NullStmt>(earlier) &&
        (!idle || (idle->HasSideEffects(function->getASTContext()) && !isAssertion(idle))))
      return nullptr;
  const auto* last = dyn_cast<ReturnStmt>(body->body_back());
  return last ? last->getRetValue() : nullptr;
}

bool isSystems(const FunctionDecl* function) {
  return function->getASTContext().getSourceManager().isInSystemHeader(function->getLocation());
}

bool takesNumbers(const FunctionDecl* function) {
  return llvm::all_of(function->parameters(), [](const ParmVarDecl* parameter) {
    return parameter->getType().getNonReferenceType()->isArithmeticType();
  });
}

/// Whether each reference that it returns is `*this` or a parameter that it can change, as with +=.
bool returnsItsTarget(const FunctionDecl* function) {
  return function->hasBody() &&
         llvm::all_of(descendants(function->getBody()), [](const Stmt* node) {
           const auto* result = dyn_cast<ReturnStmt>(node);
           if (!result || !result->getRetValue())
             return true;
           const Expr* object = result->getRetValue()->IgnoreParenImpCasts();
           if (const auto* pointee = dyn_cast<UnaryOperator>(object))
             return pointee->getOpcode() == UO_Deref &&
                    isa<CXXThisExpr>(pointee->getSubExpr()->IgnoreParenImpCasts());
           const auto* name = dyn_cast<DeclRefExpr>(object);
           return name && isa<ParmVarDecl>(name->getDecl()) &&
                  name->getDecl()->getType()->isLValueReferenceType() &&
                  !name->getType().isConstQualified();
         });
}

/// Whether the call may go to a function that overrides the one that it names.
bool isDynamic(const CXXMethodDecl* method, const Expr* object) {
  return method->isVirtual() && method->getDevirtualizedMethod(object, false) != method;
}

} // namespace

Expr* Translator::call(const CallExpr* call) {
  const FunctionDecl* function = call->getDirectCallee();
  const auto* method = dyn_cast_or_null<CXXMethodDecl>(function);
  if (!function || (method && method->isExplicitObjectMemberFunction()) ||
      isa<CXXDestructorDecl>(function))
    throw Untranslatable();
  ArrayRef<const Expr*> written(call->getArgs(), call->getNumArgs());
  const Expr* object = nullptr;
  if (const auto* member = dyn_cast<CXXMemberCallExpr>(call))
    object = member->getImplicitObjectArgument();
  else if (method && isa<CXXOperatorCallExpr>(call))
    object = written.consume_front();
  if (object && isDynamic(method, object))
    throw Untranslatable();

  const Nodes nodes = at(call);
  std::vector<Operand> operands;
  if (function->isInStdNamespace())
    if (Expr* extreme = extremeCall(call))
      return extreme;
  Expr* self = nullptr;
  if (object && !isLambdaCallOperator(method)) {
    // libstdc++ keeps some of a container's functions in its bases.
    const Expr* whole = object->IgnoreParenBaseCasts();
    const QualType type = whole->getType();
    if (libraryClassOf(type->isPointerType() ? type->getPointeeType() : type) != Library::None)
      object = whole;
    operands.emplace_back(object, expression(object));
    self = object->getType()->isPointerType() ? nodes.pointee(nodes.value(operands[0].second))
                                              : operands[0].second;
  }
  std::vector<Operand> arguments;
  for (const Expr* argument : written)
    arguments.emplace_back(argument, expression(argument));
  llvm::append_range(operands, arguments);

  if (isSystems(function)) {
    std::vector<Expr*> values = self ? std::vector{self} : std::vector<Expr*>();
    llvm::append_range(values, llvm::make_second_range(arguments));
    if (Expr* made = complexCall(call, values))
      return isa<CXXOperatorCallExpr>(call) ? made : keepText(made, call, operands);
    const QualType type = object ? object->getType() : QualType();
    if (const Library kind =
            self ? libraryClassOf(type->isPointerType() ? type->getPointeeType() : type)
                 : Library::None;
        kind != Library::None) {
      if (Expr* made = containerCall(call, kind, this->object(self), arguments))
        return made;
      throw Untranslatable();
    }
  }
  if (method && method->isTrivial() && self && arguments.size() == 1 &&
      (method->isCopyAssignmentOperator() || method->isMoveAssignmentOperator()))
    return nodes.binary(this->object(self), BO_Assign, nodes.value(arguments[0].second),
                        self->getType());
  if (function->getBuiltinID() != 0) {
    Expr* made = builtinCall(call, arguments);
    const auto* name = dyn_cast<DeclRefExpr>(call->getCallee()->IgnoreImpCasts());
    return name && name->hasQualifier() && isa<CallExpr>(made) ? keepText(made, call, operands)
                                                               : made;
  }
  // A temporary has no address in C, and nothing can tell it from a copy.
  if (self && !self->isGLValue() && self->getType()->isRecordType() && !call->isGLValue() &&
      !call->getType()->isPointerType() && !object->IgnoreImplicit()->isLValue() &&
      object->getType().isTriviallyCopyableType(context_))
    return keepText(called(call, function, self, arguments), call, operands);
  if (self)
    self = nodes.address(this->object(self));
  if (Expr* made = inlined(call, function, self, arguments))
    return method && isLambdaCallOperator(method) ? made : keepText(made, call, operands);
  return called(call, function, self, arguments);
}

Expr* Translator::builtinCall(const CallExpr* call, const std::vector<Operand>& arguments) {
  const Nodes nodes = at(call);
  const FunctionDecl* function = call->getDirectCallee();
  const unsigned id = function->getBuiltinID();
  if (id == Builtin::BImove || id == Builtin::BIforward || id == Builtin::BIas_const)
    return arguments[0].second;
  if (id == Builtin::BIaddressof || id == Builtin::BI__addressof)
    return nodes.address(object(arguments[0].second));
  std::vector<Expr*> values;
  for (const auto& [original, translated] : arguments) {
    if (original->isGLValue() || original->getType()->isRecordType())
      throw Untranslatable();
    values.push_back(nodes.value(translated));
  }
  if (!function->getIdentifier() || function->isInStdNamespace() || call->isGLValue())
    throw Untranslatable();
  // <cmath> calls these under other names than those that the analyses know.
  if (StringRef name = function->getName();
      name.consume_front("__builtin_") && mathFunctionNamed(name))
    return nodes.builtin(name.str(), values, typeOf(call));
  // C++ may pick the overload for float, where C would convert.
  if (inlined_)
    llvm::for_each(values, [&](Expr*& value) { value = nodes.explicitly(value); });
  Expr* made = nodes.call(const_cast<FunctionDecl*>(function), values);
  made->setType(typeOf(call));
  return made;
}

/// Accessors are inlined, so that their elements are the statement's own. A function that C could
/// call as it stands stays a call.
bool Translator::canInline(const FunctionDecl* function) const {
  int depth = 0;
  for (const Inlined* frame = inlined_; frame; frame = frame->caller)
    if (frame->function == function || ++depth > deepestInlining)
      return false;
  if (const auto* method = dyn_cast<CXXMethodDecl>(function);
      method && isLambdaCallOperator(method))
    return capturesHoldIn(method->getParent(), original_);
  const auto isReference = [](QualType type) { return type->isReferenceType(); };
  return !function->isVariadic() && !function->isWeak() &&
         (isa<CXXMethodDecl>(function) || isSystems(function) ||
          isReference(function->getReturnType()) ||
          llvm::any_of(function->parameters(), [&](const ParmVarDecl* parameter) {
            return isReference(parameter->getType()) || parameter->getType()->isRecordType();
          }));
}

Expr* Translator::inlined(const CallExpr* call, const FunctionDecl* function, Expr* self,
                          const std::vector<Operand>& arguments) {
  function = function->getDefinition();
  const Expr* result = function && canInline(function) ? soleResult(function) : nullptr;
  if (!result || (self && !isPure(self)) || (isSystems(function) && isa<CXXMethodDecl>(function)))
    return nullptr;
  const Nodes nodes = at(call);
  Inlined frame{function, nodes.range, self, {}, inlined_};
  for (const auto [parameter, argument] : llvm::zip(function->parameters(), arguments)) {
    if (!isPure(argument.second))
      return nullptr;
    frame.arguments[parameter] = nodes.explicitly(
        argument.second->isGLValue()
            ? argument.second
            : nodes.conversion(argument.second,
                               mirror_.type(parameter->getType().getNonReferenceType())));
  }
  const llvm::SaveAndRestore<const Inlined*> entered(inlined_, &frame);
  try {
    Expr* made = call->isGLValue() ? expression(result) : nodes.explicitly(value(result));
    return isPure(made) ? made : nullptr;
  } catch (const Untranslatable&) {
    return nullptr;
  }
}

/// Whether a reference to const may get a copy of the number, as nothing can change it meanwhile.
bool Translator::canBeCopied(const Operand& argument) const {
  const auto* name = dyn_cast<DeclRefExpr>(argument.first->IgnoreParenImpCasts());
  const auto* variable = name ? dyn_cast<VarDecl>(name->getDecl()) : nullptr;
  return !argument.second->isGLValue() ||
         (variable && variable->hasLocalStorage() && !variable->getType()->isReferenceType() &&
          locals_.contains(variable) && !escaped_.contains(variable) &&
          argument.first->getType().isConstQualified() &&
          argument.second->getType()->isArithmeticType());
}

Expr* Translator::called(const CallExpr* call, const FunctionDecl* function, Expr* self,
                         const std::vector<Operand>& arguments) {
  const auto* method = dyn_cast<CXXMethodDecl>(function);
  const bool library = isSystems(function) && !function->isExternC();
  // What the function throws could be caught here, where its variables are seen.
  const bool throws = catches_ && mayThrow(function);
  if (throws || (method && (isLambdaCallOperator(method) || method->isImplicit())) ||
      (library && (method || !function->hasBody() || !takesNumbers(function))))
    throw Untranslatable();
  const Nodes nodes = at(call);
  const bool mayReturnArgument = call->isGLValue() && !returnsItsTarget(function);
  std::set<unsigned> copied;
  if (self && self->getType()->isRecordType())
    copied.insert(Mirror::copiedObject);
  std::vector<Expr*> values = self ? std::vector{self} : std::vector<Expr*>();
  for (const auto [position, argument] : llvm::enumerate(arguments)) {
    const bool refers = position < function->getNumParams() &&
                        function->getParamDecl(position)->getType()->isReferenceType();
    const QualType type = argument.first->getType();
    const bool copies = refers && !mayReturnArgument && canBeCopied(argument);
    if (copies)
      copied.insert(position);
    if ((!refers || copies) && type->isRecordType() && !type.isTrivialType(context_) &&
        libraryClassOf(type) != Library::Complex && !type.isTriviallyCopyableType(context_))
      throw Untranslatable();
    if ((!refers || copies) && typeOf(argument.first)->isArrayType())
      throw Untranslatable();
    values.push_back(refers && !copies ? nodes.address(object(argument.second))
                                       : nodes.value(argument.second));
  }
  const QualType result = function->getReturnType();
  if (mirror_.type(result)->isArrayType() ||
      (result->isRecordType() && !result.isTriviallyCopyableType(context_)))
    throw Untranslatable();
  FunctionDecl* callee = mirror_.function(function, copied);
  for (const auto [value, parameter] : llvm::zip(values, callee->parameters()))
    value = nodes.conversion(value, parameter->getType());
  Expr* made = nodes.call(callee, values);
  if (!inlined_)
    translation_.nodes[made] = call;
  return call->isGLValue() ? nodes.pointee(made) : made;
}

} // namespace espalier::c
