#include "core/lower/isl_ast.h"

#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <isl/ast_build.h>

namespace espalier {
namespace {

/// What a counter may reach when its loop has no plain bound.
constexpr long double unbounded = 0x1p56;

/// `i < n` reads better than `i <= n - 1`, and `j <= i` better than `j < i + 1`.
bool readsBetterInclusive(const Affine& last) {
  return last.op == Affine::Op::Leaf || last.op == Affine::Op::FloorDiv ||
         last.op == Affine::Op::Div ||
         (last.op == Affine::Op::Sum && !last.isNumber() && last.constant == 0);
}

/// Gives a loop with a `first` and perhaps a `last` its variable and its header. The variable's
/// type holds both bounds, since OpenMP converts them to it, and the value after the last step.
void addVariable(code::For& loop, const LoopVariable& variable) {
  const bool inclusive = loop.step < 0 || (loop.last && readsBetterInclusive(*loop.last));
  const std::optional<Affine> bound =
      loop.last && !inclusive ? std::optional(*loop.last + Affine::number(1)) : loop.last;
  const Range first = loop.first.range();
  const Range last = loop.last ? loop.last->range() : Range{-unbounded, unbounded};
  const Range end = bound ? bound->range() : last;
  const Range held{std::min({first.least, end.least, loop.step < 0 ? last.least + loop.step : 0}),
                   std::max({first.most, end.most, loop.step > 0 ? last.most + loop.step : 0})};
  loop.start = toExpr(loop.first);
  // Narrowing a long to an int would hide from compilers that subscripts step evenly.
  const Type type = Type::integer(
      std::max({held.narrowestType().bits, loop.start.type.bits, variable.leastBits}));
  loop.variable = build::variable(variable.name, type);
  loop.counter = Affine::of(loop.variable, loop.step > 0 ? Range{first.least, last.most}
                                                         : Range{last.least, first.most});
  if (bound)
    loop.condition = build::binary(loop.variable,
                                   loop.step < 0 ? Operator::GreaterEqual
                                   : inclusive   ? Operator::LessEqual
                                                 : Operator::Less,
                                   toExpr(*bound));
}

class SetScanner : public AstConverter {
public:
  SetScanner(const std::vector<std::string>& names,
             const std::function<code::Block(const std::vector<Affine>&)>& body)
      : names_(names), body_(body) {}

private:
  LoopVariable variableFor(std::size_t depth, const std::optional<LoopRef>&) override {
    return {names_.at(depth)};
  }
  code::Block statement(const isl::ast_node_user& node, const Meanings& meanings) override {
    return body_(coordinatesOf(node, meanings));
  }

  const std::vector<std::string>& names_;
  const std::function<code::Block(const std::vector<Affine>&)>& body_;
};

} // namespace

std::string islIterator(std::size_t depth) {
  return '\1' + std::to_string(depth);
}

isl::ast_build astBuild(const isl::set& context, std::size_t depth) {
  isl::id_list iterators(islContext(), 0);
  for (std::size_t level = 0; level < depth; ++level)
    iterators = iterators.add(idNamed(islIterator(level)));
  return isl::manage(isl_ast_build_set_iterators(isl::ast_build::from_context(context).release(),
                                                 iterators.release()));
}

code::Block AstConverter::convert(const isl::ast_node& root, const Meanings& parameters) {
  code::Block block;
  add(root, {parameters}, block);
  return block;
}

std::vector<Affine> AstConverter::coordinatesOf(const isl::ast_node_user& node,
                                                const Meanings& meanings) {
  const auto call = node.expr().as<isl::ast_expr_op>();
  std::vector<Affine> coordinates;
  for (int i = 1; i < static_cast<int>(call.n_arg()); ++i)
    coordinates.push_back(fromIsl(call.arg(i), meanings));
  return coordinates;
}

void AstConverter::add(const isl::ast_node& node, const Surroundings& around, code::Block& block) {
  if (node.isa<isl::ast_node_block>()) {
    node.as<isl::ast_node_block>().children().foreach (
        [&](isl::ast_node child) { add(child, around, block); });
  } else if (node.isa<isl::ast_node_mark>()) {
    Surroundings inside = around;
    const std::string name = node.as<isl::ast_node_mark>().id().name();
    code::Block marked;
    enterMark(name, inside.origins);
    add(node.as<isl::ast_node_mark>().node(), inside, marked);
    leaveMark(name, marked);
    code::append(block, std::move(marked));
  } else if (node.isa<isl::ast_node_for>()) {
    addLoop(node.as<isl::ast_node_for>(), around, block);
  } else if (node.isa<isl::ast_node_if>()) {
    const auto branch = node.as<isl::ast_node_if>();
    code::Node result{code::If{{toExpr(fromIsl(branch.cond(), around.meanings))}}};
    add(branch.then_node(), around, result.body);
    if (branch.has_else_node())
      add(branch.else_node(), around, result.otherwise);
    block.push_back(std::move(result));
  } else {
    code::append(block, statement(node.as<isl::ast_node_user>(), around.meanings));
  }
}

void AstConverter::addLoop(const isl::ast_node_for& node, Surroundings around, code::Block& block) {
  const std::string iterator = node.iterator().as<isl::ast_expr_id>().id().name();
  const Affine init = fromIsl(node.init(), around.meanings);
  if (node.is_degenerate()) {
    around.meanings[iterator] = init;
    return add(node.body(), around, block);
  }
  const std::size_t depth = std::stoul(iterator.substr(1));
  code::For loop{.number = loops_++};
  if (const auto known = around.origins.find(depth); known != around.origins.end())
    loop.origin = known->second;
  const LoopVariable variable = variableFor(depth, loop.origin);
  const long sign = variable.negated ? -1 : 1;
  loop.first = sign * init;
  loop.step = sign * fromIsl(node.inc(), {}).constant;

  // The bound is found with a stand-in, as the variable's type depends on it.
  const Affine standIn = around.meanings[iterator] =
      Affine::of(build::variable(iterator, intType()));
  if (const Affine test = fromIsl(node.cond(), around.meanings); test.op == Affine::Op::AtLeastZero)
    if (const Affine bound = test.operands.front() + standIn; !bound.mentions({iterator}))
      loop.last = sign * bound;
  addVariable(loop, variable);
  around.meanings[iterator] = sign * loop.counter;
  if (!loop.last)
    loop.condition = toExpr(fromIsl(node.cond(), around.meanings));

  code::Node result{std::move(loop)};
  add(node.body(), around, result.body);
  block.push_back(std::move(result));
}

code::Block loopsOver(const isl::set& points, const std::vector<std::string>& names,
                      const ParameterValues& parameters,
                      const std::function<code::Block(const std::vector<Affine>&)>& body) {
  const isl::set named = isl::manage(isl_set_set_tuple_name(points.copy(), "point"));
  const isl::map schedule =
      isl::manage(isl_map_reset_tuple_id(named.identity().release(), isl_dim_out));
  code::Block loops =
      SetScanner(names, body)
          .convert(astBuild(parameters.known(), names.size()).node_from_schedule_map(schedule),
                   parameters.meanings());
  for (code::For* loop : code::collect<code::For>(loops))
    loop->number = -1;
  return loops;
}

} // namespace espalier
