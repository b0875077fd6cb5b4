#include "core/lower/loop_text.h"

#include "core/legality/data_bounds.h"
#include "core/legality/occurrence.h"
#include "core/lower/affine.h"
#include "core/lower/loop_variables.h"
#include "core/model/expr_text.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

Affine symbolNamed(const std::string& name) {
  return Affine::of(build::variable(name, intType()));
}

/// "2n - i + 1": what is added comes before what is subtracted.
std::string sumText(const Affine& sum) {
  const bool adds = std::ranges::any_of(sum.factors, [](long factor) { return factor > 0; });
  const bool constantFirst = sum.isNumber() || (!adds && sum.constant > 0);
  std::string text = constantFirst ? std::to_string(sum.constant) : "";
  for (const bool positive : {true, false}) {
    for (std::size_t i = 0; i < sum.operands.size(); ++i) {
      const long factor = sum.factors[i];
      if ((factor > 0) != positive)
        continue;
      const bool enclosed = factor != 1 && sum.operands[i].op >= Affine::Op::FloorDiv;
      text += fmt::format("{}{}{}{}{}",
                          text.empty() ? (positive ? "" : "-") : (positive ? " + " : " - "),
                          std::abs(factor) == 1 ? "" : std::to_string(std::abs(factor)),
                          enclosed ? "(" : "", mathText(sum.operands[i]), enclosed ? ")" : "");
    }
  }
  if (!constantFirst && sum.constant != 0)
    text += fmt::format(" {} {}", sum.constant < 0 ? '-' : '+', std::abs(sum.constant));
  return text;
}

/// An affine function without divisions, given what the first of its dimensions stand for.
Affine toAffine(const isl::aff& function, const std::vector<Affine>& dimensions) {
  const auto factor = [&](isl_dim_type type, int position) {
    return toLong(isl::manage(isl_aff_get_coefficient_val(function.get(), type, position)));
  };
  Affine sum = Affine::number(toLong(function.constant_val()));
  for (int position = 0; const Affine& meaning : dimensions)
    sum = sum + factor(isl_dim_in, position++) * meaning;
  for (int position = 0; const std::string& name : parametersOf(isl::pw_aff(function).space()))
    sum = sum + factor(isl_dim_param, position++) * symbolNamed(name);
  return sum;
}

std::optional<Affine> extreme(Affine::Op op, const std::vector<Affine>& all) {
  std::vector<Affine> distinct;
  std::ranges::copy_if(all, std::back_inserter(distinct),
                       [&](const Affine& one) { return std::ranges::count(distinct, one) == 0; });
  if (distinct.empty())
    return std::nullopt;
  return distinct.size() == 1 ? distinct.front() : Affine{op, distinct};
}

/// The least or greatest value of the last dimension, in terms of the `outer` ones.
std::optional<Affine> boundOf(const isl::basic_set& values, const std::vector<Affine>& outer,
                              bool upper) {
  std::vector<Affine> bounds;
  for (const Constraint& constraint : constraintsOf(values)) {
    const long factor = toLong(constraint.coefficient(static_cast<int>(outer.size())));
    if (factor == 0 || ((factor < 0) != upper && !constraint.isEquality()))
      continue;
    const Affine rest = (factor < 0 ? 1 : -1) * toAffine(constraint.function(), outer);
    bounds.push_back(
        std::abs(factor) == 1
            ? rest
            : Affine{.op = Affine::Op::Div, .operands = {rest}, .constant = std::abs(factor)});
  }
  return extreme(upper ? Affine::Op::Min : Affine::Op::Max, bounds);
}

std::optional<Affine> boundOf(const isl::set& values, const std::vector<Affine>& outer,
                              bool upper) {
  if (auto bound = boundOf(
          isl::manage(isl_basic_set_remove_redundancies(values.unshifted_simple_hull().release())),
          outer, upper))
    return bound;
  std::vector<Affine> bounds;
  bool bounded = true;
  values.foreach_basic_set([&](isl::basic_set part) {
    const std::optional<Affine> bound = boundOf(part, outer, upper);
    bounded = bounded && bound;
    bounds.push_back(bound.value_or(Affine{}));
  });
  return bounded ? extreme(upper ? Affine::Op::Max : Affine::Op::Min, bounds) : std::nullopt;
}

