#include "core/frontend/c/shapes.h"

#include "core/frontend/c/value_code.h"

namespace espalier::c {
namespace {

std::set<isl_id*> identities(const std::vector<isl::id>& symbols) {
  std::set<isl_id*> found;
  for (const isl::id& id : symbols)
    found.insert(id.get());
  return found;
}

class ShapeFinder {
public:
  ShapeFinder(Offsets& offsets, Scope& scope, const RowAssumptions& assumed)
      : offsets_(offsets), scope_(scope), assumed_(assumed),
        delinearizer_(offsets, assumed_, Room::Pinned) {}

  const RowAssumptions& assumed() const { return assumed_; }

  std::optional<Shape> find(bool written) {
    Sums sums = offsets_.whole;
    Sum start = takeStart(sums, 1);
    std::optional<Shape> shape = rowsOf(sums);
    if (!shape || (!written && losesSubscripts(*shape))) {
      const Sum more = takeStart(sums, INT_MAX);
      std::optional<Shape> other = written ? std::nullopt : stridesOf(sums);
      if (other || !shape) {
        shape = other ? other : shapeOf(sums, false);
        start = start + more;
      }
    }
    if (!shape || (shape->dimensions.size() == 1 && start.degree() < 2))
      return std::nullopt;
    shape->start = start;
    return shape;
  }

private:
  bool isLoose(size_t position) const { return offsets_.hasUnknowns(offsets_.whole[position]); }

  static bool losesSubscripts(const Shape& shape) {
    return llvm::any_of(shape.dimensions, [](const Shape::Dimension& dimension) {
      return llvm::is_contained(dimension.subscripts, std::nullopt);
    });
  }

  /// Takes out of the sums what they all start with: fixed terms up to this degree. Of the first
  /// degree, only a parameter that is no size counts, since in `i * n + n - 1 - j` n is a column.
  Sum takeStart(Sums& sums, int degree) const {
    Sum start;
    for (const auto& [monomial, coefficient] : sums.front().terms()) {
      if (monomial.empty() || std::ssize(monomial) > degree ||
          offsets_.sizesIn(monomial) != monomial)
        continue;
      const bool single = monomial.size() == 1;
      const auto shares = [&](const Sum& sum) {
        const auto own = sum.terms().find(monomial);
        return own != sum.terms().end() && own->second == coefficient &&
               (degree > 1 || sum.coefficientOf(monomial[0]).isConstant());
      };
      if (llvm::all_of(sums, shares) && !(single && offsets_.bounds(monomial[0])))
        start = start + Sum::term(monomial, coefficient);
    }
    for (Sum& sum : sums)
      sum = sum - start;
    return start;
  }

  /// One dimension. What is not affine in it must come from a subscript with unknowns.
  std::optional<Shape> lineOf(const Sums& sums) const {
    Shape::Dimension line{1};
    for (const auto [position, sum] : llvm::enumerate(sums)) {
      if (!offsets_.valueOf(sum) && !isLoose(position))
        return std::nullopt;
      line.subscripts.push_back(offsets_.valueOf(sum) ? std::optional(sum) : std::nullopt);
    }
    return Shape{{line}};
  }

  std::optional<Shape> shapeOf(const Sums& sums, bool inGap) {
    if (llvm::all_of(sums, [&](const Sum& sum) { return offsets_.valueOf(sum).has_value(); }))
      return lineOf(sums);
    if (const std::optional<Sum> section = inGap ? sectionIn(sums) : std::nullopt)
      if (std::optional<Shape> shape = splitAt(sums, *section))
        return shape;
    if (std::optional<Shape> shape = rowsOf(sums))
      return shape;
    for (const Sum& stride : gapsIn(sums))
      if (std::optional<Shape> shape = splitAt(sums, stride))
        return shape;
    return lineOf(sums);
  }

  std::optional<Shape> rowsOf(const Sums& sums) {
    const RowAssumptions before = assumed_;
    std::vector<Index> indices;
    for (const Sum& sum : sums)
      indices.push_back({sum, static_cast<int>(indices.size())});
    std::optional<Shape> shape = asShape(delinearizer_.recover(indices, offsets_.hints));
    if (shape && !inventsDimension(*shape) && !sweepsRows(sums, *shape))
      return shape;
    assumed_ = before;
    return std::nullopt;
  }

