#include "core/lower/memory_use.h"

#include "core/lower/containers.h"
#include "core/lower/elements.h"
#include "core/lower/helpers.h"
#include "core/lower/inspector.h"
#include "core/lower/isl_ast.h"
#include "core/lower/reach.h"
#include "core/lower/sweep_ends.h"
#include "core/model/isl_tools.h"
#include "core/steps/wraps.h"

#include <fmt/format.h>
#include <isl/map.h>

namespace espalier {
namespace {

using code::Block;
using Kind = Expr::Kind;

/// A path, cut at the outermost subscript after its last pointer. From there on all its elements
/// lie in one piece of memory: in `g->rows[$0][$1].x`, those of `g->rows[$0]`, by position `$1`.
struct Window {
  Expr base;
  Expr position;
};

Window windowOf(const Expr& element) {
  std::optional<Window> window;
  for (const Expr* node = &element; !node->operands.empty(); node = &(*node)[0]) {
    if (node->kind == Kind::Index && (subscriptsIn((*node)[1]) > 0 || node == &element))
      window = {(*node)[0], (*node)[1]};
    if ((*node)[0].type.isPointer())
      break;
  }
  return window.value_or(Window{build::unary(Operator::AddressOf, element), build::integer(0)});
}

/// The pointers that are followed to compute the base.
std::vector<Expr> followedBy(const Window& window) {
  return pointersOn(window.base.is(Operator::AddressOf) ? window.base[0] : window.base);
}

/// { [first `count` subscripts] }
isl::set leadingSubscripts(const isl::set& elements, int count) {
  return leading(isl::manage(isl_set_reset_tuple_id(elements.copy())), count);
}

class Finder {
public:
  Finder(Lowering& lowering, const Array& array)
      : lowering_(lowering), original_(*lowering.original()), array_(array),
        window_(windowOf(array.element)), followed_(followedBy(window_)),
        rows_(subscriptsIn(window_.base)), end_(std::max(rows_, subscriptsIn(window_.position))),
        written_(original_.writes(array)), safe_(safeRows()) {}

  MemoryUse find() {
    std::optional<isl::set> plain;
    std::vector<Inspector> inspectors;
    bool mayBeNull = false;
    for (const Statement& statement : original_.statements) {
      for (const Access& access : statement.accesses) {
        std::optional<isl::set> elements = elementsOf(access);
        if (!elements)
          continue;
        const std::optional<isl::set> wrapped = elementsWithinWraps(original_, statement, access);
        elements = wrapped ? elements->intersect(*wrapped) : elements;
        const bool bounded = isBounded(*elements) && (rows_ == 0 || access.exact);
        const bool safe = leadingSubscripts(*elements, rows_).is_subset(safe_);
        if (!bounded || !safe || (!wrapped && overshoots(access, *elements))) {
          if (std::optional<Inspector> inspector = inspectorFor(original_, statement, access)) {
            if (std::ranges::count(inspectors, *inspector) == 0)
              inspectors.push_back(std::move(*inspector));
            continue;
          }
          // A pointer that C lets a caller pass is null or leads to an object.
          if (!bounded || (!safe && (rows_ > 0 || followed_.size() > 1)))
            return {.whyUnknown = whyUnknown(bounded)};
          mayBeNull = mayBeNull || !safe;
        }
        plain = plain ? plain->unite(*elements).coalesce() : *elements;
      }
    }
    std::optional<ElementRange> range;
    if (plain && rows_ == 0)
      range = boxOf(*plain, mayBeNull);
    if (inspectors.empty() && (range || !plain))
      return {.range = range};
    return {.scan = [*this, plain, range, inspectors](const Expr& pieces, int owner,
                                                      std::vector<Inspector>& done) {
      Block block;
      if (range)
        block = notePiece(pieces, build::integer(owner), *range, written_);
      else if (plain)
        block = noteRows(pieces, *plain);
      for (const Inspector& inspector : inspectors)
        if (std::ranges::count(done, inspector) == 0)
          code::append(block,
                       withEndsOfSweeps(noteElements(pieces, owner, done.emplace_back(inspector))));
      return block;
    }};
  }

private:
  std::string whyUnknown(bool bounded) const {
    return bounded ? fmt::format("{} is used only under a condition on data that the loops change, "
                                 "so its pointers cannot be followed beforehand",
                                 array_.label)
                   : fmt::format("the size of {} is not known, and its subscripts cannot be "
                                 "computed beforehand",
                                 array_.label);
  }

  /// None if the access is to another array, or never happens.
  std::optional<isl::set> elementsOf(const Access& access) const {
    if (access.array != array_.name)
      return std::nullopt;
    const isl::set elements = possibleElements(original_, array_, access.relation.range())
                                  .intersect_params(lowering_.program.context);
    return elements.is_empty() ? std::nullopt : std::optional(elements);
  }

  /// Whether only the type of an index bounds the elements. They may then reach far past the array,
  /// and into its neighbours.
  bool overshoots(const Access& access, const isl::set& elements) const {
    return !access.exact && isOpenEnded(original_, array_) &&
           !outputDimension(access.relation, 0).is_single_valued() &&
           !(array_.extents[0] &&
             elements.is_subset(declaredElements(array_, elements.space(), 0, 0)));
  }

  bool isBounded(const isl::set& elements) const {
    for (int dimension = 0; dimension < end_; ++dimension)
      if (!boundedIn(elements, dimension))
        return false;
    return true;
  }

