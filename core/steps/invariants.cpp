// Expressions that are computed less often: before a loop, or as a buffer is filled. Operations
// keep their order, so `alpha * a * b` has the invariant `alpha * a`, and `a * b * alpha` has none.

#include "core/model/math_functions.h"
#include "core/steps/dataflow.h"
#include "core/steps/steps.h"
#include "core/steps/transplant.h"
#include "core/steps/twins.h"

namespace espalier {
namespace {

using Kind = Expr::Kind;

/// Whether it computes a number from its operands, all of which it evaluates, and does nothing
/// else.
bool isOperation(const Expr& node) {
  return node.type.isNumber() && node.reference < 0 &&
         ((node.kind == Kind::Binary && node.op < Operator::And) ||
          (node.kind == Kind::Unary && node.op < Operator::Dereference) ||
          node.kind == Kind::Cast || node.kind == Kind::Conversion ||
          (node.kind == Kind::Call && mathFunctionNamed(node.text)));
}

/// Tells the expressions of a statement that have one value in each set of its instances.
class Invariance {
public:
  /// `sets` is { Statement[] -> [what tells the sets apart] }. `changes` is asked about each read.
  Invariance(const Statement& statement, const isl::map& sets,
             std::function<bool(const Access&)> changes)
      : statement_(statement), sets_(sets), changes_(std::move(changes)) {}

  bool holds(const Expr& expr) const {
    const Expr& node = expr.meaning();
    if (node.reference >= 0)
      return node.type.isNumber() &&
             std::ranges::count(statement_.accesses, node.reference, &Access::reference) == 1 &&
             isSameElement(
                 *std::ranges::find(statement_.accesses, node.reference, &Access::reference));
    if (node.kind == Kind::Variable) {
      const std::optional<isl::pw_aff> value = valueNamed(statement_, node.text);
      return node.type.isNumber() && (!value || isConstant(value->as_map()));
    }
    return node.kind == Kind::Integer || node.kind == Kind::Literal ||
           (isOperation(node) && std::ranges::all_of(node.operands, [&](const Expr& operand) {
              return holds(operand);
            }));
  }

private:
  bool isConstant(const isl::map& function) const {
    return function.apply_domain(sets_).is_single_valued();
  }
  bool isSameElement(const Access& access) const {
    return !access.writes() && access.exact && !access.conditional &&
           sets_.domain().is_subset(access.relation.domain()) && isConstant(access.relation) &&
           !changes_(access);
  }

