#pragma once

// The arithmetic that steps take as arguments, in isl's notation. It need not declare the
// parameters. Whatever cannot be read throws MalformedStep.

#include "core/model/state.h"

#include <functional>
#include <string_view>

namespace espalier {

/// The text with each name replaced by what `replace` gives for it and for the text after it.
std::string withNamesReplaced(
    std::string_view text,
    const std::function<std::string(const std::string& name, std::string_view after)>& replace);

/// An affine function of the parameters.
isl::pw_aff readExpression(const State& state, const std::string& text);
isl::set readCondition(const State& state, const std::string& text);
/// The same two, which may also name `loops`. They are on { [the values of those loops] }.
isl::pw_aff readExpression(const State& state, const std::string& text,
                           const std::vector<LoopRef>& loops);
isl::set readCondition(const State& state, const std::string& text,
                       const std::vector<LoopRef>& loops);

/// A set, union_set, union_map or multi_union_pw_aff. `what` says what it should have been.
template <typename Object>
Object readObject(const State& state, const std::string& text, std::string_view what);

} // namespace espalier
