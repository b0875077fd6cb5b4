#include "core/emit/guard.h"

#include "core/emit/c_text.h"
#include "core/emit/emit.h"
#include "core/emit/reach.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <isl/set.h>

#include <map>
#include <set>

namespace espalier {
namespace {

const char* const apartMacro =
    R"(/* Whether the elements from a0 to a1 share no memory with those from b0 to b1. */
#define ESPALIER_APART(a0, a1, b0, b1) \
  ((uintptr_t)(&(a1) + 1) <= (uintptr_t)&(b0) || (uintptr_t)(&(b1) + 1) <= (uintptr_t)&(a0)))";

const char* const rangeFunctions =
    R"(/* Pieces of memory that a loop nest uses. */
struct espalier_range { uintptr_t begin, end; int written; };
struct espalier_ranges { struct espalier_range *items; size_t count, room; int failed; };

static void espalier_add(struct espalier_ranges *all, uintptr_t begin, uintptr_t end, int written) {
  if (all->count == all->room) {
    void *grown = realloc(all->items, (2 * all->room + 64) * sizeof *all->items);
    if (!grown) {
      all->failed = 1;
      return;
    }
    all->items = grown;
    all->room = 2 * all->room + 64;
  }
  all->items[all->count++] = (struct espalier_range){begin, end, written};
}

static int espalier_by_begin(const void *left, const void *right) {
  const struct espalier_range *a = left, *b = right;
  return (a->begin > b->begin) - (a->begin < b->begin);
}

/* Whether no written piece overlaps another piece. Frees the pieces. */
static int espalier_disjoint(struct espalier_ranges *all) {
  uintptr_t used_to = 0, written_to = 0;
  int disjoint = !all->failed;
  if (all->count > 0)
    qsort(all->items, all->count, sizeof *all->items, espalier_by_begin);
  for (size_t at = 0; at < all->count && disjoint; at++) {
    const struct espalier_range range = all->items[at];
    disjoint = range.begin >= (range.written ? used_to : written_to);
    if (range.end > used_to)
      used_to = range.end;
    if (range.written && range.end > written_to)
      written_to = range.end;
  }
  free(all->items);
  return disjoint;
})";

/// The corners of the box around an array's elements, as C.
struct Corners {
  isl::set used; ///< The parameter values at which any element is touched.
  std::vector<std::string> first;
  std::vector<std::string> last;
};

/// The number of leading subscripts that select a row pointer.
int rowSubscripts(const Array& array) {
  return array.layout == Layout::Rows ? array.rank() - 1 : 0;
}

class GuardWriter {
public:
  GuardWriter(const Program& program, const Program& original)
      : program_(program), original_(original) {}

  RunTimeGuard write() {
    testParameters();
    for (const Array& array : original_.arrays)
      if (rowSubscripts(array) > 0 && written(array))
        testRanges({&array});
    for (const auto& [a, b] : original_.possibleOverlaps()) {
      if (a == b)
        continue;
      if (rowSubscripts(*a) > 0 || rowSubscripts(*b) > 0)
        testRanges({a, b});
      else
        testPair(*a, *b);
    }
    testStoredParameters();
    return guard_;
  }

private:
  bool written(const Array& array) const { return !original_.footprint(array, true).is_empty(); }

  std::string condition(const isl::set& values, const isl::set& known) {
    ParameterPrinter printer(program_, known);
    std::string text = printer.condition(values);
    addMissing(guard_.preamble, printer.preamble());
    return text;
  }

  void require(const std::string& text) {
    const bool loose = text.find("||") != std::string::npos || text.find('?') != std::string::npos;
    if (text != "1")
      addMissing(guard_.conditions, std::vector{loose ? "(" + text + ")" : text});
  }

  void testParameters() {
    isl::set known = program_.known;
    for (const Assumption& assumption : program_.assumptions) {
      if (!assumption.condition || !assumption.tested || known.is_subset(*assumption.condition))
        continue;
      require(condition(*assumption.condition, known));
      known = known.intersect(*assumption.condition);
    }
  }

  /// Null if the array is never touched, or if its elements have no bounds.
  const Corners* cornersOf(const Array& array) {
    auto [entry, fresh] = corners_.try_emplace(array.name);
    if (fresh)
      entry->second = findCorners(array);
    return entry->second ? &*entry->second : nullptr;
  }

  std::optional<Corners> findCorners(const Array& array) {
    const isl::set elements = reach(original_, array).intersect_params(program_.context);
    if (elements.is_empty())
      return {};
    Corners corners{elements.params().coalesce(), {}, {}};
    ParameterPrinter printer(program_, corners.used);
    const auto print = [&](isl_pw_aff* bound) {
      return printer.value(isl::manage(bound).coalesce());
    };
    for (int dimension = 0; dimension < array.rank(); ++dimension) {
      if (!boundedIn(elements, dimension)) {
        guard_.untestable.push_back(fmt::format(
            "the size of {0} is unknown, so no test can tell whether it overlaps another array; "
            "declare {0} with its size, or as restrict",
            array.label));
        return {};
      }
      corners.first.push_back(print(isl_set_dim_min(elements.copy(), dimension)));
      corners.last.push_back(print(isl_set_dim_max(elements.copy(), dimension)));
    }
    addMissing(guard_.preamble, printer.preamble());
    return corners;
  }