  /// A subscript with unknowns may leave its row, and nothing is then known of the outer ones.
  std::optional<Shape> asShape(const Dimensions& found) {
    if (found.extents.empty())
      return std::nullopt;
    Shape shape{std::vector<Shape::Dimension>(found.extents.size() + 1, {1})};
    for (size_t at = found.extents.size(); at > 0; --at) {
      shape.dimensions[at].extent = found.extents[at - 1];
      shape.dimensions[at - 1].stride = shape.dimensions[at].stride * found.extents[at - 1];
    }
    for (const auto [position, subscripts] : llvm::enumerate(found.subscripts)) {
      bool known = true;
      bool sweeps = false;
      for (size_t at = subscripts.size(); at-- > 0;) {
        const Index index{subscripts[at], static_cast<int>(position)};
        const bool checked = at > 0 && (isLoose(position) || found.scattered[position]);
        const auto extent = at > 0 ? offsets_.valueOf(found.extents[at - 1]) : std::nullopt;
        if (extent && outgrows(index, *extent)) {
          // If no other subscript steps through those rows, another shape fits better.
          if (llvm::all_of(found.subscripts,
                           [&](const Sums& own) { return own[at - 1].isConstant(); }))
            return std::nullopt;
          sweeps = true;
        }
        known = known && !sweeps && offsets_.valueOf(index.value) &&
                (!checked || delinearizer_.fit(index, found.extents[at - 1]) >= Fit::Assumed);
        if (!known && !sweeps && !isLoose(position))
          return std::nullopt;
        shape.dimensions[at].subscripts.push_back(known ? std::optional(index.value)
                                                        : std::nullopt);
      }
    }
    return shape;
  }

  /// Whether a dimension between two others has no iterator in any subscript. In `i * m * p + k`
  /// nothing says that k stays below p.
  bool inventsDimension(const Shape& shape) const {
    return llvm::any_of(
        llvm::drop_end(llvm::drop_begin(shape.dimensions)), [&](const auto& middle) {
          return llvm::none_of(middle.subscripts, [&](const std::optional<Sum>& subscript) {
            return !subscript || varies(*offsets_.valueOf(*subscript));
          });
        });
  }

  /// Whether a subscript without strides has a bound of its own, as in a sweep over all the rows.
  bool sweepsRows(const Sums& sums, const Shape& shape) {
    const Shape::Dimension& columns = shape.dimensions.back();
    const isl::pw_aff extent = *offsets_.valueOf(*columns.extent);
    std::set<isl_id*> ofRows = identities(symbolsIn(extent));
    std::set<isl_id*> ofSweeps;
    for (const auto [position, column] : llvm::enumerate(columns.subscripts)) {
      if (!column)
        continue;
      const isl::set& where = offsets_.domain(static_cast<int>(position));
      const isl::set leaves =
          overParameters(where.subtract(within(*offsets_.valueOf(*column), extent)));
      (offsets_.valueOf(sums[position]) ? ofSweeps : ofRows)
          .merge(identities(symbolsIn(leaves.gist(overParameters(where)))));
    }
    return !std::ranges::includes(ofRows, ofSweeps);
  }

  /// The parts of a sum by the product of sizes that each is multiplied with.
  std::map<Sum::Monomial, Sum> byStride(const Sum& sum) const {
    std::map<Sum::Monomial, Sum> parts;
    for (const auto& [monomial, coefficient] : sum.terms()) {
      const Sum::Monomial sizes =
          monomial.size() == 1 ? Sum::Monomial() : offsets_.sizesIn(monomial);
      Sum::Monomial rest;
      std::ranges::set_difference(monomial, sizes, std::back_inserter(rest));
      parts[sizes] = parts[sizes] + Sum::term(rest, coefficient);
    }
    return parts;
  }

  /// An array that is only read orders nothing, so two sets of subscripts may name one element, as
  /// in the windows of `x * stride + k`. Each stride then gets a dimension without an extent. One
  /// sum must have all the strides, or the corners of the array would lie far from its elements.
  std::optional<Shape> stridesOf(const Sums& sums) const {
    std::vector<std::map<Sum::Monomial, Sum>> parts;
    std::set<Sum::Monomial> strides;
    for (const Sum& sum : sums) {
      parts.push_back(byStride(sum));
      parts.back().try_emplace({});
      for (const auto& [stride, part] : parts.back())
        strides.insert(stride);
    }
    if (llvm::none_of(parts, [&](const auto& own) { return own.size() == strides.size(); }))
      return std::nullopt;
    Shape shape;
    for (const Sum::Monomial& stride : strides) {
      Shape::Dimension dimension{Sum::term(stride)};
      for (std::map<Sum::Monomial, Sum>& own : parts) {
        if (!offsets_.valueOf(own[stride]))
          return std::nullopt;
        dimension.subscripts.emplace_back(own.at(stride));
      }
      shape.dimensions.push_back(dimension);
      for (const int size : stride)
        shape.room.push_back(offsets_.symbolValue(size));
    }
    std::ranges::sort(shape.dimensions, {}, [&](const Shape::Dimension& dimension) {
      return std::pair(-dimension.stride.degree(),
                       offsets_.depthOf(*dimension.subscripts[0], scope_));
    });
    return shape;
  }

