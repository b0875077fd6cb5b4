#include "core/lower/containers.h"

namespace espalier {

std::optional<ElementRange> wholeContainer(const Array& array, const RegionSource& source) {
  const std::vector<Expr> pointers = pointersOn(array.element);
  if (!source.cxx || pointers.empty() || pointers.size() > 2)
    return std::nullopt;
  const Expr& items = pointers.back();
  if (items.kind != Expr::Kind::Member || subscriptsIn(items) > 0 ||
      std::ranges::none_of(source.cxx->fields, [&](const CxxForm& form) {
        return form.owner == items[0].type.name && form.kind == CxxForm::Kind::Size;
      }))
    return std::nullopt;
  const Expr size = build::member(items[0], "size", Type::integer(64, false));
  ElementRange range{items, build::integer(0),
                     build::binary(size, Operator::Subtract, build::integer(1))};
  const auto isReference = [&](const CxxForm& form) {
    return form.name == pointers[0].text && !form.objects.empty();
  };
  if (pointers.size() > 1 && pointers[0].text != "this" &&
      std::ranges::none_of(source.cxx->variables, isReference))
    range.needed.push_back(pointers[0]);
  return range;
}

} // namespace espalier
