#include "core/frontend/c/cxx/translator.h"

#include "core/frontend/c/line_numbers.h"

#include <llvm/Support/SaveAndRestore.h>

namespace espalier::c {
namespace {

/// The operand of a node that only C++'s bookkeeping needs, or null.
const Expr* wrappedBy(const Expr* expr) {
  if (const auto* full = dyn_cast<FullExpr>(expr))
    return full->getSubExpr();
  if (const auto* temporary = dyn_cast<MaterializeTemporaryExpr>(expr))
    return temporary->getSubExpr();
  if (const auto* rewritten = dyn_cast<CXXRewrittenBinaryOperator>(expr))
    return rewritten->getSemanticForm();
  return nullptr;
}

bool isScopedEnum(QualType type) {
  return type->isScopedEnumeralType();
}

} // namespace

Expr* Translator::expression(const Expr* expr) {
  Expr* made = nullptr;
  try {
    made = translateExpression(expr);
  } catch (const Untranslatable&) {
    made = folded(expr);
    if (!made && inlined_)
      throw;
    made = made ? made : unknown(expr);
  }
  const Nodes nodes = at(expr);
  if (isScopedEnum(expr->getType()) && !made->isGLValue() && !isa<CStyleCastExpr>(made))
    made = nodes.cast(made, made->getType());
  if (inlined_)
    return made;
  translation_.nodes.try_emplace(made, expr);
  if (made->getSourceRange() != nodes.range && nodes.range.isValid())
    translation_.nodes[made = nodes.parentheses(made)] = expr;
  return made;
}

Expr* Translator::translateExpression(const Expr* expr) {
  const Nodes nodes = at(expr);
  if (const Expr* inner = wrappedBy(expr))
    return isa<MaterializeTemporaryExpr>(expr) ? value(inner) : expression(inner);
  if (const auto* parentheses = dyn_cast<ParenExpr>(expr)) {
    Expr* inner = expression(parentheses->getSubExpr());
    return inlined_ ? inner : nodes.parentheses(inner);
  }
  if (isa<IntegerLiteral, FloatingLiteral>(expr))
    return inlined_ ? nodes.literal(expr) : const_cast<Expr*>(expr);
  if (isa<StringLiteral>(expr) || (isa<CharacterLiteral>(expr) && !inlined_))
    return const_cast<Expr*>(expr);
  if (const auto* function = dyn_cast<PredefinedExpr>(expr);
      function && function->getFunctionName())
    return const_cast<StringLiteral*>(function->getFunctionName());
  if (isa<CXXNullPtrLiteralExpr, GNUNullExpr>(expr))
    return nodes.integer(0, context_.IntTy);
  if (isa<ImplicitValueInitExpr>(expr))
    return new (context_) ImplicitValueInitExpr(typeOf(expr));
  if (const auto* reference = dyn_cast<DeclRefExpr>(expr))
    return name(reference);
  if (const auto* object = dyn_cast<CXXThisExpr>(expr))
    return self(object);
  if (const auto* field = dyn_cast<MemberExpr>(expr))
    return member(field);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr);
      element && element->getBase()->getType()->isPointerType())
    return nodes.element(value(element->getBase()), value(element->getIdx()));
  if (const auto* conversion = dyn_cast<CastExpr>(expr))
    return converted(conversion);
  if (const auto* operation = dyn_cast<UnaryOperator>(expr))
    return unary(operation);
  if (const auto* operation = dyn_cast<BinaryOperator>(expr))
    return binary(operation);
  if (const auto* choice = dyn_cast<ConditionalOperator>(expr);
      choice && !typeOf(expr)->isArrayType())
    return nodes.choice(condition(choice->getCond()), valueAs(choice->getTrueExpr(), typeOf(expr)),
                        valueAs(choice->getFalseExpr(), typeOf(expr)));
  if (const auto* invocation = dyn_cast<CallExpr>(expr))
    return call(invocation);
  if (const auto* construction = dyn_cast<CXXConstructExpr>(expr))
    return constructed(construction);
  if (const auto* elements = dyn_cast<InitListExpr>(expr))
    return list(elements);
  if (const auto* fallback = dyn_cast<CXXDefaultArgExpr>(expr)) {
    const Inlined frame{nullptr, at(fallback->getUsedLocation()).range, nullptr, {}, inlined_};
    const llvm::SaveAndRestore<const Inlined*> entered(inlined_, &frame);
    return expression(fallback->getExpr());
  }
  throw Untranslatable();
}