  const Statement& statement_;
  isl::map sets_;
  std::function<bool(const Access&)> changes_;
};

/// Whether it is more than a load, a constant, or the sums and products that make subscripts.
bool isWorthHoisting(const Expr& expr) {
  bool varies = false;
  bool costs = false;
  const auto visit = [&](const auto& self, const Expr& part) -> void {
    const Expr& node = part.meaning();
    varies = varies || node.reference >= 0 || node.kind == Kind::Variable;
    if (!isOperation(node))
      return;
    costs = costs || node.kind == Kind::Call || node.is(Operator::Divide) ||
            node.is(Operator::Remainder) ||
            (node.kind == Kind::Binary &&
             (node.type.isFloating() || std::ranges::any_of(node.operands, [](const Expr& operand) {
                return operand.bare().reference >= 0;
              })));
    for (const Expr& operand : node.operands)
      self(self, operand);
  };
  visit(visit, expr);
  return varies && costs;
}

/// The largest invariant expressions that each instance evaluates.
void findInvariants(const Expr& expr, const Invariance& invariance, std::vector<Expr>& found) {
  const Expr& node = expr.meaning();
  if (node.kind != Kind::Conversion && invariance.holds(node)) {
    if (isWorthHoisting(node))
      found.push_back(node);
  } else if (node.reference < 0) {
    for (const Expr* operand : certainOperands(node))
      findInvariants(*operand, invariance, found);
  }
}

/// Whether the two are one expression on the same accesses. Text alone does not tell elements apart
/// once a step has redirected them.
bool isSame(const Expr& a, const Expr& b) {
  const auto references = [](const Expr& expr) {
    std::vector<int> all;
    forEachNode(expr, [&](const Expr& node) { all.push_back(node.reference); });
    return all;
  };
  return a == b && references(a) == references(b);
}

/// Gives a statement an access of its own to a scalar buffer, and returns the node for it.
Expr accessTo(Statement& statement, const Buffer& buffer, const isl::map& outer, AccessKind kind) {
  Expr node = build::variable(buffer.array.name, buffer.array.type);
  node.reference = freeReference(statement);
  statement.accesses.push_back({{.kind = kind, .reference = node.reference}, outer});
  redirect(statement.accesses.back(), buffer, outer, outer);
  return node;
}

/// Computes the expression before the loop at `at`, as the statement's first instance in it would.
Edited hoisted(Program& program, const Edited& at, int index, const isl::map& outer,
               const Expr& expr) {
  const Buffer buffer =
      makeBuffer(program, "invariant", expr.type.unqualified(), toNothing(outer.range()));
  program.arrays.push_back(buffer.array);
  Statement& user = program.statements[index];
  const isl::map projection =
      projectionOnto(user, unusedName(takenNames(program), "compute_" + buffer.array.name));
  Statement once = twinOf(user, projection,
                          outer.reverse().lexmin().range().coalesce().apply(projection.reverse()));
  std::erase_if(once.accesses, [](const Access& access) { return access.reference < 0; });
  const Expr target = accessTo(
      once, buffer, projection.apply_range(outer).intersect_domain(once.domain), AccessKind::Write);
  setBody(once, build::assign(target, expr));
  once.flops = flopsIn(expr);
  once.exclusive = false;

  const Expr value = accessTo(user, buffer, outer, AccessKind::Read);
  user.flops = std::max(user.flops - once.flops, 0);
  setBody(user, rewritten(*user.body, [&](const Expr& node) {
            return isSame(node, expr) ? std::optional(value) : std::nullopt;
          }));
  program.statements.push_back(once);

  const Tree sequence(
      Sequence{}, {Tree(Filter{once.domain.space().universe_set()}, Tree()),
                   Tree(Filter{instancesAt(at.tree, at.path).universe()}, at.tree.at(at.path))});
  return {withTwinsAbove(at.tree, at.path, projection)
              .replaced(at.path, sequence)
              .withContent(Domain{at.tree.as<Domain>()->instances.unite(once.domain)}),
          at.path + 1 + 0};
}

State hoistInvariants(const State& state, Arguments& arguments) {
  const LoopRef loop = arguments.loop();
  const std::string aim = "hoist invariants out of " + nameOf(state, loop);
  const Dataflow flow(state, aim);
  const std::vector<LoopAccess> uses = accessesBelow(state, flow.order(), loop);
  Program program = *state.program;
  Edited at = startBand(state.tree, loop);
  for (const Placement* placement : flow.order().below(loop.band)) {
    const Statement& statement = flow.statement(placement->statement);
    if (statement.touchesAnything)
      flow.fail(placement->statement,
                fmt::format("the effects of {} are not known", statement.name));
    if (!statement.body || !statement.bounds.empty() || !statement.strides.empty() ||
        !statement.threadBound.empty() || flow.order().of(placement->statement).size() > 1 ||
        !flow.occurs(placement->instances.identity()))
      continue;
    const isl::map outer = placement->values(placement->levelOf(loop));
    const Invariance invariance(statement, outer, [&](const Access& read) {
      return std::ranges::any_of(uses, [&](const LoopAccess& use) {
        return use.access->writes() && use.access->array == read.array &&
               flow.occurs(use.touched.apply_domain(use.outer).intersect(
                   read.relation.apply_domain(outer)));
      });
    });
    std::vector<Expr> found;
    findInvariants(*statement.body, invariance, found);
    for (const Expr& expr : found) {
      // One without accesses may have gone with an equal one.
      bool isLeft = false;
      forEachNode(*program.statements[placement->statement].body,
                  [&](const Expr& node) { isLeft = isLeft || isSame(node, expr); });
      if (isLeft)
        at = hoisted(program, at, placement->statement, outer, expr);
    }
  }
  if (program.statements.size() == state.program->statements.size())
    refuse(state, loop,
           fmt::format("cannot {}: each of its operations depends on the loop, or is under a "
                       "condition",
                       aim));
  return asReference(program, at.tree);
}

/// The expressions around the read in which all else is invariant, the smallest first.
std::vector<Expr> expressionsAround(const Expr& expr, int reference, const Invariance& invariance,
                                    bool& grows) {
  const Expr& node = expr.meaning();
  if (node.reference == reference)
    return {node};
  for (const Expr& operand : node.operands) {
    std::vector<Expr> found = expressionsAround(operand, reference, invariance, grows);
    if (found.empty())
      continue;
    grows =
        grows && isOperation(node) && std::ranges::all_of(node.operands, [&](const Expr& other) {
          return &other == &operand || invariance.holds(other);
        });
    if (grows)
      found.push_back(node);
    return found;
  }
  return {};
}

Expr withReference(const Expr& expr, int reference, const Expr& replacement) {
  return rewritten(expr, [&](const Expr& node) {
    return node.reference == reference ? std::optional(replacement) : std::nullopt;
  });
}

/// For each read of the buffer, the largest expression around it that all reads have in common.
std::vector<Expr> commonExpressions(const Program& program, const Array& array,
                                    const std::vector<Reference>& reads) {
  std::vector<std::vector<Expr>> around;
  for (const Reference& read : reads) {
    const Statement& reader = program.statements[read.statement];
    const Invariance invariance(reader, toNothing(reader.domain), [&](const Access& other) {
      return program.writes(program.array(other.array));
    });
    bool grows = !read.access->conditional && reader.threadBound.empty();
    around.push_back(
        reader.body ? expressionsAround(*reader.body, read.access->reference, invariance, grows)
                    : std::vector<Expr>());
  }
  const auto shapeOf = [&](std::size_t read, std::size_t size) {
    return withReference(around[read][size], reads[read].access->reference,
                         build::variable(array.name, array.type));
  };
  // Equal text means equal values only without iterators.
  const auto isPlain = [&](std::size_t read, std::size_t size) {
    const Statement& reader = program.statements[reads[read].statement];
    const Expr shape = shapeOf(read, size);
    return std::ranges::none_of(variablesIn(shape),
                                [&](const Expr& one) { return !!valueNamed(reader, one.text); });
  };
  std::vector<Expr> common;
  for (std::size_t size = 1;; ++size) {
    std::vector<Expr> larger;
    for (std::size_t read = 0; read < reads.size(); ++read)
      if (size < around[read].size() && size < around[0].size() && isPlain(read, size) &&
          shapeOf(read, size) == shapeOf(0, size))
        larger.push_back(around[read][size]);
    if (larger.size() < reads.size())
      return common;
    // A conversion alone would only make the buffer wider.
    if (larger.front().kind != Kind::Conversion)
      common = larger;
  }
}

State hoistInto(const State& state, Arguments& arguments) {
  const Array& array = arguments.array();
  const std::string aim = "hoist into " + array.label;
  requireBuffer(*state.program, array, aim);
  const Dataflow flow(state, aim);
  const std::vector<Reference> writes = flow.writesOf(array.name);
  const std::vector<Reference> reads = flow.readsOf(array.name);
  if (writes.size() != 1 || reads.empty() || !flow.statement(writes.front().statement).generated)
    throw NotApplicable(fmt::format("cannot {}: it is no copy that is only read", aim));
  for (const Statement& statement : state.program->statements)
    if (statement.touchesAnything)
      throw NotApplicable(
          fmt::format("cannot {}: the effects of {} are not known", aim, statement.name));
  const std::vector<Expr> common = commonExpressions(*state.program, array, reads);
  const Statement& first = flow.statement(reads.front().statement);
  Program program = *state.program;
  Statement& copy = program.statements[writes.front().statement];
  const isl::map anyReader = allPairs(copy.domain, first.typicalDomain().lexmin());
  if (common.empty() || flow.occurs(copy.domain.subtract(anyReader.domain()).identity()))
    throw NotApplicable(fmt::format(
        "cannot {}: its reads are not all in one expression whose other operands never change",
        aim));

  const Type type = common.front().type.unqualified();
  std::ranges::find(program.arrays, array.name, &Array::name)->type = type;
  const auto element = [&](int reference) {
    Expr node = build::variable(array.name, type);
    node.reference = reference;
    return node;
  };
  const Expr before = (*copy.body)[1];
  const Expr hole = build::variable(array.name, array.type);
  const Expr moved =
      transplant(program, withReference(common.front(), reads.front().access->reference, hole),
                 first, copy, anyReader);
  std::iter_swap(std::ranges::find_if(copy.accesses, &Access::writes), copy.accesses.end() - 1);
  copy.flops += flopsIn(common.front());
  setBody(copy, build::assign(element(writes.front().access->reference),
                              rewritten(moved, [&](const Expr& node) {
                                return node == hole ? std::optional(before) : std::nullopt;
                              })));
  for (std::size_t at = 0; at < reads.size(); ++at) {
    Statement& reader = program.statements[reads[at].statement];
    const int reference = reads[at].access->reference;
    reader.flops = std::max(reader.flops - flopsIn(common[at]), 0);
    setBody(reader, rewritten(*reader.body, [&](const Expr& node) {
              return isSame(node, common[at]) ? std::optional(element(reference)) : std::nullopt;
            }));
  }
  return asReference(program, state.tree);
}

} // namespace

StepList invariantSteps() {
  return {{{"hoist-invariants",
            {arg::loop()},
            "Hoist",
            "Computes the expressions that stay the same throughout LOOP once, before it."},
           hoistInvariants,
           onLoop()},
          {{"hoist-into",
            {arg::array()},
            "Hoist",
            "Moves an operation that every read of a packed copy repeats, such as the product in "
            "alpha * A[i][k], to where the copy is made."},
           hoistInto,
           onBuffer()}};
}

} // namespace espalier
