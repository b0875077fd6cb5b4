#include "core/frontend/ir/body.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/marks.h"
#include "core/frontend/ir/operations.h"

namespace espalier::ir {
namespace {

constexpr CType longType{CType::Kind::Signed, 64};

/// Walks a statement's instructions in order. A value is written where it is used, unless it is
/// used twice or memory changes before then; then it gets a temporary.
class Lifter {
public:
  Lifter(int position, const std::vector<Touch>& touches, Vocabulary& vocabulary)
      : nest_(vocabulary.spaces.nest()), statement_(nest_.statements()[position]),
        touches_(touches), vocabulary_(vocabulary), names_(vocabulary.names) {}

  std::string lift() {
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
    return joined(lines_, false);
  }

private:
  /// A value that has been computed, and how many of its uses are still to come.
  struct Pending {
    Expression expression;
    int uses = 0;
  };

  static std::string joined(const std::vector<std::string>& lines, bool beforeElse) {
    const bool bare = lines.size() == 1 && !(beforeElse && lines.front().starts_with("if ("));
    return bare ? lines.front() : fmt::format("{{ {} }}", fmt::join(lines, " "));
  }

  bool isRecomputable(const Value* value) const {
    return nest_.facts().isRecomputable(value, statement_.scope());
  }

  Expression iterator(const Loop* loop) const {
    const Iterator& named = vocabulary_.spaces.iteratorOf(loop);
    return {.text = named.name,
            .type = named.type == "int" ? CType{CType::Kind::Signed, 32} : longType};
  }

  Expression formula(const SCEV* value) {
    return liftFormula(
        value, [&](const Value* operand) { return use(operand); },
        [&](const Loop* loop) { return count(loop); });
  }

  Expression plus(const Expression& value, int64_t constant) {
    return constant == 0
               ? value
               : arithmetic(value, "+",
                            integerLiteral(APInt(value.type.bits, constant, true), value.type),
                            true);
  }

  Expression count(const Loop* loop) {
    if (!is_contained(statement_.loops, loop))
      throw Unliftable();
    const Induction& induction = nest_.facts().inductionOf(loop);
    Expression distance = plus(converted(iterator(loop), longType), -induction.offset);
    if (induction.phi && !induction.start->isZero())
      distance = arithmetic(distance, "-",
                            converted(withSign(formula(induction.start), true), longType), true);
    return induction.step == 1
               ? distance
               : binary(distance, "/", integerLiteral(APInt(64, induction.step, true), longType),
                        longType);
  }

  Expression recompute(const Instruction& operation) {
    if (const Loop* loop = nest_.facts().loopIterating(&operation, statement_.scope()))
      return converted(plus(iterator(loop), -nest_.facts().inductionOf(loop).offset),
                       CType::of(operation.getType()));
    if (!isa<PHINode>(operation) && all_of(operation.operand_values(), [&](const Value* operand) {
          return isRecomputable(operand);
        }))
      return compute(operation);
    return formula(nest_.facts().evolution().getSCEVAtScope(const_cast<Instruction*>(&operation),
                                                            statement_.scope()));
  }

  Expression compute(const Instruction& operation) {
    return liftOperation(
        operation, [&](const Value* operand) { return use(operand); }, vocabulary_.headers);
  }