  /// The values of the parameters and row subscripts at which the original is sure to follow the
  /// pointers that lead to the base.
  isl::set safeRows() const {
    const isl::set all = padded(isl::manage(isl_set_from_params(anyParameters().release())), rows_);
    const auto followsToo = [&](const Expr& path) {
      const std::vector<Expr> own = pointersOn(path);
      return own.size() >= followed_.size() &&
             std::equal(followed_.begin(), followed_.end(), own.begin());
    };
    if (followed_.empty() ||
        (rows_ == 0 && std::ranges::any_of(original_.region->parameters, [&](const Parameter& one) {
           return !one.optional && followsToo(one.code);
         })))
      return all;
    isl::set safe = isl::set::empty(all.space());
    for (const Statement& statement : original_.statements) {
      for (const Access& access : statement.accesses) {
        const Expr& path = original_.array(access.array).element;
        if (!access.conditional && followsToo(path) && subscriptsIn(path) >= rows_ &&
            (rows_ == 0 || access.exact))
          safe = safe.unite(leadingSubscripts(access.relation.range(), rows_));
      }
    }
    return safe.coalesce();
  }

  /// Addresses are computed without a sign, so that those of unused elements may wrap.
  static Expr at(const Expr& path, const std::vector<Expr>& subscripts) {
    return elementAt(path, subscripts, Type::integer(64, false));
  }

  ElementRange boxOf(const isl::set& elements, bool mayBeNull) const {
    const isl::set used = elements.params().coalesce();
    std::vector<Expr> first;
    std::vector<Expr> last;
    const auto bound = [&](isl_pw_aff* value) {
      return toExpr(lowering_.parameters.value(isl::manage(value).coalesce().gist_params(used)));
    };
    for (int dimension = 0; dimension < end_; ++dimension) {
      first.push_back(bound(isl_set_dim_min(elements.copy(), dimension)));
      last.push_back(bound(isl_set_dim_max(elements.copy(), dimension)));
    }
    ElementRange range{window_.base, at(window_.position, first), at(window_.position, last)};
    if (!lowering_.program.context.is_subset(safe_.params()))
      range.needed = lowering_.parameters.conditions(used);
    if (mayBeNull)
      range.needed.push_back(followed_.front());
    return range;
  }

  /// Loops over just the rows in use. Each has two more coordinates for each subscript in the
  /// window: its least and its greatest value in that row.
  Block noteRows(const Expr& pieces, const isl::set& elements) const {
    const isl::map columns = splitAt(leadingSubscripts(elements, end_), rows_);
    isl::map bounds = toNothing(columns.domain());
    for (const auto extreme : {isl_map_dim_min, isl_map_dim_max})
      for (int dimension = 0; dimension < end_ - rows_; ++dimension)
        bounds = joinRanges(bounds, isl::manage(extreme(columns.copy(), dimension)).as_map());
    const isl::set points = bounds.wrap().flatten().coalesce();
    std::vector<std::string> names;
    for (unsigned dimension = 0; dimension < points.tuple_dim(); ++dimension)
      names.push_back(fmt::format("espalier_row{}", dimension));
    return loopsOver(points, names, lowering_.parameters, [&](const std::vector<Affine>& point) {
      std::vector<Expr> first;
      std::ranges::transform(point, std::back_inserter(first), toExpr);
      std::vector<Expr> last = first;
      last.erase(last.begin() + rows_, last.begin() + end_);
      const Expr row = at(pointersOn(array_.element).back(), first);
      return notePiece(
          pieces, build::unary(Operator::AddressOf, row),
          {at(window_.base, first), at(window_.position, first), at(window_.position, last)},
          written_);
    });
  }

  Block noteElements(const Expr& pieces, int owner, const Inspector& inspector) const {
    return inspectionLoops(inspector, rows_ > 0, lowering_.parameters,
                           [&](const Expr& element, const std::optional<Expr>& row) {
                             return notePiece(pieces,
                                              row ? build::unary(Operator::AddressOf, *row)
                                                  : build::integer(owner),
                                              rangeOf(element), written_);
                           });
  }

  Lowering& lowering_;
  const Program& original_;
  const Array& array_;
  Window window_;
  std::vector<Expr> followed_;
  int rows_; ///< The number of subscripts in the base.
  int end_;  ///< The same with those of the position.
  bool written_;
  isl::set safe_;
};

} // namespace

MemoryUse memoryUseOf(Lowering& lowering, const Array& array) {
  MemoryUse use = Finder(lowering, array).find();
  // Only in the user's file does a container hold its true size.
  if (!use.whyUnknown.empty() && lowering.options.inSource)
    if (const auto range = wholeContainer(array, lowering.program.region->source))
      return {.range = range};
  return use;
}

bool hasRowPointers(const Array& array) {
  return subscriptsIn(windowOf(array.element).base) > 0;
}

Block notePiece(const Expr& pieces, const Expr& owner, const ElementRange& range, bool written) {
  return code::when(range.needed,
                    {{code::Evaluate{build::call(helper::note,
                                                 {pieces, owner, range.base, range.first,
                                                  range.last, build::integer(written ? 1 : 0)},
                                                 {})}}});
}

ElementRange rangeOf(const Expr& object) {
  return {build::unary(Operator::AddressOf, object), build::integer(0), build::integer(0)};
}

} // namespace espalier
