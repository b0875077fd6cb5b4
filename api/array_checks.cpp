#include "api/array_checks.h"

#include "core/measure/workload.h"
#include "core/model/expr_text.h"
#include "core/model/isl_context.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>

#include <climits>

namespace espalier {
namespace {

long clampedToLong(const isl::val& value) {
  return toLong(value.min(toVal(LONG_MAX)).max(toVal(-LONG_MAX)));
}

/// Widens `range` to the bounded ends of a linear function on the elements.
void widenRange(std::pair<long, long>& range, const isl::set& elements,
                const std::vector<long>& linear) {
  const isl::multi_aff subscripts = isl::multi_aff::identity_on_domain(elements.space());
  isl::aff position = elements.space().zero_aff_on_domain().add_constant(toVal(linear.front()));
  for (int at = 1; at < std::ssize(linear); ++at)
    position = position.add(subscripts.at(at - 1).scale(toVal(linear[at])));
  elements.foreach_basic_set([&](const isl::basic_set& piece) {
    if (const isl::val least = isl::set(piece).min_val(position); least.is_int())
      range.first = std::min(range.first, clampedToLong(least));
    if (const isl::val greatest = isl::set(piece).max_val(position); greatest.is_int())
      range.second = std::max(range.second, clampedToLong(greatest));
  });
}

} // namespace

std::string ArrayChecks::check(const CallFrame& frame) const {
  std::vector<Linear> positions;
  for (const CallContract::Reach& reach : contract_.reaches) {
    Linear& linear = positions.emplace_back();
    for (int unit = -1; unit < reach.rank; ++unit) {
      std::vector<long> subscripts(reach.rank);
      if (unit >= 0)
        subscripts[unit] = 1;
      linear.push_back(frame.evaluate(reach.position, subscripts) - (unit < 0 ? 0 : linear[0]));
    }
  }
  for (int slot = 0; slot < std::ssize(contract_.slots); ++slot)
    if (frame.buffer(slot))
      checkShape(frame, slot, positions);

  checkOverlaps(frame);

  const auto [ranges, broken] = findingsFor(frame, positions);
  if (!broken.empty())
    return fmt::format("the arrays can be checked only where {}", broken);
  std::string doubt;
  for (std::size_t at = 0; const CallContract::Reach& reach : contract_.reaches) {
    const auto [least, greatest] = ranges[at++];
    if (least >= 0 && greatest < frame.length(reach.slot, reach.dimension))
      continue;
    const CallContract::Slot& slot = contract_.slots[reach.slot];
    doubt = fmt::format("{} has the shape {}, but with these sizes the region {} its index {}{}",
                        slot.shown.name, shapeText(frame.buffer(reach.slot)->shape),
                        reach.certain ? "uses" : "may use", least < 0 ? least : greatest,
                        slot.shown.rank > 1 ? fmt::format(" on axis {}", reach.dimension) : "");
    if (reach.certain)
      frame.refuse(doubt);
  }
  return doubt;
}

/// Rows must be as long as the code takes them to be. C lets an array have more rows than are used.
void ArrayChecks::checkShape(const CallFrame& frame, int slot,
                             const std::vector<Linear>& positions) const {
  const CallContract::Slot& wanted = contract_.slots[slot];
  const std::vector<long>& shape = frame.buffer(slot)->shape;
  if (wanted.flattened >= 0 && shape.size() > 1 &&
      std::ssize(shape) == contract_.reaches[wanted.flattened].rank) {
    const Linear& linear = positions[wanted.flattened];
    long stride = 1;
    for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
      if (shape[axis] > 1 && linear[axis + 1] != stride)
        frame.refuse(fmt::format(
            "{} has the shape {}, but with these sizes the region takes a step on axis {} to be {} "
            "elements. If that is meant, pass it with one dimension",
            wanted.shown.name, shapeText(shape), axis, linear[axis + 1]));
  }
  if (wanted.rows || wanted.shown.rank == 1)
    return;
  std::size_t axis = 1;
  for (const Type* row = &wanted.variable.type.target(); row->isArray();
       row = &row->target(), ++axis)
    if (const long length = row->extent ? frame.evaluate(*row->extent) : -1; length != shape[axis])
      frame.refuse(fmt::format("{} has the shape {}, but `{}` needs {} elements on axis {}",
                               wanted.shown.name, shapeText(shape), wanted.shown.declaration,
                               length, axis));
}

ArrayChecks::Findings ArrayChecks::findingsFor(const CallFrame& frame,
                                               const std::vector<Linear>& positions) const {
  constexpr std::size_t mostKept = 256;
  constexpr double seconds = 10;
  const RegionDescription& region = *contract_.region;
  std::vector<Linear> key = positions;
  key.emplace_back();
  Sizes sizes;
  for (const Parameter& parameter : region.parameters)
    key.back().push_back(sizes[parameter.name] = frame.evaluate(parameter.code));
  const std::scoped_lock lock(mutex_);
  if (const auto found = known_.find(key); found != known_.end())
    return found->second;

  Findings findings;
  runLimited({}, seconds, [&] {
    const auto atSizes = [&](const std::string& text) {
      return fixedAt(isl::set(islContext(), text), sizes);
    };
    for (const AssumptionDescription& assumption : region.assumptions)
      if (!assumption.condition.empty() && atSizes(assumption.condition).is_empty())
        findings.broken = assumption.text;
    for (std::size_t at = 0; at < positions.size(); ++at) {
      Range& range = findings.ranges.emplace_back(0, -1);
      for (const std::string& elements : contract_.reaches[at].elements)
        widenRange(range, atSizes(elements), positions[at]);
    }
  });
  if (known_.size() == mostKept)
    known_.clear();
  return known_[key] = findings;
}

void ArrayChecks::checkOverlaps(const CallFrame& frame) const {
  const std::vector<CallContract::Slot>& slots = contract_.slots;
  const std::vector<CallFrame::Memory> memory = frame.memory();
  for (int second = 0; second < std::ssize(slots); ++second)
    for (int first = 0; first < second; ++first) {
      if (!slots[first].accessed || !slots[second].accessed ||
          !(slots[first].shown.written || slots[second].shown.written))
        continue;
      if (std::max(memory[first].begin, memory[second].begin) <
              std::min(memory[first].end, memory[second].end) &&
          !contract_.mayOverlap.contains({first, second}))
        frame.refuse(fmt::format(
            "{} and {} overlap, but their declarations or an `assume distinct` say that they never "
            "do; pass a copy of one",
            slots[first].shown.name, slots[second].shown.name));
    }
}

} // namespace espalier
