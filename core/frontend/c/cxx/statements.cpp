#include "core/frontend/c/cxx/translator.h"

#include <clang/AST/Attr.h>

namespace espalier::c {
namespace {

/// Whether the node only reads or assigns the variable that its child names.
bool keepsToItself(const Stmt* node, const Stmt* child) {
  const auto* conversion = dyn_cast<ImplicitCastExpr>(node);
  return targetOf(node) == child ||
         (conversion && (conversion->getCastKind() == CK_LValueToRValue ||
                         conversion->getType().isConstQualified()));
}

bool isPointerSwap(const Stmt* node) {
  const auto* call = dyn_cast<CallExpr>(node);
  const FunctionDecl* function = call ? call->getDirectCallee() : nullptr;
  return function && function->isInStdNamespace() && function->getNameAsString() == "swap" &&
         node->getEndLoc().isFileID() && llvm::all_of(call->arguments(), [](const Expr* argument) {
           const auto* member = dyn_cast<MemberExpr>(argument);
           const Expr* base = member ? member->getBase()->IgnoreParenImpCasts() : argument;
           return (variableOf(base) || isa<CXXThisExpr>(base)) &&
                  argument->getType()->isPointerType();
         });
}

bool assigns(const Stmt* code, const VarDecl* variable) {
  return llvm::any_of(descendants(code),
                      [&](const Stmt* node) { return variableOf(targetOf(node)) == variable; });
}

} // namespace

Translator::Translator(const Unit& unit, Mirror& mirror, Translation& translation,
                       const Mirror::Pending& function)
    : unit_(unit), context_(unit.context), mirror_(mirror), translation_(translation),
      original_(function.original), function_(function.function) {
  for (ParmVarDecl* parameter : function_->parameters()) {
    const auto found = mirror.originals.find(parameter);
    (found == mirror.originals.end() ? self_ : locals_[found->second]) = parameter;
    localNames_.insert(parameter->getNameAsString());
  }
  for (const Stmt* node : descendants(original_->getBody())) {
    catches_ |= isa<CXXTryStmt>(node);
    for (const VarDecl* variable : declaredBy(node))
      localNames_.insert(variable->getNameAsString());
    for (const Stmt* child : node->children())
      if (const auto* name = dyn_cast_or_null<DeclRefExpr>(child);
          name && !keepsToItself(node, child))
        escaped_.insert(name->getDecl());
  }
}

Nodes Translator::at(SourceRange range) const {
  return {context_, mirror_.preprocessor, inlined_ ? inlined_->site : range};
}

Stmt* Translator::statement(const Stmt* node) {
  if (const auto* expr = dyn_cast_or_null<Expr>(node))
    return expression(expr);
  if (!node)
    return nullptr;
  Stmt* translated = translateStatement(node);
  translation_.nodes.try_emplace(translated, node);
  return translated;
}

Stmt* Translator::translateStatement(const Stmt* node) {
  // The instantiations of a template share these nodes, and each needs its own parent.
  if (isa<NullStmt>(node))
    return new (context_) NullStmt(node->getBeginLoc());
  if (isa<BreakStmt>(node))
    return new (context_) BreakStmt(node->getBeginLoc());
  if (isa<ContinueStmt>(node))
    return new (context_) ContinueStmt(node->getBeginLoc());
  if (isa<CompoundStmt>(node)) {
    std::vector<Stmt*> parts;
    for (const Stmt* child : node->children())
      parts.push_back(isPointerSwap(child) ? pointerSwap(cast<CallExpr>(child)) : statement(child));
    return block(parts, node->getSourceRange());
  }
  if (const auto* declared = dyn_cast<DeclStmt>(node))
    return declarations(declared);
  if (const auto* choice = dyn_cast<IfStmt>(node); choice && !choice->isConsteval())
    return branch(choice);
  if (const auto* loop = dyn_cast<ForStmt>(node); loop && !loop->getConditionVariable()) {
    Stmt* start = statement(loop->getInit());
    return new (context_)
        ForStmt(context_, start, loop->getCond() ? condition(loop->getCond()) : nullptr, nullptr,
                cast_or_null<Expr>(statement(loop->getInc())), statement(loop->getBody()),
                loop->getForLoc(), loop->getLParenLoc(), loop->getRParenLoc());
  }
  if (const auto* loop = dyn_cast<CXXForRangeStmt>(node))
    return rangeLoop(loop);
  if (const auto* loop = dyn_cast<WhileStmt>(node); loop && !loop->getConditionVariable())
    return WhileStmt::Create(context_, nullptr, condition(loop->getCond()),
                             statement(loop->getBody()), loop->getWhileLoc(), loop->getLParenLoc(),
                             loop->getRParenLoc());
  if (const auto* loop = dyn_cast<DoStmt>(node))
    return new (context_) DoStmt(statement(loop->getBody()), condition(loop->getCond()),
                                 loop->getDoLoc(), loop->getWhileLoc(), loop->getRParenLoc());
  if (const auto* choice = dyn_cast<SwitchStmt>(node);
      choice && !choice->getInit() && !choice->getConditionVariable())
    return selection(choice);
  if (const auto* entry = dyn_cast<SwitchCase>(node); entry && switch_) {
    const auto number = [&](const Expr* expr) {
      return expr ? at(expr).integer(expr->EvaluateKnownConstInt(context_), typeOf(expr)) : nullptr;
    };
    SwitchCase* made = nullptr;
    if (const auto* one = dyn_cast<CaseStmt>(entry)) {
      CaseStmt* numbered =
          CaseStmt::Create(context_, number(one->getLHS()), number(one->getRHS()),
                           one->getCaseLoc(), one->getCaseLoc(), one->getColonLoc());
      numbered->setSubStmt(statement(one->getSubStmt()));
      made = numbered;
    } else {
      made = new (context_)
          DefaultStmt(entry->getKeywordLoc(), entry->getColonLoc(), statement(entry->getSubStmt()));
    }
    switch_->addSwitchCase(made);
    return made;
  }
  if (const auto* attributed = dyn_cast<AttributedStmt>(node))
    return AttributedStmt::Create(context_, attributed->getAttrLoc(), attributed->getAttrs(),
                                  statement(attributed->getSubStmt()));
  if (const auto* jump = dyn_cast<GotoStmt>(node))
    return new (context_)
        GotoStmt(label(jump->getLabel()), jump->getGotoLoc(), jump->getLabelLoc());
  if (const auto* labelled = dyn_cast<LabelStmt>(node)) {
    auto* made = new (context_) LabelStmt(labelled->getIdentLoc(), label(labelled->getDecl()),
                                          statement(labelled->getSubStmt()));
    made->getDecl()->setStmt(made);
    return made;
  }
  if (const auto* exit = dyn_cast<ReturnStmt>(node)) {
    const Expr* result = exit->getRetValue();
    Expr* made = result ? expression(result) : nullptr;
    if (result && original_->getReturnType()->isReferenceType())
      made = made->isGLValue() ? at(result).address(made)
                               : at(result).unknown({made}, function_->getReturnType());
    else if (result)
      made = at(result).conversion(at(result).value(made), function_->getReturnType());
    return ReturnStmt::Create(context_, exit->getReturnLoc(), made, nullptr);
  }
  return unknownStatement(node);
}

/// Three assignments, as in C, where the reader knows them for buffers that are exchanged.
Stmt* Translator::pointerSwap(const CallExpr* call) {
  const Nodes nodes = at(call);
  const auto operand = [&](unsigned position) { return expression(call->getArg(position)); };
  const QualType type = typeOf(call->getArg(0));
  VarDecl* first = mirror_.variable(function_, unusedName("swapped"), type, call->getBeginLoc());
  first->setInit(nodes.value(operand(0)));
  Stmt* made = block({declaration({first}, nodes.range),
                      nodes.binary(operand(0), BO_Assign, nodes.value(operand(1)), type),
                      nodes.binary(operand(1), BO_Assign, nodes.value(nodes.name(first)), type)},
                     {call->getBeginLoc(), lastToken(call)});
  translation_.nodes[made] = call;
  return made;
}

/// A statement's semicolon, if it ends in one.
SourceLocation Translator::lastToken(const Stmt* node) const {
  return unit_.inMainFile(node->getEndLoc()) ? unit_.location(unit_.extent(node).end - 1)
                                             : node->getEndLoc();
}

Stmt* Translator::block(ArrayRef<Stmt*> statements, SourceRange range) const {
  return CompoundStmt::Create(context_, statements, {}, range.getBegin(), range.getEnd());
}

Stmt* Translator::declaration(ArrayRef<Decl*> declared, SourceRange range) const {
  std::vector<Decl*> group = declared;
  return new (context_) DeclStmt(DeclGroupRef::Create(context_, group.data(), group.size()),
                                 range.getBegin(), range.getEnd());
}

/// The loops in the statement's own parts can still be regions. They stand under conditions that
/// are not known.
Stmt* Translator::unknownStatement(const Stmt* node) {
  std::vector<const Stmt*> parts;
  for (const Stmt* child : node->children()) {
    if (const auto* handler = dyn_cast_or_null<CXXCatchStmt>(child))
      parts.push_back(handler->getHandlerBlock());
    else if (isa_and_nonnull<DeclStmt>(child))
      statement(child);
    else if (child && !isa<Expr>(child))
      parts.push_back(child);
  }
  const SourceLocation begin = node->getBeginLoc();
  Expr* test =
      unknown(node, isa<CXXTryStmt>(node) ? ArrayRef(parts).take_front() : ArrayRef(parts));
  Stmt* rest = nullptr;
  for (const Stmt* part : llvm::reverse(parts))
    rest = IfStmt::Create(context_, part == parts.front() ? begin : part->getBeginLoc(),
                          IfStatementKind::Ordinary, nullptr, nullptr, test, begin, begin,
                          statement(part), begin, rest);
  if (!isa<ForStmt, WhileStmt, CXXForRangeStmt>(node) || !rest)
    return rest ? rest : test;
  return WhileStmt::Create(context_, nullptr, test, cast<IfStmt>(rest)->getThen(), begin, begin,
                           begin);
}

LabelDecl* Translator::label(const LabelDecl* original) {
  LabelDecl*& known = labels_[original];
  if (!known)
    known =
        LabelDecl::Create(context_, function_, original->getLocation(), original->getIdentifier());
  if (original->isUsed(false))
    known->setIsUsed();
  return known;
}

Stmt* Translator::declarations(const DeclStmt* node) {
  std::vector<Decl*> declared;
  for (Decl* one : node->decls()) {
    const auto* variable = dyn_cast<VarDecl>(one);
    if (variable && !variable->hasExternalStorage())
      declared.push_back(local(variable, variable->getIdentifier()
                                             ? variable->getNameAsString()
                                             : std::string(madeUp) + "parts"));
    else
      declared.push_back(variable ? mirror_.outer(variable) : one);
  }
  return declaration(declared, node->getSourceRange());
}

VarDecl* Translator::local(const VarDecl* variable, const std::string& name) {
  // A reference to a temporary is that temporary.
  const Expr* written = variable->getInit();
  if (const auto* full = dyn_cast_or_null<FullExpr>(written))
    written = full->getSubExpr();
  const QualType type = isa_and_nonnull<MaterializeTemporaryExpr>(written)
                            ? variable->getType().getNonReferenceType()
                            : variable->getType();
  VarDecl* made = mirror_.variable(function_, name, localType(type), variable->getLocation(),
                                   variable->getStorageClass());
  made->setTSCSpec(variable->getTSCSpec());
  locals_[variable] = made;
  mirror_.originals[made] = variable;
  if (Expr* initial = initialValue(variable, type, made->getType()))
    made->setInit(initial);
  return made;
}

/// With the variable lengths that gcc and clang allow in C++ too.
QualType Translator::localType(QualType type) {
  if (!type->isVariablyModifiedType())
    return mirror_.type(type);
  if (const auto* sized = context_.getAsVariableArrayType(type))
    return context_.getVariableArrayType(localType(sized->getElementType()),
                                         value(sized->getSizeExpr()), {}, 0);
  return context_.getPointerType(localType(type->getPointeeType()));
}

/// New loops declare a variable first and assign it later, so its type must allow that, and must
/// do nothing more.
Expr* Translator::initialValue(const VarDecl* variable, QualType written, QualType type) {
  const Expr* initial = variable->getInit();
  const QualType element = context_.getBaseElementType(written);
  const CXXRecordDecl* record = element->getAsCXXRecordDecl();
  const bool plain = record
                         ? canBeDeclaredEarly(record) || libraryClassOf(element) == Library::Complex
                         : !variable->hasAttr<CleanupAttr>();
  if (!plain)
    return initial ? unknown(initial) : at(variable->getLocation()).unknown({}, type);
  const auto* construction = dyn_cast_or_null<CXXConstructExpr>(initial);
  if (!initial || (construction && construction->getNumArgs() == 0 && record->isTrivial() &&
                   !construction->requiresZeroInitialization()))
    return nullptr;
  Expr* made = expression(initial);
  // A call keeps its text, and only an aggregate takes a bare list.
  if (!isa<CallExpr>(initial->IgnoreImplicit()) && (!record || record->isAggregate()))
    made = asInitialiser(made);
  const Nodes nodes = at(initial);
  if (written->isReferenceType())
    return made->isGLValue() ? nodes.conversion(nodes.address(made), type)
                             : nodes.unknown({made}, type);
  if (type->isArrayType())
    return isa<InitListExpr, StringLiteral>(made->IgnoreParens()) ? made->IgnoreParens()
                                                                  : unknown(initial);
  return nodes.conversion(nodes.value(made), type);
}

Stmt* Translator::branch(const IfStmt* node) {
  if (node->getInit() || node->getConditionVariable())
    return unknownStatement(node);
  const Expr* written = node->getCond();
  Expr* test = node->isConstexpr()
                   ? at(written).integer(written->EvaluateKnownConstInt(context_), context_.IntTy)
                   : condition(written);
  return IfStmt::Create(context_, node->getIfLoc(), IfStatementKind::Ordinary, nullptr, nullptr,
                        test, node->getLParenLoc(), node->getRParenLoc(),
                        statement(node->getThen()), node->getElseLoc(), statement(node->getElse()));
}

Stmt* Translator::selection(const SwitchStmt* node) {
  SwitchStmt* made = SwitchStmt::Create(context_, nullptr, nullptr, value(node->getCond()),
                                        node->getLParenLoc(), node->getRParenLoc());
  SwitchStmt* outer = std::exchange(switch_, made);
  made->setBody(statement(node->getBody()), node->getSwitchLoc());
  switch_ = outer;
  return made;
}

std::string Translator::unusedName(std::string name) const {
  while (unit_.text.find(name) != std::string_view::npos)
    name += '_';
  return name;
}

/// Whether evaluating `range` again, after `body`, could give another object.
bool Translator::mayMove(const Expr* range, const Stmt* body) const {
  return llvm::any_of(descendants(range), [&](const Stmt* node) {
    const auto* load = dyn_cast<ImplicitCastExpr>(node);
    if (!load || load->getCastKind() != CK_LValueToRValue)
      return false;
    const VarDecl* read = variableOf(load->getSubExpr());
    if (!read)
      return !load->getType()->isPointerType();
    const auto found = mirror_.originals.find(read);
    const auto* source =
        found == mirror_.originals.end() ? nullptr : dyn_cast<VarDecl>(found->second);
    return source && !source->getType()->isReferenceType() &&
           !source->getType().isConstQualified() &&
           (!source->hasLocalStorage() || escaped_.contains(source) || assigns(body, source));
  });
}

/// The loop counts positions under the name of the user's variable `x`, so that steps can name it.
/// The variable itself becomes `x_value`.
Stmt* Translator::rangeLoop(const CXXForRangeStmt* loop) {
  const Expr* written = loop->getRangeInit();
  const VarDecl* variable = loop->getLoopVariable();
  const Library kind = libraryClassOf(written->getType());
  const bool known = kind == Library::Sequence || kind == Library::Array ||
                     written->getType()->isConstantArrayType();
  Expr* range =
      known && !loop->getInit() && variable->getIdentifier() ? expression(written) : nullptr;
  if (!range || !range->isGLValue() || !isPure(range))
    return unknownStatement(loop);
  const Nodes header = at(SourceRange(variable->getBeginLoc(), written->getEndLoc()));
  const QualType element = firstOf(range, header)->getType()->getPointeeType();
  const QualType wanted = mirror_.type(variable->getType().getNonReferenceType());
  const bool same = context_.hasSameUnqualifiedType(element, wanted);
  const bool refers = same && variable->getType()->isReferenceType();
  if (!refers && !(element->isArithmeticType() && wanted->isArithmeticType()) &&
      !(same && !wanted->isArrayType() && variable->getType().isTrivialType(context_)))
    return unknownStatement(loop);

  const std::string name = variable->getNameAsString();
  const auto declare = [&](const std::string& called, QualType type, Expr* initial) {
    VarDecl* made = mirror_.variable(function_, called, type, variable->getLocation());
    made->setInit(header.conversion(initial, type));
    return made;
  };
  const auto read = [&](VarDecl* made) { return header.value(header.name(made)); };
  const bool hides = llvm::any_of(variablesIn(range),
                                  [&](const VarDecl* other) { return other->getName() == name; });
  std::vector<Decl*> declared;
  if (mayMove(range, loop->getBody())) {
    VarDecl* pointer = declare(unusedName(name + "_range"),
                               context_.getPointerType(range->getType()), header.address(range));
    declared.push_back(pointer);
    range = header.pointee(read(pointer));
  }
  VarDecl* position = declare(hides ? unusedName(name + "_at") : name, context_.UnsignedLongTy,
                              header.integer(0, context_.IntTy));
  declared.push_back(position);
  Expr* current = header.element(firstOf(range, header), read(position));
  VarDecl* own = locals_[variable] =
      declare(unusedName(name + "_value"), refers ? context_.getPointerType(wanted) : wanted,
              refers ? header.address(current) : header.value(current));
  mirror_.originals[own] = variable;

  Stmt* body = block({declaration({own}, header.range), statement(loop->getBody())},
                     {variable->getBeginLoc(), lastToken(loop->getBody())});
  Expr* test = header.binary(read(position), BO_LT, sizeOf(range, header), context_.IntTy);
  return new (context_) ForStmt(context_, declaration(declared, header.range), test, nullptr,
                                header.unary(UO_PreInc, header.name(position), position->getType()),
                                body, loop->getForLoc(), loop->getForLoc(), loop->getRParenLoc());
}

} // namespace espalier::c
