#include "core/lower/passes.h"

#include <algorithm>

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;

/// An instance runs if `distance` is a multiple of `step`.
struct Spacing {
  Affine distance;
  Affine step;

  bool operator==(const Spacing&) const = default;
};

/// Those that nothing around the instance sees to yet.
std::vector<Spacing> spacingsOf(const code::Instance& instance) {
  std::vector<Spacing> spacings;
  if (instance.statement)
    for (const Stride& stride : instance.statement->strides)
      if (instance.values.contains(stride.distance))
        spacings.push_back({instance.values.at(stride.distance), instance.values.at(stride.step)});
  return spacings;
}

void settle(const std::vector<code::Instance*>& instances, const Spacing& spacing) {
  for (code::Instance* instance : instances)
    if (instance->statement)
      for (const Stride& stride : instance->statement->strides)
        if (instance->values.contains(stride.distance) &&
            Spacing{instance->values.at(stride.distance), instance->values.at(stride.step)} ==
                spacing)
          instance->values.erase(stride.distance);
}

/// Those that all the statements have. The reading of a bound belongs to the statements under it.
std::vector<Spacing> sharedBy(const std::vector<code::Instance*>& instances) {
  std::optional<std::vector<Spacing>> shared;
  for (const code::Instance* instance : instances) {
    const std::vector<Spacing> own = spacingsOf(*instance);
    if (instance->made && own.empty())
      continue;
    if (!shared)
      shared = own;
    std::erase_if(*shared, [&](const Spacing& one) { return std::ranges::count(own, one) == 0; });
  }
  return shared.value_or(std::vector<Spacing>());
}

Expr remainder(const Expr& value, const Expr& step) {
  return build::binary(value, Operator::Remainder, step);
}

/// Lets the loop take the steps itself, from its first value that is on one.
bool stepOver(For& loop, const Spacing& spacing) {
  const std::set<std::string> own = {loop.variable.text};
  const long sign = (spacing.distance - loop.counter).mentions(own) ? -1 : 1;
  const Affine rest = spacing.distance - sign * loop.counter;
  if (loop.stride || !loop.last || std::abs(loop.step) != 1 || rest.mentions(own) ||
      spacing.step.mentions(own) || loop.variable.type.bits < longType().bits)
    return false;
  const Expr step = toExpr(spacing.step);
  if (const Affine first = rest + sign * loop.first; first != Affine::number(0)) {
    const Expr past = remainder(build::cast(longType(), toExpr(first)), step);
    const Operator op = sign * loop.step > 0 ? Operator::Subtract : Operator::Add;
    loop.start = build::binary(loop.start, loop.step > 0 ? Operator::Add : Operator::Subtract,
                               remainder(build::binary(step, op, past), step));
  }
  loop.stride = step;
  loop.last.reset();
  return true;
}

void visit(Block& block) {
  for (std::size_t at = 0; at < block.size(); ++at) {
    Block whole;
    whole.push_back(std::move(block[at]));
    const std::vector<code::Instance*> instances = collect<code::Instance>(whole);
    For* loop = whole.front().as<For>();
    std::set<std::string> inner;
    for (const Block* part : {&whole.front().body, &whole.front().otherwise})
      for (const For* nested : collect<For>(*part))
        inner.insert(nested->variable.text);
    std::vector<Expr> conditions;
    for (const Spacing& spacing : sharedBy(instances)) {
      const auto mentions = [&](const std::set<std::string>& names) {
        return spacing.distance.mentions(names) || spacing.step.mentions(names);
      };
      if (mentions(inner))
        continue;
      if (!loop || !mentions({loop->variable.text}))
        conditions.push_back(
            build::binary(remainder(toExpr(spacing.distance), toExpr(spacing.step)),
                          Operator::Equal, build::integer(0)));
      else if (!stepOver(*loop, spacing))
        continue;
      settle(instances, spacing);
    }
    visit(whole.front().body);
    visit(whole.front().otherwise);
    const auto* before = at > 0 ? block[at - 1].as<code::If>() : nullptr;
    if (before && !conditions.empty() && before->conditions == conditions &&
        block[at - 1].otherwise.empty()) {
      code::append(block[at - 1].body, std::move(whole));
      block.erase(block.begin() + static_cast<long>(at--));
    } else {
      block[at] = std::move(code::when(conditions, std::move(whole)).front());
    }
  }
}

} // namespace

void followStrides(Lowering& lowering, Lowered& code) {
  if (std::ranges::any_of(lowering.program.statements,
                          [](const Statement& statement) { return !statement.strides.empty(); }))
    visit(code.loops);
}

} // namespace espalier
