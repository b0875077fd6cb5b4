#include "core/frontend/ir/body.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/operations.h"

namespace espalier::ir {
namespace {

Expr joined(const std::vector<Expr>& statements) {
  const bool bare = statements.size() == 1 && statements.front().kind != Expr::Kind::Control;
  return bare ? statements.front() : build::block(statements);
}

Expr branch(const Expr& condition, const std::vector<Expr>& yes, const std::vector<Expr>& no) {
  if (yes.empty())
    return {.kind = Expr::Kind::If,
            .operands = {build::unary(Operator::Not, condition), joined(no)}};
  Expr result{.kind = Expr::Kind::If, .operands = {condition, joined(yes)}};
  if (!no.empty())
    result.operands.push_back(joined(no));
  return result;
}

/// The side of `value` that is the old value of `target`, if storing it is a compound assignment.
std::optional<int> updatedSide(const Expr& target, const Expr& value) {
  const Expr& operation = value.bare();
  if (value.type != target.type || operation.kind != Expr::Kind::Binary ||
      operation.op > Operator::BitXor)
    return {};
  const bool commutes = is_contained(
      {Operator::Add, Operator::Multiply, Operator::BitAnd, Operator::BitOr, Operator::BitXor},
      operation.op);
  for (int side = 0; side <= (commutes ? 1 : 0); ++side)
    if (operation[side].bare() == target)
      return side;
  return {};
}

/// Walks a statement's instructions in order. A value is written where it is used, unless it is
/// used twice or memory changes before then; then it gets a temporary.
class Lifter {
public:
  Lifter(int position, const std::vector<Touch>& touches, Vocabulary& vocabulary)
      : nest_(vocabulary.spaces.nest()), statement_(nest_.statements()[position]),
        touches_(touches), vocabulary_(vocabulary), names_(vocabulary.names) {}

  Body lift() {
    polly::ScopStmt& polly = *statement_.polly;
    if (polly.isBlockStmt()) {
      for (const Instruction* instruction : polly.getInstructions())
        run(*instruction);
      writePhis(polly.getBasicBlock());
    } else {
      declareJoins();
      runFrom(polly.getEntryBlock(), polly.getRegion()->getExit());
    }
    for (const auto [position, touch] : enumerate(touches_))
      if (touch.scalar && touch.scalar->isWrite() && touch.scalar->isValueKind())
        assign(scalarReference(position), use(touch.scalar->getAccessValue()));
    Body body{joined(lines_)};
    numberReferences(body.tree, body);
    return body;
  }

private:
  /// A value that has been computed, and how many of its uses are still to come.
  struct Pending {
    Expr expression;
    int uses = 0;
  };

  /// Gives each node a number of its own, where copies of a value have shared one so far.
  void numberReferences(Expr& node, Body& body) const {
    for (Expr& operand : node.operands)
      numberReferences(operand, body);
    if (node.reference < 0)
      return;
    body.touches.push_back(references_[node.reference]);
    node.reference = body.touches.size() - 1;
  }

  Expr referenced(Expr node, std::vector<int> touches) {
    node.reference = references_.size();
    references_.push_back(std::move(touches));
    return node;
  }

  bool isRecomputable(const Value* value) const {
    return nest_.facts().isRecomputable(value, statement_.scope());
  }

  Expr iterator(const Loop* loop) const {
    const Iterator& named = vocabulary_.spaces.iteratorOf(loop);
    return build::variable(named.name, named.type);
  }

  Expr formula(const SCEV* value) {
    return liftFormula(
        value, [&](const Value* operand) { return use(operand); },
        [&](const Loop* loop) { return count(loop); });
  }

  Expr plus(const Expr& value, int64_t constant) {
    return constant == 0
               ? value
               : arithmetic(value, Operator::Add,
                            integerLiteral(APInt(value.type.bits, constant, true), value.type),
                            true);
  }

  Expr count(const Loop* loop) {
    if (!is_contained(statement_.loops, loop))
      throw Unliftable();
    const Induction& induction = nest_.facts().inductionOf(loop);
    Expr distance = plus(converted(iterator(loop), longType()), -induction.offset);
    if (induction.phi && !induction.start->isZero())
      distance = arithmetic(distance, Operator::Subtract,
                            converted(withSign(formula(induction.start), true), longType()), true);
    return induction.step == 1
               ? distance
               : binary(distance, Operator::Divide, build::integer(induction.step, longType()));
  }

