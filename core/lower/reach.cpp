#include "core/lower/reach.h"

#include <isl/aff.h>
#include <isl/set.h>

namespace espalier {

isl::set declaredElements(const Array& array, const isl::space& space, int first, int last) {
  const isl::set all = isl::set::universe(space);
  isl::set elements = all;
  for (int dimension = first; dimension <= last; ++dimension) {
    const auto& extent = array.extents[dimension];
    if (!extent)
      continue;
    const isl::pw_aff subscript = isl::multi_aff::identity_on_domain(space).at(dimension);
    const isl::pw_aff limit = extent->insert_domain(
        isl::manage(isl_space_align_params(space.copy(), isl_pw_aff_get_space(extent->get()))));
    elements = elements.intersect(isl::manage(isl_pw_aff_nonneg_set(subscript.copy())))
                   .intersect(subscript.lt_set(limit));
  }
  return elements;
}

isl::set reach(const Program& program, const Array& array) {
  return withinDeclared(array, program.footprint(array));
}

isl::set withinDeclared(const Array& array, const isl::set& elements) {
  const int first = array.rank() > 0 && boundedIn(elements, 0) ? 1 : 0;
  return elements.intersect(declaredElements(array, elements.space(), first, array.rank() - 1));
}

bool isOpenEnded(const Program& program, const Array& array) {
  bool throughPointer = false;
  forEachNode(array.element, [&](const Expr& node) {
    throughPointer =
        throughPointer || (node.kind == Expr::Kind::Index && node[0].type.isPointer() &&
                           subscriptsIn(node[0]) == 0 && subscriptsIn(node[1]) > 0);
  });
  // Other readers give a pointer an extent only if it is that of the object.
  return throughPointer && program.region->source.expanded;
}

isl::set possibleElements(const Program& program, const Array& array, const isl::set& elements) {
  const int first =
      array.rank() > 0 && (boundedIn(elements, 0) || isOpenEnded(program, array)) ? 1 : 0;
  return elements.intersect(declaredElements(array, elements.space(), first, array.rank() - 1));
}

bool boundedIn(const isl::set& elements, int dimension) {
  const isl::set line = isl::manage(isl_set_remove_divs(
      isl_set_project_out(isl_set_project_out(elements.copy(), isl_dim_set, dimension + 1,
                                              elements.tuple_dim() - dimension - 1),
                          isl_dim_set, 0, dimension)));
  return isl_set_dim_has_lower_bound(line.get(), isl_dim_set, 0) == isl_bool_true &&
         isl_set_dim_has_upper_bound(line.get(), isl_dim_set, 0) == isl_bool_true;
}

} // namespace espalier
