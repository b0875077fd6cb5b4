// Follows each integer that a region reads back to the assignment that gave it its value:
//
//     int per = width / heads;      per is derived from width and heads
//     for (int i = 0; i < per; i++) ...
//
// A run then tries only sizes that a call of the function could give.

#include "core/frontend/c/derivations.h"

#include "core/frontend/c/bodies.h"

namespace espalier::c {
namespace {

/// A variable, or a field or fixed element that is reached from one.
const VarDecl* rootOfPath(const Expr* expr, const ASTContext& context) {
  expr = expr->IgnoreParenImpCasts();
  if (const auto* member = dyn_cast<MemberExpr>(expr))
    return rootOfPath(member->getBase(), context);
  if (const auto* element = dyn_cast<ArraySubscriptExpr>(expr))
    return constantOf(element->getIdx(), context) ? rootOfPath(element->getBase(), context)
                                                  : nullptr;
  return variableOf(expr);
}

class Deriver {
public:
  Deriver(const Stmt* first, const Facts& facts, const Unit& unit) : unit_(unit) {
    for (const Stmt* node = first; facts.parent(node); node = facts.parent(node)) {
      const Stmt* around = facts.parent(node);
      if (const auto* block = dyn_cast<CompoundStmt>(around))
        for (auto earlier = llvm::find(block->body(), node); earlier != block->body_begin();)
          before_.push_back(*--earlier);
      else if (isLoop(around))
        before_.push_back(around);
    }
  }

  /// Adds the variable's derivation, after those that it needs.
  void derive(const VarDecl* variable) {
    if (!variable->getType()->isIntegerType() || !seen_.insert(variable).second)
      return;
    const auto writer =
        llvm::find_if(before_, [&](const Stmt* earlier) { return changes(earlier, variable); });
    const Expr* definition = writer == before_.end() ? nullptr : assignedBy(*writer, variable);
    const std::optional<Code> value = definition ? arithmetic(definition) : std::nullopt;
    if (!value)
      return;
    const std::vector<const VarDecl*> operands = variablesIn(definition);
    for (const VarDecl* operand : operands)
      if (operand == variable || std::any_of(before_.begin(), writer, [&](const Stmt* between) {
            return changes(between, operand);
          }))
        return;
    if (value->kind != Code::Kind::Integer)
      llvm::for_each(operands, [&](const VarDecl* operand) { derive(operand); });
    derivations.push_back({variableCode(variable, unit_), *value});
  }

  std::vector<Derivation> derivations;

private:
  bool changes(const Stmt* root, const VarDecl* variable) const {
    return llvm::any_of(descendants(root), [&](const Stmt* node) {
      const auto* address = dyn_cast<UnaryOperator>(node);
      const Expr* target =
          address && address->getOpcode() == UO_AddrOf ? address->getSubExpr() : targetOf(node);
      return llvm::is_contained(declaredBy(node), variable) ||
             (target && rootOfPath(target, unit_.context) == variable);
    });
  }

  /// The value that the statement surely leaves in the variable, or null.
  static const Expr* assignedBy(const Stmt* statement, const VarDecl* variable) {
    if (llvm::is_contained(declaredBy(statement), variable))
      return variable->hasLocalStorage() ? initialiserOf(variable) : nullptr;
    const auto* expr = dyn_cast<Expr>(unwrapped(statement));
    const std::vector<const Expr*> parts = expr ? commaOperands(expr) : std::vector<const Expr*>();
    for (const Expr* part : llvm::reverse(parts))
      for (const auto* chain = dyn_cast<BinaryOperator>(part->IgnoreParenImpCasts());
           chain && chain->getOpcode() == BO_Assign;
           chain = dyn_cast<BinaryOperator>(chain->getRHS()->IgnoreParenImpCasts()))
        if (variableOf(chain->getLHS()) == variable)
          return chain->getRHS();
    return nullptr;
  }