Expr* Translator::object(Expr* translated) const {
  // An inlined function changes nothing, so it needs no copy of an object that it takes by value.
  if (auto* load = dyn_cast<ImplicitCastExpr>(translated->IgnoreParens());
      load && inlined_ && load->getCastKind() == CK_LValueToRValue &&
      load->getType()->isRecordType() && !isa<CompoundLiteralExpr>(load->getSubExpr()))
    return load->getSubExpr();
  if (!translated->isGLValue())
    throw Untranslatable();
  return translated;
}

/// An enumeration would not take the integer that stands for its value.
Expr* Translator::target(const Expr* expr) {
  if (expr->getType()->isEnumeralType() || typeOf(expr)->isArrayType())
    throw Untranslatable();
  return object(expression(expr));
}

Expr* Translator::condition(const Expr* expr) {
  const auto* test = dyn_cast<ImplicitCastExpr>(expr);
  return value(
      test && llvm::is_contained({CK_IntegralToBoolean, CK_FloatingToBoolean, CK_PointerToBoolean},
                                 test->getCastKind())
          ? test->getSubExpr()
          : expr);
}

Expr* Translator::variable(const ValueDecl* declared, const Nodes& nodes) {
  const auto own = locals_.find(declared);
  VarDecl* made = own == locals_.end() ? mirror_.outer(declared) : own->second;
  return holdsAddress(made, declared) ? nodes.pointee(nodes.value(nodes.name(made)))
                                      : nodes.name(made);
}

Expr* Translator::name(const DeclRefExpr* name) {
  const ValueDecl* declared = name->getDecl();
  if (inlined_ && inlined_->arguments.contains(declared))
    return inlined_->arguments.at(declared);
  if (!isa<VarDecl, EnumConstantDecl>(declared))
    throw Untranslatable();
  // C cannot name a variable of the file that a local one hides.
  if (!locals_.contains(declared) && (inlined_ || name->hasQualifier()) &&
      localNames_.contains(mirror_.outer(declared)->getNameAsString()))
    throw Untranslatable();
  Expr* made = variable(declared, at(name));
  return name->isGLValue() ? made : at(name).value(made);
}

Expr* Translator::self(const CXXThisExpr* expr) {
  if (inlined_ && inlined_->self)
    return inlined_->self;
  // A lambda has it from the function around it.
  if (!self_)
    self_ = mirror_.variable(context_.getTranslationUnitDecl(), "this", typeOf(expr).withConst(),
                             original_->getLocation(), SC_Extern);
  Expr* own = at(expr).name(self_);
  return self_->getType()->isRecordType() ? at(expr).address(own) : at(expr).value(own);
}

Expr* Translator::member(const MemberExpr* member) {
  const Nodes nodes = at(member);
  const ValueDecl* declared = member->getMemberDecl();
  const Expr* base = member->getBase();
  if (isa<VarDecl, EnumConstantDecl>(declared) && !base->HasSideEffects(context_)) {
    Expr* made = variable(declared, nodes);
    return member->isGLValue() ? made : nodes.value(made);
  }
  Expr* whole = member->isArrow() ? nodes.pointee(value(base)) : expression(base);
  if (inlined_)
    whole = object(whole);
  FieldDecl* field = mirror_.field(whole, declared);
  if (!field)
    throw Untranslatable();
  Expr* made = nodes.member(whole, field);
  if (declared->getType()->isReferenceType())
    made = nodes.pointee(nodes.value(made));
  const bool plain = member->isImplicitAccess() && declared->getIdentifier() &&
                     !localNames_.contains(declared->getNameAsString());
  return plain && !declared->getType()->isEnumeralType() &&
                 libraryClassOf(member->getType()) != Library::Array
             ? keepText(made, member, {})
             : made;
}

