#pragma once

#include "core/model/description.h"
#include "core/model/tree.h"

#include <isl/cpp.h>

#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace espalier {

struct Array : ArrayInfo {
  std::vector<std::optional<isl::pw_aff>> extents; ///< [params] -> { [(extent)] }, where known.
  /// Generated code declares it: the source did so inside a loop, or a step made it.
  bool temporary = false;

  int rank() const { return static_cast<int>(extents.size()); }
};

struct Access : AccessInfo {
  isl::map relation; ///< { Statement[] -> Array[] }, within the statement's domain.
  /// { Statement[] -> [lifetime] } for a variable that lives for one iteration of some loop.
  /// Accesses in different lifetimes never depend on each other.
  std::optional<isl::map> lifetime;
  /// A step changed it, so its element is generated from the relation.
  bool rewritten = false;

  bool writes() const { return kind != AccessKind::Read; }
};

struct Binding : Iterator {
  isl::pw_aff value; ///< { Statement[] -> [(value)] }
};

struct Statement : StatementInfo {
  isl::set domain;
  std::vector<Access> accesses;
  std::vector<Binding> bindings;
  /// The user allows its floating-point reduction to be reordered.
  bool reassociated = false;
  /// A step made it, and its iterators are not the source's.
  bool generated = false;

  /// The domain with each end that a bound from data leaves open closed a few iterations on, for
  /// pictures, counts and estimates. No verdict or generated loop may rest on it.
  isl::set typicalDomain() const;
  bool writes(const std::string& array) const;
};

struct Assumption {
  std::string text;
  std::optional<isl::set> condition; ///< Parameter values, if it is about those.
  bool tested = true;                ///< Exported code must test the condition.
};

struct FinalValue {
  std::string variable;
  isl::pw_aff value; ///< Defined for the parameter values at which the region assigns it.
};

/// What a region computes, whatever the input was. Steps that change storage or instances make a
/// new Program; all others share it.
struct Program {
  std::shared_ptr<const RegionDescription> region; ///< As it was read.
  /// The parameter values that verdicts cover: what is known, and every assumption's condition.
  isl::set context;
  /// The part of the context that holds with no test.
  isl::set known;
  std::vector<Assumption> assumptions;
  std::vector<Array> arrays;
  std::vector<Statement> statements;
  std::vector<FinalValue> finalValues;
  /// The pairs of arrays, by name, that the user promises not to overlap.
  std::set<std::pair<std::string, std::string>> distinct;
  /// An order that gives the right results. Dependences are computed from it.
  Tree reference;
  /// The source's own directives, such as an illegal `omp tile`, change its results, so the model
  /// holds only for builds without OpenMP.
  bool differsWithOpenMp = false;

  /// Whether there are accesses or dependences to check steps against.
  bool checkable() const { return region->hasAccesses || region->dependences; }
  const Array& array(const std::string& name) const;
  /// By name or label; null if there is none.
  const Array* findArray(const std::string& name) const;
  const Statement* findStatement(const std::string& name) const;
  /// The position of the statement whose instances live in `space`, or -1.
  int indexOf(const isl::space& space) const;
  /// The statements that have instances in the set, in program order.
  std::vector<const Statement*> statementsIn(const isl::union_set& instances) const;
  /// { Array[] }: the elements that the region touches, or those that it may write.
  isl::set footprint(const Array& array, bool writesOnly = false) const;
  bool writes(const Array& array) const;
  /// Whether a function with unknown effects may touch the array.
  bool escapes(const Array& array) const;
  /// The pairs of arrays that a call could overlap, of which at least one is written.
  std::vector<std::pair<const Array*, const Array*>> possibleOverlaps() const;
};

} // namespace espalier