/// "j + i", if that is the loop's value for all its statements.
std::string definition(const Program& program, const std::vector<const Placement*>& placements,
                       const LoopRef& loop) {
  std::set<std::string> texts;
  for (const Placement* placement : placements) {
    const Statement& statement = program.statements[placement->statement];
    const isl::pw_aff& value = *placement->levels[placement->levelOf(loop)].value;
    if (!value.isa_aff() || value.involves_locals() ||
        std::ranges::any_of(statement.iterators,
                            [](const Iterator& iterator) { return iterator.name.empty(); }))
      return {};
    std::vector<Affine> iterators;
    for (const Iterator& iterator : statement.iterators)
      iterators.push_back(symbolNamed(iterator.name));
    if (!statement.generated)
      texts.insert(mathText(toAffine(value.as_aff(), iterators)));
  }
  return texts.size() == 1 ? *texts.begin() : "";
}

/// ", step block", if the loop runs through the values of an iterator whose step is no constant.
std::string strideText(const Program& program, const Placement& placement, const LoopRef& loop) {
  const Statement& statement = program.statements[placement.statement];
  const isl::pw_aff& value = *placement.levels[placement.levelOf(loop)].value;
  std::vector<Affine> iterators;
  for (const Iterator& iterator : statement.iterators)
    iterators.push_back(symbolNamed(iterator.name));
  for (const Stride& stride : statement.strides) {
    const isl::pw_aff& step = bindingOf(statement, stride.step);
    const isl::pw_aff& distance = bindingOf(statement, stride.distance);
    int position = static_cast<int>(iterators.size()) - 1;
    while (position > 0 &&
           isl_pw_aff_involves_dims(distance.get(), isl_dim_in, position, 1) != isl_bool_true)
      --position;
    if (isDimension(value, position) || isDimension(value, position, -1))
      return step.isa_aff() && !step.involves_locals()
                 ? ", step " + mathText(toAffine(step.as_aff(), iterators))
                 : ", in steps";
  }
  return {};
}

/// The union, in few pieces. For a wavefront of skewed tiles, whose sets have existential
/// variables, the test for a subset can take many seconds.
isl::set united(const isl::set& values, const isl::set& more) {
  const bool plain = !values.involves_locals() && !more.involves_locals();
  return plain && more.is_subset(values) ? values : values.unite(more).coalesce();
}

std::string rangeText(const isl::set& values, const std::vector<Affine>& outer,
                      const std::string& name, bool negated, bool& once) {
  // What the outer loops' strides imply must go first, or it would loosen the bounds.
  const auto depth = static_cast<int>(outer.size());
  const isl::set own = values.gist(padded(leading(values, depth), depth + 1).affine_hull());
  isl::set shadow = isl::manage(isl_set_remove_divs(own.copy())).coalesce();
  // Without its stride, a loop over tiles would seem to start before its first tile.
  for (int position = 0; position <= depth; ++position)
    if (const isl::val least = leastOf(values, position);
        values.stride(position).gt(1) && least.is_int())
      shadow = isl::manage(
          isl_set_lower_bound_val(shadow.release(), isl_dim_set, position, least.copy()));
  const std::optional<Affine> first = boundOf(shadow, outer, false);
  const std::optional<Affine> last = boundOf(shadow, outer, true);
  const long sign = negated ? -1 : 1;
  once = first && first == last;
  if (once)
    return fmt::format("{} = {}", name, mathText(sign * *first));
  // An upper bound that ends in "- 1" reads better as a strict one.
  const auto upper = [](const Affine& bound, const char* inclusive, const char* strict) {
    const bool isStrict = bound.op == Affine::Op::Min || bound.op == Affine::Op::Max ||
                          (bound.op == Affine::Op::Sum && (bound.constant < 0 || bound.isNumber()));
    return std::pair(isStrict ? strict : inclusive,
                     mathText(isStrict ? bound + Affine::number(1) : bound));
  };
  std::string text = name;
  if (first && negated) {
    const auto [op, bound] = upper(-1 * *first, "≥", ">");
    text = fmt::format("{} {} {}", bound, op, text);
  } else if (first) {
    text = fmt::format("{} ≤ {}", mathText(*first), text);
  }
  if (last) {
    const auto [op, bound] =
        negated ? std::pair("≥", mathText(-1 * *last)) : upper(*last, "≤", "<");
    text += fmt::format(" {} {}", op, bound);
  }
  const isl::val stride = values.stride(static_cast<int>(outer.size()));
  return stride.gt(1) ? fmt::format("{}, step {}", text, toLong(stride)) : text;
}

