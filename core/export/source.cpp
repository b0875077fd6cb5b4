#include "core/export/source.h"

#include "core/emit/c_text.h"
#include "core/emit/emit.h"
#include "core/emit/function.h"
#include "core/export/source_layout.h"
#include "core/model/error.h"

#include <QRegularExpression>
#include <fmt/format.h>

#include <map>

namespace espalier {
namespace {

const RegionDescription& descriptionOf(const TransformedRegion& region) {
  return *region.state.program->region;
}

std::string pinMacros(const RegionSource& source) {
  std::string text;
  for (const PinnedMacro& macro : source.macros) {
    const bool plain = macro.code.find_first_of(" +-*/<>?&|") == std::string::npos;
    text += fmt::format("_Static_assert({} == {}, {});\n",
                        plain ? macro.code : "(" + macro.code + ")", macro.value,
                        stringLiteral(fmt::format("these loops were generated for {} = {}",
                                                  macro.code, macro.value)));
  }
  return text;
}

/// Functions for loop bodies spell out the element types, which may come from macros or typedefs.
std::string pinTypes(const Program& program, const std::string& file,
                     const std::string& functions) {
  const Span span = program.region->source.function;
  const std::string definition = file.substr(span.begin, span.end - span.begin);
  std::string text;
  for (const Array& array : program.arrays)
    if (!array.variable.empty() && !array.temporary &&
        array.type.find("struct") == std::string::npos &&
        findIdentifier(functions, array.variable) != std::string::npos &&
        findIdentifier(definition, array.type) == std::string::npos)
      text +=
          fmt::format("_Static_assert(_Generic({}, {}: 1, default: 0), {});\n",
                      array.elementCode(std::vector<std::string>(array.rank(), "0")), array.type,
                      stringLiteral("these loops were generated for " + array.type));
  return text;
}

/// Keeps compilers from warning of variables that only the original used, such as its iterators.
std::string touchUnused(const Program& program, const std::string& code) {
  std::string text;
  for (const Variable& variable : program.region->variables) {
    const bool holdsData = std::ranges::any_of(program.arrays, [&](const Array& array) {
      return array.variable == variable.name && !array.temporary &&
             !program.footprint(array).is_empty();
    });
    const bool assigned =
        std::ranges::count(program.finalValues, variable.name, &FinalValue::variable) > 0;
    const bool hidden = variable.kind == Variable::Kind::Result && !holdsData && !assigned;
    const bool absent = !holdsData && findIdentifier(code, variable.name) == std::string::npos;
    if (hidden || absent)
      text += fmt::format("{}(void){};", text.empty() ? "" : " ", variable.name);
  }
  return text.empty() ? text : text + '\n';
}

/// Whether the code declares something outside all of its loops and conditions.
bool needsScope(const Listing& listing) {
  return std::ranges::any_of(listing.lines, [](const CodeLine& line) {
    const std::string& text = line.text;
    return !text.empty() && line.statement.empty() && line.loop.empty() &&
           text.find_first_of(" \t#}") != 0 && !text.starts_with("if ") &&
           !text.starts_with("else");
  });
}

/// Whether the function defines, before the region, what code outside of it would not see.
bool definesNamesLocally(const std::string& file, const RegionSource& source) {
  static const QRegularExpression definition(
      R"(#\s*(define|undef|include)\b|\b(typedef|enum|extern)\b|\b(struct|union)\b[\s\w]*\{)");
  return definition
      .match(QString::fromLatin1(file.data() + source.function.begin,
                                 source.span.end - source.function.begin))
      .hasMatch();
}

/// Loop bodies become functions only where a compiler would lose by their staying in place.
Listing withBodiesToMove(const TransformedRegion& region, const std::string& file,
                         Listing listing) {
  if (region.steps.empty() || definesNamesLocally(file, descriptionOf(region).source))
    listing.bodies.clear();
  return region.original.program->possibleOverlaps().empty() ? withThreadedBodiesOnly(listing)
                                                             : listing;
}

/// What replaces the region; the statements are not yet indented. `taken` has the names in use.
Outlined replacement(const TransformedRegion& region, const std::string& file,
                     const RegionLayout& layout, const std::string& taken,
                     std::vector<std::string>& preamble) {
  const RegionSource& source = descriptionOf(region).source;
  const RunTimeGuard guard = region.guard();
  const Listing listing = withBodiesToMove(
      region, file, emitCode(region.state, {.guardPragmas = true, .indent = layout.step}));
  addMissing(preamble, listing.preamble);
  addMissing(preamble, guard.preamble);

  auto [functions, code] =
      outline(listing, descriptionOf(region).function + "_body", taken, layout.step);
  bool scoped = !guard.setup.empty();
  if (guard.conditions.empty()) {
    code = touchUnused(*region.state.program, code) + code;
    scoped = needsScope(listing);
  }
  code = pinMacros(source) + pinTypes(*region.original.program, file, functions) +
         guard.choose(code, layout.outdented(source.original), layout.step);
  if (scoped || !layout.inBlock)
    code = "{\n" + indented(code, layout.step) + "}\n";
  return {functions, region.recipeComment(guard) + joinLines(source.declarations) + code};
}

/// Replacements in the file, by where they start.
class Edits {
public:
  explicit Edits(const std::string& file) : file_(file) {}

  void replace(Span span, const std::string& text) { edits_[{span.begin, span.end}] += text; }

  /// Puts file-scope lines before a function, above any that were put there earlier.
  void defineBefore(Span function, const std::string& lines) {
    const int at = placeBefore(file_, function);
    const bool midLine = at > textStart(file_) && file_[at - 1] != '\n';
    if (!lines.empty())
      edits_[{at, at}].insert(0, (midLine ? "\n" : "") + lines);
  }

  std::string applied() const {
    std::string text;
    int done = 0;
    for (const auto& [span, replacement] : edits_) {
      if (span.first < done)
        throw Error("cannot export as source: two of the regions overlap. Export one at a time");
      text += file_.substr(done, span.first - done) + withLineEndsOf(file_, replacement);
      done = span.second;
    }
    return text + file_.substr(done);
  }

private:
  const std::string& file_;
  std::map<std::pair<int, int>, std::string> edits_;
};

} // namespace

std::string exportSource(const Input& input, std::vector<TransformedRegion> regions) {
  if (input.kind != InputKind::C || input.viaIr)
    throw Error(
        fmt::format("cannot export as source: {} was not read as C. Try: --format c", input.path));
  std::ranges::sort(regions, {}, [](const TransformedRegion& region) {
    return descriptionOf(region).source.span.begin;
  });

  Edits edits(input.text);
  std::vector<std::string> preamble;
  std::string taken = input.text;
  for (const TransformedRegion& region : regions) {
    region.requireBodies("source");
    const RegionLayout layout = layoutOf(input.text, descriptionOf(region));
    const auto [functions, code] = replacement(region, input.text, layout, taken, preamble);
    edits.replace(layout.span, layout.placed(code));
    edits.defineBefore(descriptionOf(region).source.function, functions);
    taken += functions;
  }
  if (!preamble.empty())
    edits.defineBefore(descriptionOf(regions.front()).source.function, joinLines(preamble) + '\n');
  return edits.applied();
}

} // namespace espalier
