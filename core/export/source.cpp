#include "core/export/source.h"

#include "core/emit/c_text.h"
#include "core/emit/emit.h"
#include "core/export/source_layout.h"
#include "core/model/error.h"

#include <fmt/format.h>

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

/// The statements that replace the region, not yet indented.
std::string replacement(const TransformedRegion& region, const RegionLayout& layout,
                        std::vector<std::string>& preamble) {
  const RegionSource& source = descriptionOf(region).source;
  const RunTimeGuard guard = region.guard();
  const Listing listing = emitCode(region.state, {.guardPragmas = true, .indent = layout.step});
  addMissing(preamble, listing.preamble);
  addMissing(preamble, guard.preamble);

  std::string code = listing.text();
  bool scoped = !guard.setup.empty();
  if (guard.conditions.empty()) {
    code = touchUnused(*region.state.program, code) + code;
    scoped = needsScope(listing);
  }
  code = pinMacros(source) + guard.choose(code, layout.outdented(source.original), layout.step);
  if (scoped || !layout.inBlock)
    code = "{\n" + indented(code, layout.step) + "}\n";
  return region.recipeComment(guard) + joinLines(source.declarations) + code;
}

struct Edit {
  Span span;
  std::string text;
};

} // namespace

std::string exportSource(const Input& input, std::vector<TransformedRegion> regions) {
  if (input.kind != InputKind::C || input.viaIr)
    throw Error(
        fmt::format("cannot export as source: {} was not read as C. Try: --format c", input.path));
  std::ranges::sort(regions, {}, [](const TransformedRegion& region) {
    return descriptionOf(region).source.span.begin;
  });

  std::vector<Edit> edits;
  std::vector<std::string> preamble;
  for (const TransformedRegion& region : regions) {
    region.requireBodies("source");
    const RegionLayout layout = layoutOf(input.text, descriptionOf(region));
    if (!edits.empty() && layout.span.begin < edits.back().span.end)
      throw Error("cannot export as source: two of the regions overlap. Export one at a time");
    edits.push_back({layout.span, layout.placed(replacement(region, layout, preamble))});
  }
  if (!preamble.empty()) {
    const int at = placeBefore(input.text, descriptionOf(regions.front()).source.function);
    const bool midLine = at > 0 && input.text[at - 1] != '\n' && at != textStart(input.text);
    edits.insert(edits.begin(), {{at, at}, (midLine ? "\n" : "") + joinLines(preamble) + '\n'});
  }

  std::string text = input.text;
  for (auto edit = edits.rbegin(); edit != edits.rend(); ++edit)
    text.replace(edit->span.begin, edit->span.end - edit->span.begin,
                 withLineEndsOf(input.text, edit->text));
  return text;
}

} // namespace espalier