  Expression use(const Value* value) {
    const CType type = CType::of(value->getType());
    if (!type.isNumber())
      throw Unliftable();
    if (const auto* integer = dyn_cast<ConstantInt>(value))
      return integerLiteral(integer->getValue(), type);
    if (const auto* real = dyn_cast<ConstantFP>(value))
      return floatLiteral(real->getValue(), type);
    if (isa<Argument>(value))
      return {.text = vocabulary_.spaces.nameOf(value), .type = type};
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

  Expression scalarReference(int touch) const {
    const polly::ScopArrayInfo* scalar = touches_[touch].scalar->getScopArrayInfo();
    return {marked(touch, vocabulary_.scalars.at(scalar)),
            Precedence::Primary,
            CType::of(scalar->getElementType()),
            {scalar}};
  }

  /// The C for a polynomial; `reads` gains the storage that it loads from.
  std::string print(const Polynomial& value, std::set<const void*>& reads) {
    return printPolynomial(value, [&](int number) {
      const Symbol symbol = nest_.addresses().symbol(number);
      const Expression operand = symbol.kind == Symbol::Kind::Iterator ? iterator(symbol.loop)
                                 : symbol.kind == Symbol::Kind::Count  ? count(symbol.loop)
                                 : symbol.value                        ? use(symbol.value)
                                                                       : formula(symbol.formula);
      reads.insert(operand.reads.begin(), operand.reads.end());
      return withSign(operand, true);
    });
  }

  int touchOf(const Instruction& access, bool writes) const {
    return findTouch([&](const Touch& touch) {
      return touch.element && touch.element->reference->instruction == &access &&
             touch.element->reference->writes == writes;
    });
  }

  /// The first element that the touch accesses, not yet marked.
  Expression firstElement(int touch) {
    const Element& element = *touches_[touch].element;
    const ArrayModel& array = vocabulary_.arrays.all[element.array];
    Expression result{.type = array.type, .reads = {element.reference->base}};
    StringRef pattern = array.description.element;
    for (const Polynomial& subscript : element.subscripts) {
      const auto [before, after] = pattern.split('$');
      result.text += before.str() + print(subscript, result.reads);
      pattern = after.drop_while(isDigit);
    }
    result.text += pattern;
    return result;
  }

  Expression arrayReference(const Instruction& access) {
    const int touch = touchOf(access, isa<StoreInst>(access));
    Expression element = firstElement(touch);
    const Type* type = touches_[touch].element->reference->type;
    if (element.type.holds(type)) {
      element.text = marked(touch, element.text);
      return element;
    }
    const CType punned = CType::of(type);
    if (punned.bits < 8)
      throw Unliftable();
    std::string name = "any_" + punned.name();
    std::ranges::replace(name, ' ', '_');
    vocabulary_.typedefs.insert(
        fmt::format("typedef {} __attribute__((may_alias, aligned(1))) {};", punned.name(), name));
    return {fmt::format("*({} *)&{}", name, element.text), Precedence::Unary, punned,
            element.reads};
  }

  Expression temporary(const Value* value, CType type, const std::string& initial) {
    const Instruction* original = nest_.outline().originalOf(cast<Instruction>(value));
    const std::string name =
        names_.claim(original && variableOf(original) ? labelOf(original) : "t");
    lines_.push_back(fmt::format("{} {} = {};", type.name(), name, initial));
    return {.text = name, .type = type};
  }

  /// Saves the values still needed that load from `storage`, or from anywhere if that is null.
  void saveReadersOf(const void* storage) {
    for (auto& [value, pending] : pending_) {
      const std::set<const void*>& reads = pending.expression.reads;
      if (pending.uses > 0 && (storage ? reads.contains(storage) : !reads.empty()))
        pending.expression = temporary(value, pending.expression.type, pending.expression.text);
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

  void define(const Instruction& instruction, Expression value) {
    // Only subscripts use a freeze that has no users.
    const int uses =
        isa<FreezeInst>(instruction) ? std::max(countUses(instruction), 1) : countUses(instruction);
    if (uses > 1 && !isa<LoadInst, PHINode, ZExtInst, SExtInst>(instruction))
      value = temporary(&instruction, value.type, value.text);
    pending_[&instruction] = {value, uses};
  }

  void assign(const Expression& target, const Expression& value, const void* storage = nullptr) {
    saveReadersOf(storage ? storage : *target.reads.begin());
    const std::string plain = unmarked(target.text).text;
    const bool compound =
        value.type == target.type &&
        is_contained({"+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>"}, value.operation);
    const bool commutes = compound && is_contained({"+", "*", "&", "|", "^"}, value.operation);
    const auto update = [&](const std::string& old, const std::string& operand) {
      // The one reference that is left both reads and writes.
      const Body written = unmarked(target.text);
      const std::string both =
          written.references.empty() || target.precedence != Precedence::Primary
              ? old
              : marked(written.references.back().first, old);
      lines_.push_back(fmt::format("{} {}= {};", both, value.operation, operand));
    };
    if (compound && unmarked(value.left).text == plain)
      update(value.left, value.right);
    else if (commutes && unmarked(value.right).text == plain)
      update(value.right, value.left);
    else
      lines_.push_back(
          fmt::format("{} = {};", target.text,
                      (value.operation == "cast" ? converted(value, target.type) : value).text));
  }

  void runTransfer(const MemIntrinsic& transfer) {
    const int target = touchOf(transfer, true);
    const Element& element = *touches_[target].element;
    const std::string from = isa<MemSetInst>(transfer)
                                 ? use(cast<MemSetInst>(transfer).getValue()).text
                                 : "&" + firstElement(touchOf(transfer, false)).text;
    Expression to = firstElement(target);
    const int64_t unit = vocabulary_.arrays.all[element.array].size;
    const Polynomial count = *element.bytes.dividedBy(unit);
    const std::string elements = print(count, to.reads);
    saveReadersOf(element.reference->base);
    vocabulary_.headers.insert("string.h");
    lines_.push_back(fmt::format(
        "{}(&{}, {}, {} * sizeof({}));",
        isa<MemSetInst>(transfer)    ? "memset"
        : isa<MemMoveInst>(transfer) ? "memmove"
                                     : "memcpy",
        to.text, from, elements.find(' ') == std::string::npos ? elements : "(" + elements + ")",
        to.type.name()));
  }

  void run(const Instruction& instruction) {
    if (instruction.isTerminator() || polly::isIgnoredIntrinsic(&instruction) ||
        isRecomputable(&instruction))
      return;
    if (const auto* store = dyn_cast<StoreInst>(&instruction)) {
      const Expression value = use(store->getValueOperand());
      assign(arrayReference(*store), value, store->getPointerOperand());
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
          pending_[&phi] = {temporary(&phi, CType::of(phi.getType()), "0")};
  }

  void follow(const BasicBlock* from, const BasicBlock* to) {
    if (!statement_.polly->getRegion()->contains(to)) {
      writePhis(from);
      return;
    }
    for (const PHINode& phi : to->phis())
      if (!isRecomputable(&phi))
        lines_.push_back(
            fmt::format("{} = {};", use(&phi).text, use(phi.getIncomingValueForBlock(from)).text));
  }

  std::vector<std::string> arm(const BasicBlock* from, const BasicBlock* to,
                               const BasicBlock* join) {
    std::vector<std::string> outer = std::exchange(lines_, {});
    const size_t known = pending_.size();
    follow(from, to);
    runFrom(to, join);
    while (pending_.size() > known)
      pending_.pop_back();
    return std::exchange(lines_, outer);
  }

  void runBranch(const BasicBlock* block, const BasicBlock* join) {
    const Instruction* branch = block->getTerminator();
    if (!conditionOf(*branch))
      throw Unliftable();
    Expression tested = use(conditionOf(*branch));
    std::vector<std::pair<Expression, const BasicBlock*>> cases;
    const auto* choice = dyn_cast<SwitchInst>(branch);
    if (choice) {
      tested = temporary(branch, tested.type, tested.text);
      for (const auto& option : choice->cases())
        cases.emplace_back(
            binary(tested, "==", converted(use(option.getCaseValue()), tested.type), {}),
            option.getCaseSuccessor());
    } else {
      cases.emplace_back(tested, branch->getSuccessor(0));
    }
    saveReadersOf(nullptr);
    std::vector<std::string> rest =
        arm(block, choice ? choice->getDefaultDest() : branch->getSuccessor(1), join);
    for (const auto& [condition, target] : reverse(cases)) {
      const std::vector<std::string> taken = arm(block, target, join);
      if (taken.empty())
        rest = {fmt::format("if ({}) {}", unary("!", condition).text, joined(rest, true))};
      else
        rest = {fmt::format("if ({}) {}{}", condition.text, joined(taken, true),
                            rest.empty() ? "" : " else " + joined(rest, false))};
    }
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
  std::vector<std::string> lines_;
  int blocks_ = 0;
};

} // namespace

std::optional<Body> liftBody(int statement, const std::vector<Touch>& touches,
                             Vocabulary& vocabulary) {
  try {
    return unmarked(Lifter(statement, touches, vocabulary).lift());
  } catch (const Unliftable&) {
    return {};
  }
}

} // namespace espalier::ir