/// The range of an iterator with the ends that the data gives: "start[i] ≤ at < start[i + 1]".
std::string withDataBounds(std::string range, const Statement& statement, const std::string& name) {
  for (const DataBound& bound : statement.bounds) {
    if (statement.iterators[bound.iterator].name != name)
      continue;
    const std::string value = textOf(bound);
    const char* reaches = bound.step > 0 ? "≤" : "≥";
    const char* nears = bound.step > 0 ? "<" : ">";
    if (bound.kind == DataBound::Kind::Exit)
      range += ", until it leaves";
    else if (bound.kind == DataBound::Kind::Start)
      range = fmt::format("{} {} {}", value, reaches,
                          range.substr(std::min(range.find(name), range.size())));
    else
      range += fmt::format("{} {} {}", range.ends_with(name) ? "" : ", " + name,
                           bound.kind == DataBound::Kind::Inclusive ? reaches : nears, value);
  }
  return range;
}

} // namespace

std::string mathText(const Affine& value) {
  std::vector<std::string> operands;
  std::ranges::transform(value.operands, std::back_inserter(operands), mathText);
  switch (value.op) {
  case Affine::Op::Sum:
    return sumText(value);
  case Affine::Op::Min:
  case Affine::Op::Max:
    return fmt::format("{}({})", value.op == Affine::Op::Min ? "min" : "max",
                       fmt::join(operands, ", "));
  case Affine::Op::FloorDiv:
  case Affine::Op::Div: {
    const Affine& top = value.operands.front();
    const bool single = top.op != Affine::Op::Sum ||
                        (top.operands.size() == 1 && top.constant == 0 && top.factors.front() > 0);
    return fmt::format("{} / {}", single ? operands.front() : "(" + operands.front() + ")",
                       value.constant);
  }
  default:
    return toC(value.leaf && value.leaf->kind == Expr::Kind::Cast ? (*value.leaf)[0]
                                                                  : toExpr(value));
  }
}

std::map<LoopRef, LoopText> describeLoops(const State& state, const Order& order) {
  const std::map<LoopRef, LoopVariable> variables = loopVariables(state, order);
  std::map<LoopRef, LoopText> texts;
  for (const auto& [loop, variable] : variables) {
    const std::vector<const Placement*> placements = order.below(loop.band);
    LoopText& text = texts[loop] = {variable.name};
    std::optional<isl::set> values;
    for (const Placement* placement : placements) {
      const isl::set own = placement->values(placement->levelOf(loop) + 1).range();
      values = values ? united(*values, own) : own;
    }
    if (!values)
      continue;
    if (!variable.source)
      text.definition = definition(*state.program, placements, loop);
    std::vector<Affine> outer;
    for (const LoopRef& around : loopsAround(state.tree, loop))
      outer.push_back((variables.at(around).negated ? -1 : 1) *
                      symbolNamed(variables.at(around).name));
    const std::string range = rangeText(*values, outer, variable.name, variable.negated, text.once);
    const Statement& first = state.program->statements[placements.front()->statement];
    text.range = variable.source ? withDataBounds(range, first, variable.name) : range;
    text.range += strideText(*state.program, *placements.front(), loop);
  }
  return texts;
}

} // namespace espalier
