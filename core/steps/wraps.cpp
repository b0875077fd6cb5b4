#include "core/steps/wraps.h"

#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"
#include "core/steps/transplant.h"

namespace espalier {
namespace {

using Kind = Expr::Kind;
using Value = std::optional<isl::pw_aff>;

/// `(x + 2 * n - k) % n` has the greatest quotient that is written to keep a dividend positive.
constexpr long greatestQuotient = 2;
/// Keeps 64-bit arithmetic on moderate values from wrapping.
constexpr long largestFactor = 1024;

/// An operand of a sum, and whether it is subtracted.
using Term = std::pair<Expr, bool>;

void addTerms(const Expr& sum, bool subtracted, std::vector<Term>& terms) {
  const Expr& node = sum.meaning();
  if (!node.is(Operator::Add) && !node.is(Operator::Subtract)) {
    terms.emplace_back(sum, subtracted);
    return;
  }
  addTerms(node[0], subtracted, terms);
  addTerms(node[1], subtracted != node.is(Operator::Subtract), terms);
}

Expr sumOf(const std::vector<Term>& terms, const Type& type) {
  std::optional<Expr> sum;
  for (const auto& [term, subtracted] : terms)
    sum = sum          ? build::binary(*sum, subtracted ? Operator::Subtract : Operator::Add, term)
          : subtracted ? build::unary(Operator::Negate, term)
                       : term;
  return sum.value_or(build::integer(0, type));
}

/// The divisor of `a % b`, or of `a & mask` with a mask of the low bits.
std::optional<Expr> divisorOf(const Expr& node) {
  if (node.is(Operator::Remainder))
    return node[1];
  const bool masks = node.is(Operator::BitAnd) && node[1].bare().kind == Kind::Integer;
  const long mask = masks ? node[1].bare().value : 0;
  return mask > 0 && mask < INT_MAX && (mask & (mask + 1)) == 0
             ? std::optional(build::integer(mask + 1, node.type))
             : std::nullopt;
}

/// The dividend less `quotient` divisors. A divisor that was added is just left out.
Expr reduced(const Expr& dividend, const Expr& divisor, long quotient) {
  std::vector<Term> terms;
  addTerms(dividend, false, terms);
  for (; quotient > 0; --quotient)
    if (const auto added = std::ranges::find(terms, Term(divisor, false)); added != terms.end())
      terms.erase(added);
    else
      terms.emplace_back(divisor, true);
  Expr result = sumOf(terms, dividend.type);
  if (result.meaning().kind == Kind::Conversion)
    result = build::cast(result.type, result.meaning()[0]);
  return result;
}

/// The integer expressions of a statement, as functions of its instances.
class Evaluator {
public:
  Evaluator(const Program& program, const Statement& statement)
      : program_(program), statement_(statement), space_(statement.domain.space()) {}

  /// Defined where the mathematical value is the one that C computes.
  Value value(const Expr& expr) const {
    const Value result = residue(expr);
    return result && expr.type.kind == Type::Kind::Unsigned ? within(*result, expr.type) : result;
  }

  /// The instances at which a wrap-around has this quotient.
  std::optional<isl::set> whereQuotientIs(const Expr& dividend, const Expr& divisor,
                                          long quotient) const {
    const Value left = value(dividend);
    const Value right = value(divisor);
    if (!left || !right)
      return std::nullopt;
    return left->ge_set(right->scale(quotient)).intersect(left->lt_set(right->scale(quotient + 1)));
  }

private:
  isl::pw_aff number(const isl::val& constant) const {
    return space_.universe_set().pw_aff_on_domain(constant);
  }

