#include "core/model/isl_tools.h"

#include "core/model/isl_context.h"

#include <climits>
#include <sstream>

namespace espalier {
namespace {

template <typename T>
std::string printed(const T& object) {
  std::ostringstream out;
  out << object;
  return out.str();
}

isl::val extreme(const isl::set& set, int position, bool upper) {
  isl::val best = isl::val::nan(set.ctx());
  set.foreach_basic_set([&](isl::basic_set part) {
    const isl::val own =
        upper ? isl::set(part).dim_max_val(position) : isl::set(part).dim_min_val(position);
    if (best.is_nan() || (upper ? own.gt(best) : own.lt(best)))
      best = own;
  });
  return best;
}

} // namespace

long toLong(const isl::val& value) {
  if (!value.is_int() || value.cmp_si(LONG_MAX) > 0 || value.cmp_si(-LONG_MAX) < 0)
    throw Error("the number " + printed(value) + " does not fit in 64 bits");
  return value.num_si();
}

double toDouble(const isl::val& value) {
  return value.is_rat() ? isl_val_get_d(value.get()) : HUGE_VAL;
}

isl::val toVal(long value) {
  return isl::val(islContext(), value);
}

bool Constraint::isEquality() const {
  return isl_constraint_is_equality(own_.get()) == isl_bool_true;
}

isl::aff Constraint::function() const {
  return isl::manage(isl_constraint_get_aff(own_.get()));
}

isl::val Constraint::constant() const {
  return isl::manage(isl_constraint_get_constant_val(own_.get()));
}

isl::val Constraint::coefficient(int position, isl_dim_type type) const {
  return isl::manage(isl_constraint_get_coefficient_val(own_.get(), type, position));
}

isl::set Constraint::side() const {
  return isl::manage(isl_basic_set_from_constraint(isl_constraint_copy(own_.get())));
}

std::vector<Constraint> constraintsOf(const isl::basic_set& set) {
  const std::unique_ptr<isl_constraint_list, decltype(&isl_constraint_list_free)> list(
      isl_basic_set_get_constraint_list(set.get()), isl_constraint_list_free);
  std::vector<Constraint> all;
  for (int at = 0; at < isl_constraint_list_size(list.get()); ++at)
    all.emplace_back(isl_constraint_list_get_at(list.get(), at));
  return all;
}

std::vector<isl::set> setsOf(const isl::union_set& sets) {
  std::vector<isl::set> result;
  sets.foreach_set([&](isl::set set) { result.push_back(set); });
  return result;
}

std::vector<isl::map> mapsOf(const isl::union_map& maps) {
  std::vector<isl::map> result;
  maps.foreach_map([&](isl::map map) { result.push_back(map); });
  return result;
}

std::vector<isl::aff> piecesOf(const isl::pw_aff& function) {
  std::vector<isl::aff> result;
  function.foreach_piece([&](isl::set, isl::multi_aff piece) { result.push_back(piece.at(0)); });
  return result;
}

std::vector<std::string> parametersOf(const isl::space& space) {
  std::vector<std::string> names;
  for (int i = 0; i < isl_space_dim(space.get(), isl_dim_param); ++i)
    names.emplace_back(isl_space_get_dim_name(space.get(), isl_dim_param, i));
  return names;
}

std::string tupleName(const isl::set& set) {
  const char* name = isl_set_has_tuple_name(set.get()) == isl_bool_true
                         ? isl_set_get_tuple_name(set.get())
                         : nullptr;
  return name ? name : "";
}

isl::pw_aff dimension(const isl::space& space, int position) {
  return isl::manage(
      isl_pw_aff_var_on_domain(isl_local_space_from_space(space.copy()), isl_dim_set, position));
}

isl::pw_aff partOn(const isl::union_pw_aff& function, const isl::space& space) {
  return isl::manage(
      isl_union_pw_aff_extract_pw_aff(function.get(), space.add_unnamed_tuple(1).release()));
}

bool isDimension(const isl::pw_aff& function, int position, long factor) {
  const isl::pw_aff rest =
      function.sub(dimension(function.domain().space(), position).scale(factor));
  const std::vector<isl::aff> pieces = piecesOf(rest);
  return !pieces.empty() && std::ranges::all_of(pieces, [](const isl::aff& piece) {
    return isl_aff_plain_is_zero(piece.get()) == isl_bool_true;
  });
}

isl::union_pw_aff onInstances(const isl::pw_aff& function, const isl::union_set& instances) {
  return isl::manage(
      isl_union_pw_aff_pw_aff_on_domain(instances.universe().release(), function.copy()));
}

isl::union_pw_aff restricted(const isl::union_pw_aff& function, const isl::union_set& instances) {
  isl_union_pw_aff* result = isl_union_pw_aff_empty(function.space().release());
  for (const isl::set& set : setsOf(instances)) {
    isl::pw_aff part = partOn(function, set.space());
    if (!part.isa_aff()) {
      for (const isl::aff& piece : piecesOf(part)) {
        if (set.is_subset(part.eq_set(piece))) {
          part = piece;
          break;
        }
      }
    }
    result = isl_union_pw_aff_add_pw_aff(result, part.release());
  }
  return isl::manage(result);
}

isl::union_pw_aff times(const isl::union_pw_aff& function, long factor) {
  return isl::manage(isl_union_pw_aff_scale_val(function.copy(), toVal(factor).release()));
}

isl::union_pw_aff floorDivided(const isl::union_pw_aff& function, long divisor) {
  return isl::manage(isl_union_pw_aff_floor(
      isl_union_pw_aff_scale_down_val(function.copy(), toVal(divisor).release())));
}

isl::union_pw_aff modulo(const isl::union_pw_aff& function, long divisor) {
  return isl::manage(isl_union_pw_aff_mod_val(function.copy(), toVal(divisor).release()));
}

isl::union_map toMap(const isl::union_pw_aff& function) {
  return isl::manage(isl_union_map_from_union_pw_aff(function.copy()));
}

isl::map lessMap(const isl::pw_aff& left, const isl::pw_aff& right) {
  return isl::manage(isl_pw_aff_lt_map(left.copy(), right.copy()));
}

isl::map equalMap(const isl::pw_aff& left, const isl::pw_aff& right) {
  return isl::manage(isl_pw_aff_eq_map(left.copy(), right.copy()));
}

isl::map greaterMap(const isl::pw_aff& left, const isl::pw_aff& right) {
  return isl::manage(isl_pw_aff_gt_map(left.copy(), right.copy()));
}

isl::map lexLess(const isl::space& space) {
  return isl::manage(isl_map_lex_lt(space.copy()));
}

isl::map allPairs(const isl::set& from, const isl::set& to) {
  const isl::set aligned = isl::manage(isl_set_align_params(from.copy(), to.space().release()));
  return isl::manage(isl_map_from_domain_and_range(
      aligned.copy(), isl_set_align_params(to.copy(), aligned.space().release())));
}

isl::map joinRanges(const isl::map& left, const isl::map& right) {
  return isl::manage(isl_map_flat_range_product(left.copy(), right.copy()));
}

isl::map toNothing(const isl::set& from) {
  return isl::manage(isl_map_from_domain(from.copy()));
}

isl::map splitAt(const isl::set& set, int count) {
  isl_map* map = isl_map_from_range(isl_set_reset_tuple_id(set.flatten().release()));
  return isl::manage(isl_map_move_dims(map, isl_dim_in, 0, isl_dim_out, 0, count));
}

isl::set leading(const isl::set& set, int count) {
  return isl::manage(isl_set_project_out(set.copy(), isl_dim_set, count, set.tuple_dim() - count));
}

isl::set padded(const isl::set& set, int count) {
  return isl::manage(isl_set_add_dims(set.copy(), isl_dim_set, count - set.tuple_dim()));
}

isl::map outputDimension(const isl::map& map, int position) {
  isl_map* result = isl_map_project_out(map.copy(), isl_dim_out, position + 1,
                                        map.range_tuple_dim() - position - 1);
  return isl::manage(
      isl_map_reset_tuple_id(isl_map_project_out(result, isl_dim_out, 0, position), isl_dim_out));
}

isl::val leastOf(const isl::set& set, int position) {
  return extreme(set, position, false);
}

isl::val greatestOf(const isl::set& set, int position) {
  return extreme(set, position, true);
}

isl::set parameterValues(const isl::union_set& set) {
  return isl::manage(isl_union_set_params(set.copy()));
}

isl::set anyParameters() {
  return isl::space::unit(islContext()).universe_set();
}

bool isUniverse(const isl::set& set) {
  return set.space().universe_set().is_subset(set);
}

std::string toText(const isl::set& set) {
  return printed(set);
}
std::string toText(const isl::map& map) {
  return printed(map);
}
std::string toText(const isl::union_set& set) {
  return printed(set);
}
std::string toText(const isl::union_map& map) {
  return printed(map);
}
std::string toText(const isl::union_pw_aff& function) {
  return printed(function);
}
std::string toText(const isl::union_pw_multi_aff& function) {
  return printed(function);
}

std::string conditionText(const isl::set& values) {
  if (isUniverse(values))
    return "true";
  if (values.is_empty())
    return "false";
  const std::string text = toText(values.compute_divs().coalesce());
  const std::size_t begin = text.find(": ") + 2;
  return text.substr(begin, text.rfind(" }") - begin);
}

} // namespace espalier
