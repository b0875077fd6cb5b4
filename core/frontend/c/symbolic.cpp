#include "core/frontend/c/symbolic.h"

#include <isl/options.h>

#include <algorithm>
#include <deque>
#include <stdexcept>

namespace espalier::c {
namespace {

isl::ctx context() {
  static isl_ctx* const shared = [] {
    isl_ctx* fresh = isl_ctx_alloc();
    // A null result could pass for an empty set, and so for a wrong model.
    isl_options_set_on_error(fresh, ISL_ON_ERROR_ABORT);
    return fresh;
  }();
  return shared;
}

/// What sets an iterator or an unknown apart from the other symbols of its name.
struct Identity {
  bool unknown = false;
  std::string obscure;
};

isl::id freshSymbol(const std::string& name, const Identity& identity) {
  static std::deque<Identity> identities;
  return isl::id::alloc(context(), name, &identities.emplace_back(identity));
}

const Identity* identityOf(const isl::id& id) {
  return static_cast<const Identity*>(isl_id_get_user(id.get()));
}

bool isIterator(const isl::id& id) {
  return identityOf(id) != nullptr;
}

std::vector<isl::id> symbolsOf(const isl::space& space) {
  std::vector<isl::id> found;
  for (int at = 0; at < isl_space_dim(space.get(), isl_dim_param); ++at)
    found.push_back(isl::manage(isl_space_get_dim_id(space.get(), isl_dim_param, at)));
  return found;
}

isl::pw_aff constantFrom(isl_val* value) {
  return isl::manage(isl_pw_aff_val_on_domain(always().release(), value));
}

std::string take(char* text) {
  std::string copy = text;
  free(text);
  return copy;
}

} // namespace

isl::id parameterId(const std::string& name) {
  return isl::id::alloc(context(), name, nullptr);
}

isl::id freshIterator(const std::string& name) {
  return freshSymbol(name, {});
}

isl::id freshUnknown(const std::string& obscure) {
  return freshSymbol("unknown", {true, obscure});
}

bool isUnknownSymbol(const isl::id& id) {
  return isIterator(id) && identityOf(id)->unknown;
}

const std::string& whyObscure(const isl::id& unknown) {
  return identityOf(unknown)->obscure;
}

isl::set always() {
  return isl::set::universe(isl::space::params_alloc(context(), 0));
}

isl::set never() {
  return isl::set::empty(always().space());
}

isl::pw_aff constant(long value) {
  return constantFrom(isl_val_int_from_si(context().get(), value));
}

isl::pw_aff powerOfTwo(unsigned exponent) {
  return constantFrom(isl_val_pow2(isl_val_int_from_ui(context().get(), exponent)));
}

isl::pw_aff symbol(const isl::id& id) {
  return isl::pw_aff::param_on_domain(always(), id);
}

isl::pw_aff undefined() {
  return constant(0L).intersect_params(never());
}

isl::pw_aff choose(const isl::set& condition, const isl::pw_aff& then,
                   const isl::pw_aff& otherwise) {
  return then.intersect_params(condition)
      .union_add(otherwise.intersect_params(condition.complement()))
      .coalesce();
}

isl::pw_aff modulo(const isl::pw_aff& value, const isl::pw_aff& divisor) {
  return value.sub(value.div(divisor).floor().mul(divisor));
}

isl::pw_aff withLowBitFlipped(const isl::pw_aff& value) {
  return value.add(constant(1L)).sub(modulo(value, constant(2L)).mul(constant(2L)));
}

isl::set within(const isl::pw_aff& value, const isl::pw_aff& extent) {
  return value.ge_set(constant(0L)).intersect(value.lt_set(extent));
}

std::optional<long> constantOf(const isl::pw_aff& value) {
  if (!value.isa_aff() || !value.is_cst())
    return std::nullopt;
  const isl::val number = value.as_aff().constant_val();
  if (number.abs().gt(LONG_MAX))
    return std::nullopt;
  return number.num_si();
}

bool equal(const isl::pw_aff& left, const isl::pw_aff& right) {
  return left.ne_set(right).is_empty();
}

std::vector<isl::id> symbolsIn(const isl::pw_aff& value) {
  return symbolsOf(isl::manage(isl_pw_aff_drop_unused_params(value.copy())).space());
}

std::vector<isl::id> symbolsIn(const isl::set& set) {
  return symbolsOf(pruned(set).space());
}

bool isLinear(const isl::pw_aff& value) {
  return value.isa_aff() && !value.involves_locals();
}

isl::pw_aff coefficientOf(const isl::pw_aff& value, const isl::id& id) {
  const isl::aff linear = value.as_aff();
  const int at = isl_space_find_dim_by_id(linear.space().get(), isl_dim_param, id.get());
  return at < 0 ? constant(0L)
                : constantFrom(isl_aff_get_coefficient_val(linear.get(), isl_dim_param, at));
}

bool varies(const isl::pw_aff& value) {
  return std::ranges::any_of(symbolsIn(value), isIterator);
}

isl::set overParameters(const isl::set& set) {
  isl::set result = set;
  for (const isl::id& id : symbolsOf(set.space()))
    if (isIterator(id))
      result = result.project_out_param(id);
  return result.coalesce();
}

isl::map withoutIterators(isl::map map) {
  for (const isl::id& id : symbolsOf(map.space()))
    if (isIterator(id))
      map = map.project_out(isl::dim::param,
                            isl_map_find_dim_by_id(map.get(), isl_dim_param, id.get()), 1);
  return map;
}

isl::set along(const isl::set& set, const isl::id& iterator) {
  return set.unbind_params(tuple("", {iterator}));
}

isl::pw_aff firstOf(const isl::set& set, const isl::id& iterator, long step) {
  const isl::set values = along(set, iterator);
  return (step > 0 ? values.lexmin_pw_multi_aff() : values.lexmax_pw_multi_aff()).at(0).coalesce();
}

isl::pw_aff lastOf(const isl::set& set, const isl::id& iterator, long step) {
  return firstOf(set, iterator, -step);
}

std::optional<isl::pw_aff> greatestOf(const isl::pw_aff& value, const isl::set& points) {
  const isl::id result = freshIterator("value");
  isl::set values = along(points.intersect(symbol(result).eq_set(value)), result);
  for (const isl::id& id : symbolsOf(values.space()))
    if (isIterator(id))
      values = values.project_out_param(id);
  if (isl_set_dim_has_upper_bound(values.get(), isl_dim_set, 0) != isl_bool_true)
    return std::nullopt;
  return values.lexmax_pw_multi_aff().at(0).coalesce();
}

isl::pw_aff substitute(const isl::pw_aff& value, const isl::id& iterator, const isl::pw_aff& by) {
  return over(tuple("", {iterator}), value).pullback(isl::pw_multi_aff(by));
}

isl::multi_id tuple(const std::string& name, const std::vector<isl::id>& symbols) {
  isl::id_list list(context(), static_cast<int>(symbols.size()));
  for (const isl::id& id : symbols)
    list = list.add(id);
  const isl::space space = always().space();
  return isl::multi_id{name.empty() ? space.add_unnamed_tuple(symbols.size())
                                    : space.add_named_tuple(parameterId(name), symbols.size()),
                       list};
}

isl::pw_aff over(const isl::multi_id& domain, const isl::pw_aff& value) {
  return isl::multi_pw_aff(value).unbind_params_insert_domain(domain).at(0);
}

isl::set pruned(const isl::set& set) {
  return isl::manage(isl_set_drop_unused_params(set.coalesce().release()));
}

std::string constraintsOf(const isl::set& set) {
  const std::string text = toText(set);
  const size_t begin = text.find(": ") + 2;
  return text.substr(begin, text.rfind(" }") - begin);
}

std::string toText(const isl::union_set& set) {
  return take(isl_union_set_to_str(set.get()));
}

std::string toText(const isl::set& set) {
  return take(isl_set_to_str(pruned(set).get()));
}

std::string toText(const isl::map& map) {
  return take(
      isl_map_to_str(isl::manage(isl_map_drop_unused_params(map.coalesce().release())).get()));
}

std::string toText(const isl::pw_aff& value) {
  return take(isl_pw_aff_to_str(
      isl::manage(isl_pw_aff_drop_unused_params(value.coalesce().release())).get()));
}

} // namespace espalier::c