  Expr recompute(const Instruction& operation) {
    if (const Loop* loop = nest_.facts().loopIterating(&operation, statement_.scope()))
      return converted(plus(iterator(loop), -nest_.facts().inductionOf(loop).offset),
                       numberType(operation.getType()));
    if (!isa<PHINode>(operation) && all_of(operation.operand_values(), [&](const Value* operand) {
          return isRecomputable(operand);
        }))
      return compute(operation);
    return formula(nest_.facts().evolution().getSCEVAtScope(const_cast<Instruction*>(&operation),
                                                            statement_.scope()));
  }

  Expr compute(const Instruction& operation) {
    return liftOperation(
        operation, [&](const Value* operand) { return use(operand); }, vocabulary_.headers);
  }

  Expr use(const Value* value) {
    const Type type = numberType(value->getType());
    if (!type.isNumber())
      throw Unliftable();
    if (const auto* integer = dyn_cast<ConstantInt>(value))
      return integerLiteral(integer->getValue(), type);
    if (const auto* real = dyn_cast<ConstantFP>(value))
      return floatLiteral(real->getValue(), type);
    if (isa<Argument>(value))
      return build::variable(vocabulary_.spaces.nameOf(value), type);
    if (auto known = pending_.find(value); known != pending_.end()) {
      --known->second.uses;
      return known->second.expression;
    }
    if (isa<Instruction>(value) && isRecomputable(value))
      return recompute(*cast<Instruction>(value));
    return scalarReference(findTouch([&](const Touch& touch) {
      return touch.scalar && touch.scalar->isRead() && touch.scalar->isValueKind() &&
             touch.scalar->getAccessValue() == value;
    }));
  }

  template <typename Predicate>
  int findTouch(Predicate predicate) const {
    const auto found = find_if(touches_, predicate);
    if (found == touches_.end())
      throw Unliftable();
    return found - touches_.begin();
  }

  Expr scalarReference(int touch) {
    const polly::ScopArrayInfo* scalar = touches_[touch].scalar->getScopArrayInfo();
    const std::string& name = *storage_.insert(vocabulary_.scalars.at(scalar)).first;
    return referenced(build::variable(name, numberType(scalar->getElementType())), {touch});
  }

  Expr polynomial(const Polynomial& value) {
    return sumOf(value, [&](int number) {
      const Symbol symbol = nest_.addresses().symbol(number);
      if (symbol.kind == Symbol::Kind::Iterator)
        return iterator(symbol.loop);
      if (symbol.kind == Symbol::Kind::Count)
        return count(symbol.loop);
      return symbol.value ? asSigned(use(symbol.value), symbol.value->getType())
                          : withSign(formula(symbol.formula), true);
    });
  }

  int touchOf(const Instruction& access, bool writes) const {
    return findTouch([&](const Touch& touch) {
      return touch.element && touch.element->reference->instruction == &access &&
             touch.element->reference->writes == writes;
    });
  }

  /// The first element that the touch accesses, with no reference number.
  Expr firstElement(int touch) {
    const Element& element = *touches_[touch].element;
    std::vector<Expr> subscripts;
    for (const Polynomial& subscript : element.subscripts)
      subscripts.push_back(polynomial(subscript));
    storage_.insert(vocabulary_.spaces.nameOf(element.reference->base));
    return withSubscripts(vocabulary_.arrays.all[element.array].description.element, subscripts);
  }

  Expr arrayReference(const Instruction& access) {
    const int touch = touchOf(access, isa<StoreInst>(access));
    const Expr element = firstElement(touch);
    const llvm::Type* type = touches_[touch].element->reference->type;
    if (isStoredAs(type, element.type))
      return referenced(element, {touch});
    const Type punned = storedType(type);
    if (!punned.isNumber())
      throw Unliftable();
    Type alias = punned;
    alias.name = "any_" + punned.name;
    std::ranges::replace(alias.name, ' ', '_');
    vocabulary_.typedefs.insert(fmt::format("typedef {} __attribute__((may_alias, aligned(1))) {};",
                                            punned.name, alias.name));
    const Expr address =
        build::cast(Type::pointerTo(alias), build::unary(Operator::AddressOf, element));
    return {Expr::Kind::Unary, punned, Operator::Dereference, {address}};
  }