  isl::pw_aff within(const isl::pw_aff& value, const Type& type) const {
    const bool hasSign = type.kind == Type::Kind::Signed;
    const isl::val end = toVal(type.bits - (hasSign ? 1 : 0)).pow2();
    isl::set fits = space_.universe_set();
    if (type.bits < longType().bits)
      fits = value.lt_set(number(end));
    if (type.bits < longType().bits || !hasSign)
      fits = fits.intersect(value.ge_set(number(hasSign ? end.neg() : toVal(0))));
    return value.intersect_domain(fits);
  }

  /// Unsigned arithmetic is right only modulo a power of two.
  Value residue(const Expr& expr) const {
    const Expr& node = expr.meaning();
    if (!node.type.isInteger() || node.reference >= 0)
      return std::nullopt;
    if (node.kind == Kind::Integer)
      return number(toVal(node.value));
    if (const Value own =
            node.kind == Kind::Variable ? valueNamed(statement_, node.text) : std::nullopt)
      return own;
    for (const Parameter& parameter : program_.region->parameters)
      if (parameter.code == node && parameter.factors.empty())
        return isl::pw_aff(space_.param_aff_on_domain(idNamed(parameter.name)));
    if (node.kind == Kind::Conversion || node.kind == Kind::Cast) {
      const Value inner = value(node[0]);
      return !inner || node.type.kind == Type::Kind::Unsigned || node.type.holds(node[0].type)
                 ? inner
                 : within(*inner, node.type);
    }
    if (node.is(Operator::Negate))
      return residue(node[0]) ? Value(residue(node[0])->neg()) : std::nullopt;
    return node.kind == Kind::Binary ? arithmetic(node) : std::nullopt;
  }

  Value arithmetic(const Expr& node) const {
    const bool divides = node.op == Operator::Divide;
    const Value left = divides ? value(node[0]) : residue(node[0]);
    const Value right = left ? residue(node[1]) : std::nullopt;
    if (!right)
      return std::nullopt;
    if (node.op == Operator::Add || node.op == Operator::Subtract)
      return node.op == Operator::Add ? left->add(*right) : left->sub(*right);
    const auto isSmall = [](const Expr& factor) {
      return factor.bare().kind == Kind::Integer && factor.bare().value > 0 &&
             factor.bare().value <= largestFactor;
    };
    if (node.op == Operator::Multiply && (isSmall(node[0]) || isSmall(node[1])))
      return left->mul(*right);
    return divides && isSmall(node[1]) ? Value(left->tdiv_q(*right)) : std::nullopt;
  }

