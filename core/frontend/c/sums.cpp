#include "core/frontend/c/sums.h"

#include "core/frontend/c/walks.h"

namespace espalier::c {
namespace {

constexpr size_t mostTerms = 64;

std::optional<Term> product(Term left, Term right) {
  if (varies(right.factor) && !left.factor.is_cst())
    std::swap(left, right);
  llvm::append_range(left.strides, right.strides);
  if (left.factor.is_cst() || right.factor.is_cst())
    return Term{left.factor.mul(right.factor), left.strides};
  if (varies(right.factor))
    return std::nullopt;
  left.strides.push_back(right.factor);
  return left;
}

bool same(const isl::pw_aff& left, const isl::pw_aff& right) {
  return isl_pw_aff_is_equal(left.get(), right.get()) == isl_bool_true;
}

/// A linear size as a sum of constants times single parameters; any other as it is.
Polynomial spread(const isl::pw_aff& size) {
  if (!isLinear(size))
    return {{constant(1), {size}}};
  Polynomial sum;
  isl::pw_aff rest = size;
  for (const isl::id& id : symbolsIn(size)) {
    const isl::pw_aff factor = coefficientOf(size, id);
    sum.push_back({factor, {symbol(id)}});
    rest = rest.sub(factor.mul(symbol(id)));
  }
  sum.push_back({rest});
  return sum;
}

/// The value at these points, in one piece if one of its own is right at all of them.
isl::pw_aff plainAt(const isl::pw_aff& value, const isl::set& points) {
  const isl::pw_aff here = value.gist(points).coalesce();
  isl::pw_aff plain = here;
  if (!here.isa_aff())
    here.foreach_piece([&](const isl::set&, const isl::aff& piece) {
      if (isl::pw_aff(piece).ne_set(here).is_disjoint(points))
        plain = piece;
      return isl::stat::ok();
    });
  return plain;
}

void addTerm(Polynomial& sum, Term term) {
  if (term.strides.size() == 1 && term.factor.is_cst())
    term = {term.factor.mul(term.strides[0])};
  const auto like = llvm::find_if(sum, [&](const Term& own) {
    return std::ranges::is_permutation(own.strides, term.strides, same);
  });
  if (like == sum.end())
    sum.push_back(term);
  else
    like->factor = like->factor.add(term.factor).coalesce();
}

isl::pw_aff largeCase(const isl::pw_aff& size, isl::set& holds) {
  constexpr long large = 1000;
  if (varies(size) || size.isa_aff() || size.is_cst())
    return size;
  isl::set sizes = always();
  for (const isl::id& id : symbolsIn(size))
    sizes = sizes.intersect(symbol(id).ge_set(constant(large)));
  const isl::pw_aff usual = size.gist(sizes).coalesce();
  if (!usual.isa_aff() || usual.is_cst())
    return size;
  holds = holds.subtract(usual.ne_set(size)).coalesce();
  return usual;
}

/// Reads an expression that may not be affine from its parts.
class SumExpander {
public:
  explicit SumExpander(bool estimates) : estimates_(estimates) {}

  Polynomial read(const Expr* expr, Evaluator& evaluator) {
    try {
      if (!estimates_)
        return {{evaluator.value(expr)}};
      Evaluator own = evaluator.apart();
      const isl::pw_aff value = own.value(expr);
      own.commit();
      return {{value}};
    } catch (const NotAffine& failure) {
      if (const std::optional<Polynomial> sum = decomposed(expr->IgnoreParens(), evaluator))
        return *sum;
      if (!estimates_)
        throw;
      return {{unknownFor(expr, failure, evaluator.scope().unit.context)}};
    }
  }

private:
  /// A byte and a masked value have few values, whatever the data is.
  static isl::pw_aff unknownFor(const Expr* expr, const NotAffine& failure,
                                const ASTContext& context) {
    constexpr unsigned byte = 8;
    const isl::pw_aff value = symbol(freshUnknown(failure.obscure ? failure.cause : ""));
    const auto* mask = dyn_cast<BinaryOperator>(expr->IgnoreParens());
    const long bits =
        mask && mask->getOpcode() == BO_And ? constantOf(mask->getRHS(), context).value_or(-1) : -1;
    if (bits >= 0 && bits < INT_MAX)
      return value.intersect_params(within(value, constant(bits + 1)));
    const QualType type = expr->getType();
    return type->isUnsignedIntegerType() && context.getIntWidth(type) <= byte
               ? value.intersect_params(within(value, powerOfTwo(context.getIntWidth(type))))
               : value;
  }

  std::optional<Polynomial> combined(const BinaryOperator* operation, Evaluator& evaluator) {
    const Polynomial left = read(operation->getLHS(), evaluator);
    const Polynomial right = read(operation->getRHS(), evaluator);
    if (left.size() * right.size() > mostTerms)
      return std::nullopt;
    if (operation->isAdditiveOp())
      return sumOf(left, operation->getOpcode() == BO_Add ? right : negated(right));
    return productOf(left, right);
  }