  Expr temporary(const Value* value, const Type& type, const Expr& initial) {
    const Instruction* original = nest_.outline().originalOf(cast<Instruction>(value));
    const Expr name{.kind = Expr::Kind::Name,
                    .type = type,
                    .text =
                        names_.claim(original && variableOf(original) ? labelOf(original) : "t")};
    lines_.push_back({.kind = Expr::Kind::Control,
                      .operands = {name, build::conversion(type, initial)},
                      .pieces = {type.name + " ", " = ", ";"}});
    return name;
  }

  /// Saves the values still needed that load from one of the variables.
  void saveReadersOf(const std::set<std::string>& variables) {
    for (auto& [value, pending] : pending_) {
      Expr& saved = pending.expression;
      if (pending.uses > 0 &&
          any_of(variables, [&](const std::string& name) { return mentions(saved, name); }))
        saved = temporary(value, saved.type, saved);
    }
  }

  int countUses(const Instruction& instruction) const {
    int uses = count_if(instruction.users(), [&](const User* user) {
      auto* reader = const_cast<Instruction*>(cast<Instruction>(user));
      const bool entryPhi =
          isa<PHINode>(reader) && reader->getParent() == statement_.polly->getEntryBlock();
      return !entryPhi && statement_.polly->contains(reader);
    });
    for (const polly::MemoryAccess* access : statement_.scalars)
      if (access->isWrite())
        uses += access->isValueKind()
                    ? access->getAccessValue() == &instruction
                    : llvm::count(make_second_range(access->getIncoming()), &instruction);
    return uses;
  }

  void define(const Instruction& instruction, Expr value) {
    // Only subscripts use a freeze that has no users.
    const int uses =
        isa<FreezeInst>(instruction) ? std::max(countUses(instruction), 1) : countUses(instruction);
    if (uses > 1 && !isa<LoadInst, PHINode, ZExtInst, SExtInst>(instruction))
      value = temporary(&instruction, value.type, value);
    pending_[&instruction] = {value, uses};
  }

  /// `storage` is the port through which an element is reached.
  void assign(const Expr& target, const Expr& value, const Value* storage = nullptr) {
    saveReadersOf({storage ? vocabulary_.spaces.nameOf(storage) : target.text});
    const std::optional<int> side = updatedSide(target, value);
    if (!side) {
      const bool recast = value.kind == Expr::Kind::Cast && value[0].type.isInteger();
      lines_.push_back(
          build::assign(target, recast ? converted(value, target.type) : withoutSuffix(value)));
      return;
    }
    const Expr& operation = value.bare();
    Expr both = operation[*side].bare();
    if (both.reference >= 0 && target.reference >= 0)
      both = referenced(
          both, {references_[both.reference].front(), references_[target.reference].front()});
    lines_.push_back(build::assign(both, operation[1 - *side], operation.op));
  }

  void runTransfer(const MemIntrinsic& transfer) {
    const int target = touchOf(transfer, true);
    const Element& element = *touches_[target].element;
    const ArrayModel& array = vocabulary_.arrays.all[element.array];
    const Expr from =
        isa<MemSetInst>(transfer)
            ? build::conversion(intType(), use(cast<MemSetInst>(transfer).getValue()))
            : build::unary(Operator::AddressOf, firstElement(touchOf(transfer, false)));
    const Expr to = build::unary(Operator::AddressOf, firstElement(target));
    const Expr bytes = build::binary(
        polynomial(*element.bytes.dividedBy(array.size)), Operator::Multiply,
        build::literal("sizeof(" + array.description.type.name + ")", Type::integer(64, false)));
    saveReadersOf({vocabulary_.spaces.nameOf(element.reference->base)});
    vocabulary_.headers.insert("string.h");
    lines_.push_back(build::call(isa<MemSetInst>(transfer)    ? "memset"
                                 : isa<MemMoveInst>(transfer) ? "memmove"
                                                              : "memcpy",
                                 {to, from, bytes}, Type::pointerTo({})));
  }

  void run(const Instruction& instruction) {
    if (instruction.isTerminator() || polly::isIgnoredIntrinsic(&instruction) ||
        isRecomputable(&instruction))
      return;
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      const Expr value = use(store->getValueOperand());
      assign(arrayReference(*store), value,
             touches_[touchOf(*store, true)].element->reference->base);
    } else if (const auto* transfer = dyn_cast<MemIntrinsic>(&instruction)) {
      runTransfer(*transfer);
    } else if (isa<LoadInst>(instruction)) {
      define(instruction, arrayReference(instruction));
    } else if (!isa<PHINode>(instruction)) {
      define(instruction, compute(instruction));
    } else if (instruction.getParent() == statement_.polly->getEntryBlock()) {
      define(instruction, scalarReference(findTouch([&](const Touch& touch) {
               return touch.scalar && touch.scalar->isRead() && touch.scalar->isPHIKind() &&
                      touch.scalar->getAccessValue() == &instruction;
             })));
    }
  }

