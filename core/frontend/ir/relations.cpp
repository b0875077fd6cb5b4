#include "core/frontend/ir/arrays.h"

#include <isl/aff.h>
#include <isl/map.h>

namespace espalier::ir {
namespace {

/// { S[] -> [x] : first <= x < end }
isl::map interval(const isl::pw_aff& first, const isl::pw_aff& end) {
  const isl::pw_aff position = dimensionOn(isl::space(first.ctx(), 0, 1), 0);
  return isl::manage(isl_pw_aff_le_map(first.copy(), position.copy()))
      .intersect(isl::manage(isl_pw_aff_gt_map(end.copy(), position.copy())));
}

/// { [x] -> [subscripts] } for the element at x in rows of these constant extents.
isl::map unflattened(const isl::ctx& context, const std::vector<int64_t>& extents) {
  std::vector<std::string> subscripts = {"s0"};
  std::string position = "s0";
  std::string bounds;
  for (const int64_t extent : extents) {
    subscripts.push_back(fmt::format("s{}", subscripts.size()));
    position = fmt::format("{} * ({}) + {}", extent, position, subscripts.back());
    bounds += fmt::format(" and 0 <= {} < {}", subscripts.back(), extent);
  }
  return isl::map(context, fmt::format("{{ [x] -> [{}] : x = {}{} }}", fmt::join(subscripts, ", "),
                                       position, bounds));
}

class RelationBuilder {
public:
  RelationBuilder(const Element& element, const ArrayModel& array, Spaces& spaces)
      : element_(element), array_(array), spaces_(spaces),
        domain_(spaces.domain(element.statement)),
        relation_(isl::map::from_domain(isl::set::universe(domain_.get_space()))) {}

  std::pair<isl::map, bool> build() {
    const size_t rank = element_.subscripts.size();
    const Polynomial count = *element_.bytes.dividedBy(array_.size);
    if (element_.scattered) {
      addUnknown(rank);
    } else if (count == 1) {
      addSubscripts(rank);
    } else {
      addRun(count);
    }
    return {relation_
                .set_tuple_id(isl::dim::out,
                              isl::id::alloc(domain_.ctx(), array_.description.name, nullptr))
                .detect_equalities()
                .coalesce(),
            exact_};
  }

private:
  void addUnknown(size_t count) {
    relation_ = relation_.add_dims(isl::dim::out, count);
    exact_ = false;
  }

  void addSubscripts(size_t count) {
    for (const Polynomial& subscript : ArrayRef(element_.subscripts).take_front(count))
      if (const std::optional<isl::pw_aff> value = spaces_.affine(subscript, element_.statement))
        relation_ = relation_.flat_range_product(isl::map::from_pw_aff(*value));
      else
        addUnknown(1);
  }

  /// For memset and its like, which may run on through rows of constant length.
  void addRun(const Polynomial& count) {
    const size_t rank = element_.subscripts.size();
    size_t first = rank - 1;
    Polynomial start = element_.subscripts[first];
    int64_t stride = 1;
    std::vector<int64_t> extents;
    for (; first > 0 && array_.extents[first] && array_.extents[first]->isConstant(); --first) {
      extents.insert(extents.begin(), array_.extents[first]->constant());
      stride *= extents.front();
      start = start + element_.subscripts[first - 1] * stride;
    }
    const std::optional<isl::pw_aff> from = spaces_.affine(start, element_.statement);
    const std::optional<isl::pw_aff> to = spaces_.affine(start + count, element_.statement);
    const bool inRow = first == 0 || !array_.extents[first] ||
                       (to && domain_.is_subset(to->le_set(*spaces_.affine(
                                  *array_.extents[first] * stride, element_.statement))));
    if (!from || !to || !inRow) {
      addUnknown(rank);
      return;
    }
    addSubscripts(first);
    relation_ = relation_.flat_range_product(
        interval(*from, *to).apply_range(unflattened(domain_.ctx(), extents)));
  }

  const Element& element_;
  const ArrayModel& array_;
  Spaces& spaces_;
  isl::set domain_;
  isl::map relation_;
  bool exact_ = true;
};

} // namespace

std::pair<isl::map, bool> relationOf(const Element& element, const ArrayModel& array,
                                     Spaces& spaces) {
  return RelationBuilder(element, array, spaces).build();
}

} // namespace espalier::ir
