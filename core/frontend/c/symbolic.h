#pragma once

// While a region is read, its iterators are isl parameters like its sizes, so that values and
// conditions combine with no regard to spaces. They become dimensions when a statement is written.

#include <isl/isl-noexceptions.h>

#include <optional>
#include <string>
#include <vector>

namespace espalier::c {

isl::id parameterId(const std::string& name);
/// A symbol that is no parameter of the region, and differs from all others of its name.
isl::id freshIterator(const std::string& name);

/// A symbol for an integer of which nothing is known. If that is not because it depends on data,
/// `obscure` says why. It counts as an iterator.
isl::id freshUnknown(const std::string& obscure);
bool isUnknownSymbol(const isl::id& id);
const std::string& whyObscure(const isl::id& unknown);

isl::set always();
isl::set never();
isl::pw_aff constant(long value);
isl::pw_aff powerOfTwo(unsigned exponent);
isl::pw_aff symbol(const isl::id& id);
/// The function that is defined nowhere.
isl::pw_aff undefined();
/// `then` where the condition holds, and `otherwise` elsewhere.
isl::pw_aff choose(const isl::set& condition, const isl::pw_aff& then,
                   const isl::pw_aff& otherwise);
/// The remainder of floor division by a positive constant.
isl::pw_aff modulo(const isl::pw_aff& value, const isl::pw_aff& divisor);
/// `value ^ 1`
isl::pw_aff withLowBitFlipped(const isl::pw_aff& value);
/// Where 0 <= value < extent.
isl::set within(const isl::pw_aff& value, const isl::pw_aff& extent);

std::optional<long> constantOf(const isl::pw_aff& value);
bool equal(const isl::pw_aff& left, const isl::pw_aff& right);
/// The symbols on which it depends.
std::vector<isl::id> symbolsIn(const isl::pw_aff& value);
std::vector<isl::id> symbolsIn(const isl::set& set);
/// Whether it has one piece and no division.
bool isLinear(const isl::pw_aff& value);
/// The constant by which a linear value multiplies the symbol.
isl::pw_aff coefficientOf(const isl::pw_aff& value, const isl::id& id);
/// Whether it depends on an iterator.
bool varies(const isl::pw_aff& value);
/// The values of the parameters for which some values of the iterators are in the set.
isl::set overParameters(const isl::set& set);

isl::map withoutIterators(isl::map map);

/// The iterator's values in the set, as a set of one dimension.
isl::set along(const isl::set& set, const isl::id& iterator);
/// The first or last of the iterator's values in the set, in a loop with this step.
isl::pw_aff firstOf(const isl::set& set, const isl::id& iterator, long step);
isl::pw_aff lastOf(const isl::set& set, const isl::id& iterator, long step);
/// The greatest value at these points, as a function of the parameters; empty if there is none.
std::optional<isl::pw_aff> greatestOf(const isl::pw_aff& value, const isl::set& points);
isl::pw_aff substitute(const isl::pw_aff& value, const isl::id& iterator, const isl::pw_aff& by);

/// A tuple with the symbols for dimensions; without a name if that is empty.
isl::multi_id tuple(const std::string& name, const std::vector<isl::id>& symbols);
/// { domain[...] -> [(value)] }
isl::pw_aff over(const isl::multi_id& domain, const isl::pw_aff& value);

/// With only the parameters that matter.
isl::set pruned(const isl::set& set);
/// "n >= 1" for a set of parameter values.
std::string constraintsOf(const isl::set& set);

std::string toText(const isl::union_set& set);
// As isl text, with only the parameters that matter.
std::string toText(const isl::set& set);
std::string toText(const isl::map& map);
std::string toText(const isl::pw_aff& value);

} // namespace espalier::c