  const Program& program_;
  const Statement& statement_;
  isl::space space_;
};

/// The expression with each wrap-around reduced for which `quotientOf` gives one, the inner first.
Expr unwrapped(const Expr& expr,
               const std::function<std::optional<long>(const Expr&, const Expr&)>& quotientOf) {
  return rewritten(expr, [&](const Expr& node) -> std::optional<Expr> {
    const std::optional<Expr> divisor = divisorOf(node);
    if (!divisor)
      return std::nullopt;
    const Expr dividend = unwrapped(node[0], quotientOf);
    const std::optional<long> quotient = quotientOf(dividend, *divisor);
    if (!quotient)
      return std::nullopt;
    Expr result = reduced(dividend, *divisor, *quotient);
    // The text of a macro may rely on the precedence of `%`.
    result.parenthesized = result.kind == Kind::Binary;
    return result;
  });
}

/// Matches an element with the path of its array. A flattened subscript is taken apart by its
/// terms.
bool findSubscripts(const Expr& path, const Expr& element, std::map<long, Expr>& subscripts) {
  const Expr& pattern = path.bare();
  const Expr& node = element.bare();
  if (pattern.kind == Kind::Subscript)
    return subscripts.emplace(pattern.value, element).second;
  if (subscriptsIn(pattern) == 0)
    return pattern == node;
  if (pattern.kind != Kind::Binary)
    return pattern.kind == node.kind && pattern.op == node.op && pattern.text == node.text &&
           std::ranges::equal(pattern.operands, node.operands, [&](const Expr& a, const Expr& b) {
             return findSubscripts(a, b, subscripts);
           });
  const Expr& rows = pattern[0].bare();
  if (!pattern.is(Operator::Add) || !rows.is(Operator::Multiply) ||
      (node.type.kind != Type::Kind::Signed && node.type.bits < longType().bits))
    return false;
  std::vector<Term> terms;
  std::vector<Term> outer;
  addTerms(node, false, terms);
  std::erase_if(terms, [&](const Term& term) {
    const Expr& product = term.first.bare();
    for (int side = 0; side < 2 && product.is(Operator::Multiply); ++side) {
      if (product[side].bare() == rows[1].bare()) {
        outer.emplace_back(product[1 - side], term.second);
        return true;
      }
    }
    return false;
  });
  return findSubscripts(rows[0], sumOf(outer, node.type), subscripts) &&
         findSubscripts(pattern[1], sumOf(terms, node.type), subscripts);
}

void refine(const Program& program, const Statement& statement, Access& access) {
  const Array& array = program.array(access.array);
  const Expr* element = findReference(*statement.body, access.reference);
  std::map<long, Expr> subscripts;
  if (!element || !findSubscripts(array.element, *element, subscripts))
    return;
  const isl::space elements = access.relation.space().range();
  const isl::set running = access.relation.domain().intersect_params(program.context);
  isl::map relation = access.relation;
  int known = 0;
  for (const auto& [position, subscript] : subscripts) {
    if (const Value value = Evaluator(program, statement).value(subscript)) {
      relation =
          relation.intersect(equalMap(*value, dimension(elements, static_cast<int>(position))));
      ++known;
    }
  }
  // The relation keeps inner subscripts within their rows, so none that leaves its row gets here.
  const bool exact = known == array.rank();
  if (!running.is_subset(relation.domain()) || (!exact && array.layout == Layout::Flattened))
    return;
  access.relation = relation.coalesce();
  if (!exact)
    return;
  access.exact = true;
  access.obscure.clear();
  if (access.writes() && !access.conditional)
    access.kind = AccessKind::Write;
}

/// The divisor, if the value is a remainder that is not negative, or a local variable that only
/// ever holds such remainders by one parameter or number.
std::optional<Expr> limitOf(const Program& program, const Statement& statement, const Expr& value) {
  const Expr& node = value.bare();
  if (node.type.bits > value.type.bits)
    return std::nullopt;
  if (node.is(Operator::Remainder)) {
    const Value dividend = Evaluator(program, statement).value(node[0]);
    const bool positive =
        node.type.kind == Type::Kind::Unsigned ||
        (dividend && statement.domain.intersect_params(program.context)
                         .is_subset(isl::manage(isl_pw_aff_nonneg_set(dividend->copy()))));
    return positive ? std::optional(node[1]) : std::nullopt;
  }
  const auto read = std::ranges::find(statement.accesses, node.reference, &Access::reference);
  if (node.kind != Kind::Variable || node.reference < 0 || read == statement.accesses.end() ||
      !read->lifetime)
    return std::nullopt;
  std::optional<Expr> limit;
  for (const Statement& writer : program.statements) {
    for (const Access& write : writer.accesses) {
      if (write.array != read->array || !write.writes())
        continue;
      const Expr* body = writer.body.get();
      const bool assigns = body && body->kind == Kind::Assign && body->op == Operator::None &&
                           (*body)[0].reference == write.reference &&
                           (*body)[1].bare().is(Operator::Remainder);
      const std::optional<Expr> own = assigns ? limitOf(program, writer, (*body)[1]) : std::nullopt;
      if (!own || (limit && !(*limit == *own)) ||
          std::ranges::any_of(variablesIn(*own), [&](const Expr& name) {
            return valueNamed(writer, name.text).has_value();
          }))
        return std::nullopt;
      limit = own;
    }
  }
  return limit;
}

} // namespace

std::optional<isl::set> elementsWithinWraps(const Program& program, const Statement& statement,
                                            const Access& access) {
  const Array& array = program.array(access.array);
  const Expr* element = statement.body && access.reference >= 0 && !access.exact
                            ? findReference(*statement.body, access.reference)
                            : nullptr;
  std::map<long, Expr> subscripts;
  if (!element || !findSubscripts(array.element, *element, subscripts) ||
      std::ssize(subscripts) != array.rank())
    return std::nullopt;
  const Evaluator evaluator(program, statement);
  const isl::set running = statement.domain.intersect_params(program.context);
  const isl::set all = access.relation.space().range().universe_set();
  isl::map touched = allPairs(running, all);
  for (const auto& [position, subscript] : subscripts) {
    const isl::pw_aff coordinate = dimension(all.space(), static_cast<int>(position));
    const std::optional<Expr> limit = limitOf(program, statement, subscript);
    const Value value = evaluator.value(limit.value_or(subscript));
    if (!value)
      return std::nullopt;
    touched = limit ? touched.intersect(greaterMap(*value, coordinate))
                          .intersect_range(isl::manage(isl_pw_aff_nonneg_set(coordinate.copy())))
                    : touched.intersect(equalMap(*value, coordinate));
  }
  // The relation keeps inner subscripts within their rows.
  return running.is_subset(touched.domain()) && touched.is_subset(access.relation)
             ? std::optional(touched.range())
             : std::nullopt;
}

std::vector<isl::set> interiorsOfWraps(const Program& program, const Placement& placement,
                                       int level,
                                       const std::function<isl::val(const isl::set&)>& widthOf) {
  const Statement& statement = program.statements[placement.statement];
  std::vector<isl::set> interiors;
  if (!statement.body)
    return interiors;
  const Evaluator evaluator(program, statement);
  const isl::map all = placement.values(placement.levels.size());
  const auto own = static_cast<int>(placement.values(level).range_tuple_dim());
  const isl::map others = isl::manage(isl_map_project_out(all.copy(), isl_dim_out, own, 1));
  unwrapped(*statement.body, [&](const Expr& dividend, const Expr& divisor) -> std::optional<long> {
    const Value value = evaluator.value(dividend);
    if (!value || !evaluator.value(divisor) ||
        value->as_map().apply_domain(others).is_single_valued())
      return std::nullopt;
    // The usual quotient is that of a good part of the iterations, unlike any of `i % 8`.
    constexpr long goodPart = 4;
    isl::val widest = widthOf(placement.instances).min(toVal(INT_MAX)).div(goodPart);
    std::optional<long> usual;
    for (long quotient = 0; quotient <= greatestQuotient; ++quotient) {
      const isl::val width = widthOf(
          evaluator.whereQuotientIs(dividend, divisor, quotient)->intersect(placement.instances));
      if (usual ? width.gt(widest) : width.ge(widest)) {
        widest = width;
        usual = quotient;
      }
    }
    if (usual)
      interiors.push_back(
          evaluator.whereQuotientIs(dividend, divisor, *usual)->intersect(placement.instances));
    return usual;
  });
  return interiors;
}

void unwrap(const Program& program, Statement& statement) {
  if (!statement.body)
    return;
  const Evaluator evaluator(program, statement);
  const isl::set running = statement.domain.intersect_params(program.context);
  const Expr body = unwrapped(
      *statement.body, [&](const Expr& dividend, const Expr& divisor) -> std::optional<long> {
        for (long quotient = 0; quotient <= greatestQuotient; ++quotient)
          if (const auto where = evaluator.whereQuotientIs(dividend, divisor, quotient);
              where && running.is_subset(*where))
            return quotient;
        return std::nullopt;
      });
  if (body == *statement.body)
    return;
  setBody(statement, body);
  for (Access& access : statement.accesses)
    if (!access.exact && !access.rewritten)
      refine(program, statement, access);
}

} // namespace espalier