  /// A size of which the subscripts add different multiples, to choose a section of a row.
  std::optional<Sum> sectionIn(const Sums& sums) const {
    for (const Sum& sum : sums)
      for (const int symbol : sum.symbols())
        if (offsets_.isParameter(symbol) && !offsets_.bounds(symbol) &&
            llvm::all_of(sums,
                         [&](const Sum& own) { return own.coefficientOf(symbol).isConstant(); }))
          return Sum::term({symbol});
    return std::nullopt;
  }

  /// The strides that may have a gap below them, the likeliest first: that of the outermost loop.
  std::vector<Sum> gapsIn(const Sums& sums) {
    struct Gap {
      Sum::Monomial stride;
      int depth = INT_MAX;
      int terms = 0;
    };
    std::map<int, Gap> bySymbol;
    std::set<Sum::Monomial> strides;
    for (const Sum& sum : sums) {
      for (const auto& [stride, part] : byStride(sum)) {
        strides.insert(stride);
        for (const int symbol : stride) {
          Gap& gap = bySymbol.try_emplace(symbol, Gap{stride}).first->second;
          Sum::Monomial common;
          std::ranges::set_intersection(gap.stride, stride, std::back_inserter(common));
          gap = {common, std::min(gap.depth, offsets_.depthOf(part, scope_)), gap.terms + 1};
        }
      }
    }
    std::vector<Gap> gaps;
    for (const auto& [symbol, gap] : bySymbol)
      if (!isInnermostRow(sums, gap.stride) ||
          llvm::all_of(strides, [&](const Sum::Monomial& other) {
            return other.empty() || std::ranges::includes(other, gap.stride);
          }))
        gaps.push_back(gap);
    std::ranges::sort(gaps, {}, [](const Gap& gap) { return std::pair(gap.depth, -gap.terms); });
    std::vector<Sum> found;
    for (const Gap& gap : gaps)
      if (!llvm::is_contained(found, Sum::term(gap.stride)))
        found.push_back(Sum::term(gap.stride));
    return found;
  }

  /// Whether the innermost loop runs along just such a row.
  bool isInnermostRow(const Sums& sums, const Sum::Monomial& stride) {
    return stride.size() == 1 && llvm::any_of(llvm::enumerate(sums), [&](const auto& one) {
             const Index column{byStride(one.value())[{}], static_cast<int>(one.index())};
             return !column.value.isConstant() &&
                    delinearizer_.fit(column, Sum::term(stride)) == Fit::Always;
           });
  }

  /// One more than the greatest subscript, if that is linear in the parameters.
  std::optional<Sum> extentFor(const Shape::Dimension& dimension) {
    isl::pw_aff most = undefined();
    for (const auto [position, subscript] : llvm::enumerate(dimension.subscripts)) {
      const std::optional<isl::pw_aff> value =
          subscript ? offsets_.affine(*subscript, 0) : std::nullopt;
      if (!value)
        continue;
      const std::optional<isl::pw_aff> own =
          greatestOf(*value, offsets_.domain(static_cast<int>(position)));
      if (!own)
        return std::nullopt;
      most = isl::manage(isl_pw_aff_union_max(most.release(), own->copy())).coalesce();
    }
    std::optional<Sum> extent;
    most.foreach_piece([&](const isl::set&, const isl::aff& piece) {
      if (const isl::pw_aff bound(piece);
          !extent && isLinear(bound) && bound.lt_set(most).is_empty())
        extent = offsets_.sumOf(bound) + 1;
      return isl::stat::ok();
    });
    if (extent || most.domain().is_empty())
      return extent;
    // The least or the greatest of two sizes is a symbol of its own.
    const isl::pw_aff whole =
        most.add(constant(1)).union_add(constant(0).subtract_domain(most.domain()));
    return offsets_.symbolFor(whole.coalesce());
  }