  /// The expression, if it is arithmetic on integers, with its constants folded.
  std::optional<Code> arithmetic(const Expr* expr) const {
    static const std::map<BinaryOperatorKind, Operator> operators = {
        {BO_Add, Operator::Add},         {BO_Sub, Operator::Subtract},
        {BO_Mul, Operator::Multiply},    {BO_Div, Operator::Divide},
        {BO_Rem, Operator::Remainder},   {BO_Shl, Operator::ShiftLeft},
        {BO_Shr, Operator::ShiftRight},  {BO_LT, Operator::Less},
        {BO_LE, Operator::LessEqual},    {BO_GT, Operator::Greater},
        {BO_GE, Operator::GreaterEqual}, {BO_EQ, Operator::Equal},
        {BO_NE, Operator::NotEqual}};
    if (const std::optional<long> constant = constantOf(expr, unit_.context))
      return build::integer(*constant);
    expr = expr->IgnoreParenCasts();
    if (!expr->getType()->isIntegerType())
      return {};
    if (rootOfPath(expr, unit_.context))
      return readBody(expr, {}, unit_).bare();
    const auto* binary = dyn_cast<BinaryOperator>(expr);
    if (binary && binary->getOpcode() == BO_Assign)
      return arithmetic(binary->getRHS());
    const auto* unary = dyn_cast<UnaryOperator>(expr);
    if (!(binary && operators.contains(binary->getOpcode())) && !isa<ConditionalOperator>(expr) &&
        !(unary && unary->getOpcode() == UO_Minus))
      return {};
    std::vector<Code> operands;
    for (const Stmt* child : expr->children()) {
      std::optional<Code> operand = arithmetic(cast<Expr>(child));
      if (!operand)
        return {};
      operands.push_back(std::move(*operand));
    }
    return binary  ? build::binary(operands[0], operators.at(binary->getOpcode()), operands[1])
           : unary ? build::unary(Operator::Negate, operands[0])
                   : build::select(operands[0], operands[1], operands[2]);
  }

  const Unit& unit_;
  /// The statements that may have run before the region, the latest first.
  std::vector<const Stmt*> before_;
  std::set<const VarDecl*> seen_;
};

/// Drops `n = grid->n` where nothing else reads `grid->n`, since it constrains nothing.
void dropCopies(std::vector<Derivation>& derivations, const RegionDescription& region) {
  const std::vector<Derivation> all = derivations;
  std::erase_if(derivations, [&](const Derivation& copy) {
    int uses = 0;
    const auto count = [&](const Code& root) {
      forEachNode(root, [&](const Code& node) { uses += node == copy.value; });
    };
    for (const Derivation& other : all) {
      count(other.target);
      count(other.value);
    }
    llvm::for_each(region.parameters, [&](const Parameter& parameter) { count(parameter.code); });
    for (const StatementDescription& statement : region.statements)
      count(*statement.body);
    return rootOf(copy.value) && uses == 1;
  });
}

} // namespace

std::vector<Derivation> derivationsOf(const RegionDescription& region, Items items,
                                      const Facts& facts, const Unit& unit) {
  Deriver deriver(items.front(), facts, unit);
  for (const Stmt* item : items)
    for (const VarDecl* variable : variablesIn(item)) {
      const std::string name = variable->getNameAsString();
      const auto outer = std::ranges::find(region.variables, name, &Variable::name);
      // What a variable held before the region does not matter if it only counts its loops.
      if (outer != region.variables.end() &&
          (outer->kind == Variable::Kind::Value ||
           std::ranges::count(region.arrays, name, &ArrayInfo::variable) > 0 ||
           llvm::any_of(region.parameters, [&](const Parameter& parameter) {
             return mentions(parameter.code, name);
           })))
        deriver.derive(variable);
    }
  dropCopies(deriver.derivations, region);
  return deriver.derivations;
}

} // namespace espalier::c