  /// Hands values to the phis of other statements, on leaving `block`.
  void writePhis(const BasicBlock* block) {
    for (const auto [position, touch] : enumerate(touches_))
      if (touch.scalar && touch.scalar->isWrite() && touch.scalar->isAnyPHIKind())
        for (const auto& [from, value] : touch.scalar->getIncoming())
          if (from == block || statement_.polly->isBlockStmt()) {
            assign(scalarReference(position), use(value));
            break;
          }
  }

  void declareJoins() {
    for (const BasicBlock* block : statement_.polly->getRegion()->blocks())
      for (const PHINode& phi : block->phis())
        if (block != statement_.polly->getEntryBlock() && !isRecomputable(&phi))
          pending_[&phi] = {temporary(&phi, numberType(phi.getType()), build::integer(0))};
  }

  void follow(const BasicBlock* from, const BasicBlock* to) {
    if (!statement_.polly->getRegion()->contains(to)) {
      writePhis(from);
      return;
    }
    for (const PHINode& phi : to->phis())
      if (!isRecomputable(&phi))
        lines_.push_back(
            build::assign(use(&phi), withoutSuffix(use(phi.getIncomingValueForBlock(from)))));
  }

  std::vector<Expr> arm(const BasicBlock* from, const BasicBlock* to, const BasicBlock* join) {
    std::vector<Expr> outer = std::exchange(lines_, {});
    const size_t known = pending_.size();
    follow(from, to);
    runFrom(to, join);
    while (pending_.size() > known)
      pending_.pop_back();
    return std::exchange(lines_, outer);
  }

  void runBranch(const BasicBlock* block, const BasicBlock* join) {
    const Instruction* jump = block->getTerminator();
    if (!conditionOf(*jump))
      throw Unliftable();
    Expr tested = use(conditionOf(*jump));
    std::vector<std::pair<Expr, const BasicBlock*>> cases;
    const auto* choice = dyn_cast<SwitchInst>(jump);
    if (choice) {
      tested = temporary(jump, tested.type, tested);
      for (const auto& option : choice->cases())
        cases.emplace_back(
            binary(tested, Operator::Equal, converted(use(option.getCaseValue()), tested.type)),
            option.getCaseSuccessor());
    } else {
      cases.emplace_back(tested, jump->getSuccessor(0));
    }
    saveReadersOf(storage_);
    std::vector<Expr> rest =
        arm(block, choice ? choice->getDefaultDest() : jump->getSuccessor(1), join);
    for (const auto& [condition, target] : reverse(cases))
      rest = {branch(condition, arm(block, target, join), rest)};
    append_range(lines_, rest);
  }

  /// A block that several arms lead to before they all meet is written out in each.
  void runFrom(const BasicBlock* block, const BasicBlock* stop) {
    constexpr int mostBlocks = 500;
    while (block != stop) {
      if (!block || ++blocks_ > mostBlocks || !statement_.polly->getRegion()->contains(block))
        throw Unliftable();
      for (const Instruction& instruction : *block)
        run(instruction);
      const BasicBlock* next = block->getUniqueSuccessor();
      if (next) {
        follow(block, next);
      } else {
        next = nest_.analyses().postDominators.getNode(block)->getIDom()->getBlock();
        runBranch(block, next);
      }
      block = next;
    }
  }

  Nest& nest_;
  const NestStatement& statement_;
  const std::vector<Touch>& touches_;
  Vocabulary& vocabulary_;
  Names names_;
  MapVector<const Value*, Pending> pending_;
  std::vector<Expr> lines_;
  std::vector<std::vector<int>> references_; ///< The touches behind each number given so far.
  std::set<std::string> storage_; ///< The variables through which memory has been accessed.
  int blocks_ = 0;
};

} // namespace

std::optional<Body> liftBody(int statement, const std::vector<Touch>& touches,
                             Vocabulary& vocabulary) {
  try {
    return Lifter(statement, touches, vocabulary).lift();
  } catch (const Unliftable&) {
    return {};
  }
}

} // namespace espalier::ir