Expr* Translator::converted(const CastExpr* conversion) {
  const Nodes nodes = at(conversion);
  const Expr* operand = conversion->getSubExpr();
  const QualType type = typeOf(conversion);
  Expr* made = nullptr;
  switch (conversion->getCastKind()) {
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase:
    if (!type->isPointerType())
      return basePart(conversion, object(expression(operand)));
    if (conversion->getCastKind() == CK_DerivedToBase && !isa<CXXThisExpr>(operand))
      throw Untranslatable();
    return nodes.address(basePart(conversion, nodes.pointee(value(operand))));
  case CK_NoOp:
    if (conversion->isGLValue() || type->isRecordType() || type->isArrayType())
      return expression(operand);
    [[fallthrough]];
  case CK_LValueToRValue:
  case CK_ArrayToPointerDecay:
  case CK_ConstructorConversion:
  case CK_UserDefinedConversion:
  case CK_IntegralCast:
  case CK_IntegralToBoolean:
  case CK_IntegralToFloating:
  case CK_FloatingCast:
  case CK_FloatingToIntegral:
  case CK_FloatingToBoolean:
  case CK_PointerToBoolean:
  case CK_NullToPointer:
  case CK_BitCast:
  case CK_ToVoid:
    made = type->isVoidType() ? expression(operand) : value(operand);
    break;
  default:
    throw Untranslatable();
  }
  if (isa<ImplicitCastExpr>(conversion) || type->isRecordType())
    return nodes.conversion(made, type);
  const auto* plain = dyn_cast<CStyleCastExpr>(conversion);
  if (plain && !inlined_ && !conversion->getType()->isEnumeralType())
    return nodes.cast(made, type, plain->getRParenLoc());
  // The conversion itself may be an implicit one under the cast.
  if (auto* implicit = dyn_cast<ImplicitCastExpr>(made);
      implicit && implicit->getCastKind() != CK_LValueToRValue && type->isArithmeticType())
    made = implicit->getSubExpr();
  return conversion->getType()->isEnumeralType() || !type->isArithmeticType()
             ? nodes.cast(made, type)
             : keepText(nodes.cast(made, type), conversion,
                        {{conversion->getSubExprAsWritten(), made}});
}

Expr* Translator::basePart(const CastExpr* conversion, Expr* object) {
  for (const CXXBaseSpecifier* base : conversion->path()) {
    FieldDecl* field = mirror_.field(object, base->getType()->getAsCXXRecordDecl());
    if (!field || base->isVirtual())
      throw Untranslatable();
    object = at(conversion).member(object, field);
  }
  return object;
}

Expr* Translator::unary(const UnaryOperator* operation) {
  const Nodes nodes = at(operation);
  const Expr* operand = operation->getSubExpr();
  const UnaryOperatorKind kind = operation->getOpcode();
  if (operation->isIncrementDecrementOp())
    return nodes.unary(kind, target(operand), typeOf(operation).getUnqualifiedType());
  switch (kind) {
  case UO_Deref:
    return nodes.pointee(value(operand));
  case UO_AddrOf:
    return nodes.address(object(expression(operand)));
  case UO_Extension:
    return expression(operand);
  case UO_LNot:
    return nodes.unary(kind, condition(operand), context_.IntTy);
  case UO_Plus:
  case UO_Minus:
  case UO_Not:
    return nodes.unary(kind, value(operand), typeOf(operation));
  default:
    throw Untranslatable();
  }
}

Expr* Translator::binary(const BinaryOperator* operation) {
  const Nodes nodes = at(operation);
  const BinaryOperatorKind kind = operation->getOpcode();
  const Expr* left = operation->getLHS();
  const Expr* right = operation->getRHS();
  if (operation->isPtrMemOp() || kind == BO_Cmp)
    throw Untranslatable();
  if (const auto* update = dyn_cast<CompoundAssignOperator>(operation))
    return nodes.update(target(left), kind, value(right),
                        mirror_.type(update->getComputationResultType()));
  if (kind == BO_Assign)
    return nodes.binary(target(left), kind, valueAs(right, typeOf(left)), typeOf(left));
  if (operation->isLogicalOp())
    return nodes.binary(condition(left), kind, condition(right), context_.IntTy);
  if (operation->isCommaOp()) {
    Expr* last = value(right);
    return nodes.binary(expression(left), kind, last, last->getType());
  }
  return nodes.binary(value(left), kind, value(right),
                      operation->isComparisonOp() ? context_.IntTy : typeOf(operation));
}

Expr* Translator::list(const InitListExpr* list) {
  const QualType type = typeOf(list);
  if (list->isTransparent() || (libraryClassOf(list->getType()) == Library::Array &&
                                list->getNumInits() == 1 && isa<InitListExpr>(list->getInit(0))))
    return expression(list->getInit(0));
  if (type->isScalarType())
    return list->getNumInits() == 0 ? at(list).conversion(at(list).integer(0, context_.IntTy), type)
                                    : valueAs(list->getInit(0), type);
  if (!list->getType().isTrivialType(context_) || type->isUnionType())
    throw Untranslatable();
  std::vector<Expr*> elements;
  for (const Expr* element : list->inits()) {
    const bool filler = isa<ImplicitValueInitExpr>(element) && type->isArrayType();
    if (element->getType()->isEnumeralType() || (filler && element != list->inits().back()))
      throw Untranslatable();
    if (!filler)
      elements.push_back(asInitialiser(value(element)));
  }
  Expr* made = at(list).list(elements, type);
  return type->isRecordType() ? at(list).record(made) : made;
}