  /// Rows of `stride`, a product of sizes, in which the rest has a shape of its own.
  std::optional<Shape> splitAt(const Sums& sums, const Sum& stride) {
    constexpr int mostAttempts = 24;
    if (++attempts_ > mostAttempts)
      return std::nullopt;
    Sums rows;
    Sums columns;
    for (const Sum& sum : sums) {
      Sum row = sum;
      for (const int symbol : stride.terms().begin()->first)
        row = row.coefficientOf(symbol);
      rows.push_back(row);
      columns.push_back(sum - row * stride);
    }
    const RowAssumptions before = assumed_;
    const std::optional<Shape> inner = shapeOf(columns, true);
    const std::optional<Shape> outer = inner ? shapeOf(rows, false) : std::nullopt;
    std::optional<Shape> shape = outer ? stacked(*outer, stride, *inner) : std::nullopt;
    if (!shape)
      assumed_ = before;
    return shape;
  }

  /// Whether the index runs up to a multiple of the extent, as `i` below `h * w` does for rows of
  /// `w`. To isl that product is just another size, which could be small.
  bool outgrows(const Index& index, const isl::pw_aff& extent) {
    const std::optional<isl::set> leaving = delinearizer_.leaves(index, offsets_.sumOf(extent));
    const std::set<isl_id*> ofExtent = identities(symbolsIn(extent));
    const std::function<bool(const isl::id&)> isMultiple = [&](const isl::id& id) {
      const auto own = std::ranges::find(scope_.parameters, id.name(), &Parameter::name);
      return own != scope_.parameters.end() &&
             llvm::any_of(own->operands, [&](const isl::pw_aff& factor) {
               return llvm::any_of(symbolsIn(factor), [&](const isl::id& part) {
                 return ofExtent.contains(part.get()) || isMultiple(part);
               });
             });
    };
    const isl::set running = overParameters(offsets_.domain(index.statement));
    return leaving && llvm::any_of(symbolsIn(leaving->gist(running)), [&](const isl::id& id) {
             return !ofExtent.contains(id.get()) && isMultiple(id);
           });
  }

  std::optional<Shape> stacked(Shape outer, const Sum& stride, Shape inner) {
    Shape::Dimension& top = inner.dimensions.front();
    const bool filled = inner.dimensions.size() == 1;
    top.extent = filled ? stride : extentFor(top);
    const std::optional<isl::pw_aff> extent = top.extent ? sizeOf(*top.extent) : std::nullopt;
    if (!extent)
      return std::nullopt;
    if (!filled) {
      // In `y * w + x * s` with x below w, the rows would be apart only if s is 1.
      const Sum size = *top.extent * top.stride;
      const Sum::Monomial& row = stride.terms().begin()->first;
      if (llvm::any_of(size.terms(), [&](const auto& term) {
            return term.second > 0 && term.first != row && std::ranges::includes(term.first, row);
          }))
        return std::nullopt;
      const std::optional<isl::pw_aff> room = sizeOf(stride - size);
      if (!room)
        return std::nullopt;
      inner.room.push_back(*room);
    }
    for (Shape::Dimension& dimension : outer.dimensions)
      dimension.stride = dimension.stride * stride;
    std::vector<RowAssumption> needs;
    std::vector<size_t> lost;
    for (const auto [position, subscript] : llvm::enumerate(top.subscripts)) {
      const Index index{subscript.value_or(0), static_cast<int>(position)};
      const bool sweeps = subscript && outgrows(index, *extent);
      if (subscript && !sweeps && delinearizer_.fit(index, offsets_.sumOf(*extent)) >= Fit::Assumed)
        delinearizer_.require(index, offsets_.sumOf(*extent), needs);
      else if (sweeps || isLoose(position))
        lost.push_back(position);
      else
        return std::nullopt;
    }
    if (assumed_.roomWith(needs) == Room::None)
      return std::nullopt;
    assumed_.add(needs);
    llvm::append_range(outer.dimensions, inner.dimensions);
    llvm::append_range(outer.room, inner.room);
    for (Shape::Dimension& dimension : outer.dimensions)
      for (const size_t position : lost)
        dimension.subscripts[position].reset();
    return outer;
  }

  std::optional<isl::pw_aff> sizeOf(const Sum& size) const {
    return valueWithProducts(offsets_.polynomialOf(size), scope_);
  }

  Offsets& offsets_;
  Scope& scope_;
  RowAssumptions assumed_;
  Delinearizer delinearizer_;
  int attempts_ = 0;
};

} // namespace

std::optional<Shape> findShape(Offsets& offsets, bool written, Scope& scope,
                               RowAssumptions& assumed) {
  ShapeFinder finder(offsets, scope, assumed);
  std::optional<Shape> shape = finder.find(written);
  assumed = finder.assumed();
  return shape;
}

} // namespace espalier::c