  /// Unused arrays may get any answer, but a pointer that leads to one must not be followed.
  void requireApart(const std::string& a, const std::string& b, const isl::set& used) {
    if (used.is_empty())
      return;
    addMissing(guard_.preamble, std::vector<std::string>{"#include <stdint.h>", apartMacro});
    const std::string test = fmt::format("ESPALIER_APART({}, {})", a, b);
    const bool follows = test.find("->") != std::string::npos;
    const std::string when = follows ? condition(used, program_.context) : "1";
    require(when == "1" ? test : fmt::format("!({}) || {}", when, test));
  }

  static std::string span(const Array& array, const Corners& corners) {
    return array.elementCode(corners.first) + ", " + array.elementCode(corners.last);
  }

  void testPair(const Array& a, const Array& b) {
    const Corners* ofA = cornersOf(a);
    const Corners* ofB = cornersOf(b);
    if (ofA && ofB)
      requireApart(span(a, *ofA), span(b, *ofB), ofA->used.intersect(ofB->used));
  }

  /// A size that lives in memory changes if integers are written over it.
  void testStoredParameters() {
    for (const Parameter& parameter : original_.region->parameters) {
      const auto& variables = original_.region->variables;
      const auto plain = std::ranges::find(variables, parameter.code, &Variable::name);
      const bool stored = plain != variables.end()
                              ? plain->global && !plain->declarator.starts_with("const ")
                              : parameter.code.find("->") != std::string::npos;
      for (const Array& array : original_.arrays) {
        const bool mayAlias = array.type.ends_with(parameter.type) || array.type.ends_with("char");
        if (!stored || !mayAlias || !array.pointer || rowSubscripts(array) > 0 || !written(array))
          continue;
        if (const Corners* corners = cornersOf(array))
          requireApart(span(array, *corners), parameter.code + ", " + parameter.code,
                       corners->used);
      }
    }
  }

  /// Rows may lie anywhere, so they are sorted and then compared with their neighbours.
  void testRanges(const std::vector<const Array*>& arrays) {
    const std::string list = fmt::format("espalier_rows{}", ++lists_);
    addMissing(guard_.preamble, std::vector<std::string>{"#include <stdint.h>",
                                                         "#include <stdlib.h>", rangeFunctions});
    guard_.setup += fmt::format("struct espalier_ranges {} = {{0, 0, 0, 0}};\n", list);
    for (const Array* array : arrays)
      if (const Corners* corners = cornersOf(*array))
        guard_.setup += addRanges(list, *array, *corners);
    guard_.setup += fmt::format("const int {0}_apart = espalier_disjoint(&{0});\n", list);
    require(list + "_apart");
  }

  std::string addRanges(const std::string& list, const Array& array, Corners corners) {
    std::vector<std::string> headers;
    if (const std::string when = condition(corners.used, program_.known); when != "1")
      headers.push_back(fmt::format("if ({})\n", when));
    for (int dimension = 0; dimension < rowSubscripts(array); ++dimension) {
      const std::string row = fmt::format("espalier_row{}", dimension);
      headers.push_back(fmt::format("for (long {0} = {1}; {0} <= ({2}); {0}++)\n", row,
                                    corners.first[dimension], corners.last[dimension]));
      corners.first[dimension] = corners.last[dimension] = row;
    }
    std::string text = fmt::format(
        "espalier_add(&{}, (uintptr_t)&{}, (uintptr_t)(&{} + 1), {:d});\n", list,
        array.elementCode(corners.first), array.elementCode(corners.last), written(array));
    for (auto header = headers.rbegin(); header != headers.rend(); ++header)
      text = *header + indented(text, "  ");
    return text;
  }

  const Program& program_;
  const Program& original_;
  RunTimeGuard guard_;
  std::map<std::string, std::optional<Corners>> corners_;
  int lists_ = 0;
};

} // namespace

std::string RunTimeGuard::choose(const std::string& passed, const std::string& failed,
                                 const std::string& indent) const {
  if (conditions.empty())
    return passed;
  return fmt::format("{}if ({}) {{\n{}}} else {{\n{}}}\n", setup,
                     fmt::join(conditions, " &&\n    "), indented(passed, indent),
                     indented(failed, indent));
}

RunTimeGuard runTimeGuard(const Program& program, const Program& original) {
  return GuardWriter(program, original).write();
}

} // namespace espalier