  std::optional<Polynomial> decomposed(const Expr* expr, Evaluator& evaluator) {
    Scope& scope = evaluator.scope();
    const ASTContext& context = scope.unit.context;
    const auto width = [&](const Expr* part) { return context.getIntWidth(part->getType()); };
    if (!expr->getType()->isIntegerType() || width(expr) < context.getIntWidth(context.IntTy))
      return std::nullopt;
    std::optional<Polynomial> result;
    bool canWrap = mayWrap(expr->getType(), context);
    const auto* operation = dyn_cast<BinaryOperator>(expr);
    if (const auto* conversion = dyn_cast<CastExpr>(expr)) {
      const Expr* operand = conversion->getSubExpr()->IgnoreParens();
      if (conversion->getCastKind() == CK_LValueToRValue)
        return decomposed(operand, evaluator);
      if (!operand->getType()->isIntegerType())
        return std::nullopt;
      result = read(operand, evaluator);
      canWrap |= width(expr) < width(operand);
    } else if (const std::optional<Position> position = positionAt(expr, evaluator)) {
      result = offsetOf(*position);
    } else if (std::optional<Evaluator::Meaning> meaning = evaluator.meaningOf(expr)) {
      return read(meaning->expr, meaning->evaluator);
    } else if (const auto stored = scope.walks().estimates.find(variableOf(expr));
               estimates_ && stored != scope.walks().estimates.end()) {
      return stored->second;
    } else if (const auto* minus = dyn_cast<UnaryOperator>(expr);
               minus && minus->getOpcode() == UO_Minus) {
      result = negated(read(minus->getSubExpr(), evaluator));
    } else if (operation && operation->getLHS()->getType()->isIntegerType() &&
               (operation->isAdditiveOp() || operation->getOpcode() == BO_Mul)) {
      result = combined(operation, evaluator);
    }
    if (!result || !canWrap || width(expr) >= 64)
      return result;
    // The guard tests that such a sum does not wrap around, which it cannot do for unknown parts.
    // An affine one comes here only if it does wrap.
    if (hasUnknowns(*result) || affineValue(*result))
      return std::nullopt;
    scope.narrowSubscripts = true;
    return result;
  }

  bool estimates_;
};

} // namespace

Polynomial sumOf(Polynomial left, const Polynomial& right) {
  llvm::append_range(left, right);
  return left;
}

Polynomial negated(Polynomial sum) {
  for (Term& term : sum)
    term.factor = term.factor.neg();
  return sum;
}

std::optional<Polynomial> productOf(const Polynomial& left, const Polynomial& right) {
  Polynomial result;
  for (const Term& first : left) {
    for (const Term& second : right) {
      const std::optional<Term> term = product(first, second);
      if (!term)
        return std::nullopt;
      result.push_back(*term);
    }
  }
  return result;
}

Polynomial merged(const Polynomial& then, const isl::set& first, const Polynomial& otherwise,
                  const isl::set& second) {
  Polynomial result;
  const auto add = [&](const Polynomial& sum, const isl::set& own, const isl::set& other) {
    for (const Term& term : simplified(sum, own))
      addTerm(result,
              {term.factor.intersect_params(own).union_add(constant(0).intersect_params(other)),
               term.strides});
  };
  add(then, first, second);
  add(otherwise, second, first);
  return result;
}

Polynomial simplified(const Polynomial& sum, const isl::set& points) {
  Polynomial result;
  for (const Term& term : sum) {
    const isl::pw_aff factor =
        hasUnknowns({term}) ? term.factor.gist(points).coalesce() : plainAt(term.factor, points);
    Polynomial parts = varies(factor) || !isLinear(factor) ? Polynomial{{factor}} : spread(factor);
    for (const isl::pw_aff& stride : term.strides) {
      const isl::pw_aff own = stride.gist(overParameters(points)).coalesce();
      parts = *productOf(parts, spread(own));
    }
    for (const Term& part : parts)
      addTerm(result, part);
  }
  std::erase_if(result, [&](const Term& term) {
    return term.factor.ne_set(constant(0)).is_disjoint(points);
  });
  return result;
}

Polynomial forLargeSizes(const Polynomial& sum, isl::set& holds) {
  Polynomial result = sum;
  for (Term& term : result) {
    term.factor = largeCase(term.factor, holds);
    for (isl::pw_aff& stride : term.strides)
      stride = largeCase(stride, holds);
  }
  return result;
}

std::optional<isl::pw_aff> affineValue(const Polynomial& sum) {
  isl::pw_aff value = constant(0);
  for (const Term& term : sum) {
    if (!term.strides.empty())
      return std::nullopt;
    value = value.add(term.factor);
  }
  return value;
}

std::optional<isl::pw_aff> valueWithProducts(const Polynomial& sum, Scope& scope) {
  isl::pw_aff value = constant(0);
  for (const Term& term : sum) {
    std::vector<isl::pw_aff> sizes = term.strides;
    if (!term.factor.is_cst())
      sizes.insert(sizes.begin(), term.factor);
    const std::optional<isl::pw_aff> size = scope.product(sizes);
    if (!size)
      return std::nullopt;
    value = value.add(term.factor.is_cst() ? term.factor.mul(*size) : *size);
  }
  return value;
}

std::vector<isl::id> symbolsIn(const Polynomial& sum) {
  std::vector<isl::id> found;
  for (const Term& term : sum) {
    llvm::append_range(found, symbolsIn(term.factor));
    for (const isl::pw_aff& stride : term.strides)
      llvm::append_range(found, symbolsIn(stride));
  }
  return found;
}

bool hasUnknowns(const Polynomial& sum) {
  return llvm::any_of(symbolsIn(sum), isUnknownSymbol);
}

Polynomial polynomialOf(const Expr* expr, Evaluator& evaluator) {
  return SumExpander(false).read(expr, evaluator);
}

Polynomial estimateOf(const Expr* expr, const Evaluator& evaluator) {
  Evaluator own = evaluator.apart();
  return SumExpander(true).read(expr, own);
}

} // namespace espalier::c
