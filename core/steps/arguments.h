#pragma once

#include "core/model/error.h"
#include "core/model/state.h"

#include <string>
#include <string_view>

namespace espalier {

/// Reads what follows a step's verb. Whatever is missing or wrong throws NotApplicable.
class Arguments {
public:
  /// `usage` is shown when an argument is missing or left over.
  Arguments(const State& state, std::string_view text, std::string usage);

  bool more() const { return !text_.empty(); }
  std::string peek() const;
  std::string word();
  /// All that is left, without any quotes around it.
  std::string rest();
  void requireEnd() const;

  LoopRef loop();
  Path node();
  const Statement& statement();
  const Array& array();
  long integer(std::string_view what, long least = -largest, long most = largest);
  /// "on" or "off"; on if left out.
  bool onOrOff();
  /// An affine function of the parameters, without spaces.
  isl::pw_aff expression();
  /// A condition on the parameters: the rest of the step.
  isl::set condition();
  /// The same two, which may also name `loops`. They are on { [the values of those loops] }.
  isl::pw_aff expression(const std::vector<LoopRef>& loops);
  isl::set condition(const std::vector<LoopRef>& loops);

  /// The rest of the step as isl text, which need not declare the parameters.
  template <typename Object>
  Object object(std::string_view what) {
    const std::string text = rest();
    try {
      Object result(state_.program->context.ctx(), withParameters(text));
      requireKnownParameters(result.space());
      return result;
    } catch (const isl::exception&) {
      throw NotApplicable(unreadable(text, what));
    }
  }

  /// Keeps products of a few numbers, and generated bounds, well inside 64 bits.
  static constexpr long largest = 1'000'000'000;

private:
  std::string withParameters(const std::string& text) const;
  void requireKnownParameters(const isl::space& space) const;
  void requireArithmetic(const std::string& text, std::string_view operators,
                         std::string_view what) const;
  std::pair<std::string, std::string> overLoops(const std::string& text,
                                                const std::vector<LoopRef>& loops,
                                                std::string_view operators,
                                                std::string_view what) const;
  static std::string unreadable(const std::string& text, std::string_view what);

  const State& state_;
  std::string_view text_;
  std::string usage_;
};

} // namespace espalier
