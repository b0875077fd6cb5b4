#pragma once

#include "core/measure/integers.h"
#include "core/measure/workload.h"

namespace espalier {

/// Chooses values for a region's parameters. All that it gives satisfy the assumptions, keep
/// the accesses within the arrays' declared bounds, and are derived as the function derives them.
class Sizer {
public:
  /// `assumed` is the program after the steps, which may have added assumptions. `given` are the
  /// user's values. Throws Error if those name no parameter, or break an assumption or a bound.
  Sizer(const std::shared_ptr<const Program>& original, const Program& assumed, const Sizes& given);

  const Workload& workload() const { return workload_; }

  /// Whether the amount of work is left to choose, by neither the user nor the file.
  bool adjustable() const { return adjustable_; }
  /// The sizes to time: those that are set, and about `scale` for the others.
  Sizes atScale(long scale) const;
  /// The scale with about this many instances, or the largest that keeps the data moderate.
  long scaleFor(double instances) const;

  /// Sizes at which generated code tends to go wrong, smallest first: 0, 1, unequal ones, and some
  /// that span several tiles of size `tile` and are no multiple of it.
  std::vector<Sizes> awkward(long tile) const;
  /// Small, unequal sizes at which as many statements run as can.
  Sizes small() const;
  /// The valid sizes closest to these.
  Sizes nearest(const Sizes& wanted) const;
  /// Valid sizes below these, with about this many instances. Those that leave the data as large
  /// as it is, such as a number of time steps, shrink first.
  Sizes reduced(const Sizes& sizes, double instances) const;

private:
  isl::set asPoints(const isl::set& values) const;
  Sizes named(const std::vector<long>& values) const;
  Sizes closest(const isl::set& points, const std::vector<long>& targets) const;
  void findValid(const std::vector<std::pair<isl::set, std::string>>& conditions,
                 const Sizes& given);
  bool hasOpenSize() const;
  void findEffects();
  void findStrides(const Program& program);

  std::vector<Parameter> parameters_;
  std::vector<Integer> integers_; ///< The parameters first.
  Workload workload_;
  std::set<std::size_t> strides_; ///< Those that multiply a subscript or a step, and so stay small.
  std::vector<bool> set_;         ///< By the user or the file.
  bool adjustable_ = false;
  // Sets of points, with a dimension for each integer:
  isl::set valid_;
  isl::set busy_;  ///< Valid, and as many statements run as can.
  isl::set timed_; ///< Valid, with the values that are set; busy if those allow it.
};

/// Whether the values that the file's own call passes, but for those that are `given`, let no loop
/// run a statement. Such a call tells nothing of the sizes that matter.
bool ownCallIsIdle(const Program& program, const Sizes& given);

} // namespace espalier