/// The value of a constant expression such as sizeof, a template's parameter or a numeric limit.
Expr* Translator::folded(const Expr* expr) {
  Expr::EvalResult result;
  if (!expr->getType()->isRealType() || expr->isValueDependent() || expr->isGLValue() ||
      llvm::any_of(descendants(expr), llvm::IsaPred<SourceLocExpr>) ||
      !expr->EvaluateAsRValue(result, context_) || result.HasSideEffects)
    return nullptr;
  Expr* made = at(expr).constant(result.Val, typeOf(expr));
  return made && variablesIn(expr).empty() && !expr->getType()->isEnumeralType()
             ? keepText(made, expr, {})
             : made;
}

Expr* Translator::unknown(const Stmt* node, ArrayRef<const Stmt*> translated) {
  // A statement's test stands before its parts.
  const Nodes nodes = translated.empty() ? at(node) : at(node->getBeginLoc());
  std::set<const Stmt*> skipped;
  for (const Stmt* part : translated)
    for (const Stmt* inner : descendants(part))
      skipped.insert(inner);
  // A handler may read a variable at any time, as if it had its address.
  std::set<const Stmt*> loaded;
  std::vector<Expr*> uses;
  for (const Stmt* part : descendants(node)) {
    if (const auto* load = dyn_cast<ImplicitCastExpr>(part);
        load && load->getCastKind() == CK_LValueToRValue && !isa<CXXTryStmt>(node))
      loaded.insert(load->getSubExpr());
    const auto* name = skipped.contains(part) ? nullptr : dyn_cast<DeclRefExpr>(part);
    if (const auto own = locals_.find(name ? name->getDecl() : nullptr); own != locals_.end())
      uses.push_back(loaded.contains(part) || holdsAddress(own->second, name->getDecl())
                         ? nodes.value(nodes.name(own->second))
                         : nodes.address(nodes.name(own->second)));
  }
  const auto* expr = dyn_cast<Expr>(node);
  const bool isObject = expr && expr->isGLValue() && !typeOf(expr)->isVoidType();
  const QualType type = expr ? typeOf(expr) : context_.IntTy;
  Expr* made =
      nodes.unknown(uses, isObject ? context_.getPointerType(type) : type.getUnqualifiedType());
  translation_.nodes[made] = node;
  return isObject ? nodes.pointee(made) : made;
}

Expr* Translator::keepText(Expr* translated, const Expr* original,
                           const std::vector<Operand>& operands) {
  const SourceRange range = original->getSourceRange();
  const std::optional<Span> whole =
      !inlined_ && range.isValid() && range.getBegin().isFileID() && range.getEnd().isFileID()
          ? unit_.written(range)
          : std::nullopt;
  if (!whole || dependsOnPlace(*whole, unit_))
    return translated;
  KeptText text;
  const auto* operation = dyn_cast<CXXOperatorCallExpr>(original);
  text.isOperator =
      operation && operation->getOperator() != OO_Call && operation->getOperator() != OO_Subscript;
  const auto* method = dyn_cast<CXXMemberCallExpr>(original);
  if (text.isOperator || isa<CStyleCastExpr>(original))
    text.bound = static_cast<int>(operands.size());
  else if (operation || (method && !method->getImplicitObjectArgument()->isImplicitCXXThis()))
    text.bound = 1;
  int done = whole->begin;
  const auto addPiece = [&](int end) {
    const std::optional<std::string> piece = end >= done ? unit_.lineOf({done, end}) : std::nullopt;
    text.pieces.push_back(piece.value_or(""));
    return piece.has_value();
  };
  for (const auto& [argument, translation] : operands) {
    const Expr* written = argument->IgnoreUnlessSpelledInSource();
    if (isa<CXXDefaultArgExpr>(written) || written->isImplicitCXXThis())
      continue;
    const std::vector<const Stmt*> parts = descendants(translation);
    const auto part = llvm::find_if(
        parts, [&](const Stmt* node) { return translation_.nodes.lookup(node) == written; });
    const std::optional<Span> span = unit_.written(written->getSourceRange());
    // New loops have integers for enumerations, and plain arrays for those that they declare.
    if (part == parts.end() || !span || written->getType()->isEnumeralType() ||
        libraryClassOf(written->getType()) == Library::Array || !addPiece(span->begin) ||
        !llvm::all_of(variablesIn(*part), [&](const VarDecl* variable) {
          return llvm::is_contained(variablesIn(translated), variable);
        }))
      return translated;
    text.operands.push_back(cast<Expr>(*part));
    done = span->end;
  }
  if (!addPiece(whole->end))
    return translated;
  Expr* kept = at(original).parentheses(translated);
  translation_.nodes.try_emplace(translated, original);
  translation_.texts[kept] = std::move(text);
  return kept;
}

} // namespace espalier::c
