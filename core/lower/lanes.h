#pragma once

// A block of iterations that run in lockstep, and what its variables are in each of them.

#include "core/lower/code.h"
#include "core/target/target.h"

namespace espalier {

/// Whether the test holds for some node that forEachNode sees.
bool anyNode(const Expr& root, const std::function<bool(const Expr&)>& test);

/// Whether GCC's vectors can hold the type, the same in every build.
bool fitsLanes(const Type& type);
/// Whether it is a call for which vectors have an instruction.
bool isSquareRoot(const Expr& node);
/// The calls of C's library that only choose between two values, as a mask can.
enum class Pick { None, Magnitude, Least, Greatest };
Pick pickOf(const Expr& node);

/// The block has `copies` of each statement. Each copy covers `width` iterations in the lanes of
/// vectors; a width of 1 means plain scalars. Iterations count up from the loop's least value.
class Lanes {
public:
  /// `first` is what the block's least iteration adds to the loop's variable.
  Lanes(const Expr& variable, long first, long copies, long width, Expr lane);

  long copies() const { return copies_; }
  long width() const { return width_; }
  /// The counter of a loop over the lanes.
  const Expr& lane() const { return lane_; }

  /// The variable grows by `stride` with each iteration; 0 makes it the same in all.
  void follow(const std::string& name, long stride);
  /// Each copy has a variable of its own in the place of this one.
  void own(const std::string& name, std::vector<Expr> variables);
  bool knows(const std::string& name) const;
  /// Whether the expression is such a variable, or an element of one.
  bool isOwn(const Expr& expr) const;

  bool varies(const Expr& expr) const;
  /// What an integer or a pointer grows by with each iteration, if that is a number. Unsigned
  /// arithmetic of 32 bits counts only if it is known not to wrap.
  std::optional<long> strideOf(const Expr& expr, bool neverWraps) const;
  /// Whether consecutive iterations name consecutive elements.
  bool walksInSequence(const Expr& element, bool neverWraps) const;
  /// Whether the processor can load or store the element in just some lanes, with one instruction.
  bool suitsMasks(const Expr& element, const Target& target) const;
  /// Whether the condition holds in all iterations between two in which it does.
  bool holdsBetweenEnds(const Expr& condition) const;

  /// What the block's least and greatest iterations add to the loop's variable.
  long least() const { return first_; }
  long greatest() const { return first_ + copies_ * width_ - 1; }
  /// The expression in the iteration that adds this much. It must have no own variable.
  Expr inIteration(const Expr& expr, long offset) const;
  /// The expression in a copy's first iteration. An own variable is then a whole vector.
  Expr inCopy(const Expr& expr, long copy) const { return at(expr, copy, false); }
  /// The expression in the iteration of a copy that lane() counts.
  Expr inLane(const Expr& expr, long copy) const { return at(expr, copy, width_ > 1); }

private:
  bool isConvex(const Expr& condition, bool negated) const;
  /// How many elements further on each iteration's element lies, if that is a number.
  std::optional<long> strideOfElement(const Expr& element, bool neverWraps) const;
  Expr at(const Expr& expr, long copy, bool inLane) const;
  Expr ownElement(const Expr& path, long copy, bool inLane) const;

  long first_;
  long copies_;
  long width_;
  Expr lane_;
  std::map<std::string, long> strides_;
  std::map<std::string, std::vector<Expr>> own_;
};

} // namespace espalier
