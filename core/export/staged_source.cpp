#include "core/export/staged_source.h"

#include "core/export/source.h"
#include "core/measure/guard_trace.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

code::Node verbatimLine(const std::string& text) {
  return {code::Verbatim{{{text}}}};
}

code::Block ownText(const RegionSource& source) {
  code::Block text;
  for (const LocalDeclaration& declaration : source.declarations)
    text.push_back(verbatimLine(declaration.text));
  text.push_back({code::Verbatim{source.original}});
  return text;
}

/// The driver keeps the distance `end - begin` in the place of `end`.
std::string pointersFromDistances(const RegionDescription& region) {
  std::string text;
  for (const Parameter& parameter : region.parameters)
    if (isPointerDistance(parameter))
      text += fmt::format("{0} = (decltype({0}))({1} + (long){0}); ", parameter.code[0].text,
                          parameter.code[1].text);
  return text;
}

/// The user's own text follows the lambda, since the rest of the function may need its variables.
code::Block inLambda(const RegionDescription& region, code::Block body) {
  const CxxSource& cxx = *region.source.cxx;
  code::Block staged = {verbatimLine(fmt::format(
      "{{ auto espalier_region = [{}](void **espalier_objects) {{ {}{}",
      cxx.staging.capturesThis ? "this" : "", cxx.staging.enter, pointersFromDistances(region)))};
  code::append(staged, std::move(body));
  staged.push_back(verbatimLine(fmt::format(
      "{}}}; (void)&espalier_binding<decltype(espalier_region), ({})>::espalier_bound; }}",
      cxx.staging.leave,
      cxx.instantiation.empty() ? "true"
                                : fmt::format("{}", fmt::join(cxx.instantiation, " && ")))));
  code::append(staged, ownText(region.source));
  return region.source.layout.inBlock ? staged : code::Block{{code::If{}, std::move(staged)}};
}

} // namespace

StagedFiles stageSource(const Input& input, const TransformedRegion& region) {
  const RegionDescription& description = region.description();
  const CxxStaging& staging = description.source.cxx->staging;
  StagedFiles files{
      .prologue = fmt::format(
          "{}void espalier_call(void **espalier_objects) {{\n"
          "  static void *espalier_none;\n"
          "  if (espalier_entry)\n"
          "    espalier_entry(espalier_objects, {});\n"
          "}}\n",
          staging.tables,
          staging.self < 0 ? "&espalier_none" : fmt::format("espalier_objects[{}]", staging.self))};
  // An assertion in an accessor may read a field that the loops do not, and that is left at zero.
  if (std::ranges::count(description.source.callees, "__assert_fail") == 0)
    files.prologue += "#include <assert.h>\n#define __assert_fail(...) ((void)0)\n";
  const auto trace = [&](Lowered& code) {
    files.failures = traceTests(code.guard);
    code::append(code.loops, markNewLoops());
  };
  const auto staged = [&](code::Block text) { return inLambda(description, std::move(text)); };
  const auto stagedOriginal = [&](const code::Block&) {
    code::Block text = ownText(description.source);
    code::append(text, markNewLoops());
    return staged(std::move(text));
  };
  const auto withoutHelpers = [](Lowered& code) { code = {}; };
  files.exported = exportSource(input, {region}, {trace, staged}) + '\n' + staging.epilogue;
  files.original = exportSource(input, {{region.original, region.original, {}, region.target}},
                                {withoutHelpers, stagedOriginal}) +
                   '\n' + staging.epilogue;
  return files;
}

} // namespace espalier
