#include "core/export/source.h"

#include "core/lower/region_function.h"
#include "core/model/error.h"
#include "core/print/cxx_spelling.h"
#include "core/print/helper_text.h"
#include "core/print/text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace espalier {
namespace {

using code::Block;

/// Keeps compilers from warning of variables that only the original used, such as its iterators.
Block touchUnused(const RegionDescription& region, const Block& statements) {
  const std::vector<Expr> used = code::freeVariables(statements);
  std::string line;
  for (const Variable& variable : region.variables)
    if (std::ranges::count(used, variable.name, &Expr::text) == 0 &&
        (!region.source.cxx ||
         std::ranges::count(region.source.cxx->variables, variable.name, &CxxForm::name) == 0))
      // Under `default(none)`, a team may use an iterator only in its shared loop.
      line += fmt::format(
          "{}(void){}{};", line.empty() ? "" : " ",
          region.threading.team && variable.kind == Variable::Kind::Result ? "sizeof " : "",
          variable.name);
  return line.empty() ? Block() : Block{{code::Verbatim{{{line}}}}};
}

bool declaresSomething(const Block& block) {
  return std::ranges::any_of(block, [](const code::Node& node) {
    const auto* instance = node.as<code::Instance>();
    return node.as<code::Declare>() || (instance && instance->declares);
  });
}

/// The new loops are compiled only for the instantiation of a template that they were made for.
Block inTemplate(const CxxSource& cxx, const Lowered& code, const Block& original,
                 Assembly& assembly) {
  const Expr done = build::variable("espalier_done", intType());
  const std::string test = fmt::format("if constexpr ({})", fmt::join(cxx.instantiation, " && "));
  Block attempt = {
      {code::Verbatim{{{test}}}},
      {code::If{},
       assembly.place(code, {}, {{code::Evaluate{build::assign(done, build::integer(1))}}})}};
  if (constexpr long ifConstexpr = 201703; cxx.standard >= ifConstexpr)
    attempt = {{code::Configured{{"defined(__cpp_if_constexpr)"}}, std::move(attempt)}};
  Block statements = {{code::Declare{done, build::integer(0)}}};
  code::append(statements, std::move(attempt));
  code::append(statements, code::when({build::unary(Operator::Not, done)}, original));
  return statements;
}

/// The statements that replace the region.
Block replacement(const TransformedRegion& region, const Lowered& code, Assembly& assembly) {
  const RegionSource& source = region.description().source;
  const Block original = {{code::Verbatim{source.original}}};
  const bool generic = source.cxx && !source.cxx->instantiation.empty();
  const bool guarded = generic || !code.guard.empty();
  Block statements =
      generic ? inTemplate(*source.cxx, code, original, assembly) : assembly.place(code, original);
  Block all = {{code::Comment{region.recipe(code.guard)}}};
  for (const LocalDeclaration& declaration : source.declarations)
    all.push_back({code::Verbatim{{{declaration.text}}}});
  if (!guarded) {
    const Block touches = touchUnused(region.description(), statements);
    statements.insert(statements.begin(), touches.begin(), touches.end());
  }
  if (declaresSomething(statements) || !source.layout.inBlock)
    statements = {{code::If{}, std::move(statements)}};
  code::append(all, std::move(statements));
  if (!guarded && source.annotated) {
    all.push_back({code::Comment{"The original loops, kept for their comments and directives."}});
    all.push_back({code::Configured{{"0"}}, original});
  }
  return all;
}

/// The definitions through which C++ code reaches private fields, and an empty line. They need
/// C++14, which the guard then asks for.
std::string openPrivateFields(const TransformedRegion& region, Lowered& code, CxxSpelling& cxx) {
  const PrintOptions style{.spelling = Spelling::User, .cxx = &cxx};
  Assembly trial(style);
  printC(replacement(region, code, trial), style);
  if (cxx.openers().empty())
    return "";
  if (constexpr long needed = 201402; region.description().source.cxx->standard < needed)
    throw Error(fmt::format("cannot export as source: the guard reads the private {}, which takes "
                            "C++14. Try: -- -std=c++14",
                            cxx.openers().begin()->second.substr(1)));
  code.guard.configuration.emplace_back("__cplusplus >= 201402L");
  std::string text = fmt::format("#if {}\n", fmt::join(code.guard.configuration, " && "));
  for (const auto& [name, pointer] : cxx.openers())
    text += fmt::format("{}({}, {})\n", memberOpener, name, pointer);
  return text + "#endif\n\n";
}

/// Replacements in the file, by where they start.
class Edits {
public:
  explicit Edits(const std::string& file) : file_(file) {}

  void replace(const SourceLayout& layout, std::string lines) {
    lines.pop_back();
    edits_[{layout.span.begin, layout.span.end}] =
        (layout.startsLine ? "" : "\n") + layout.commentsAbove + lines + layout.commentsBelow +
        (layout.endsLine ? "" : "\n" + layout.margin);
  }

  /// Puts lines at file scope, above or below any that were put at the same place earlier.
  void define(int at, const std::string& lines, bool above) {
    if (lines.empty())
      return;
    std::string& text = edits_[{at, at}];
    text.insert(above ? 0 : text.size(), lines);
  }

  std::string applied() const {
    std::string text;
    int done = 0;
    for (const auto& [span, replacement] : edits_) {
      if (span.first < done)
        throw Error("cannot export as source: two of the regions overlap. Export one at a time");
      const bool midLine = span.first == span.second && span.first > textStart(file_) &&
                           file_[span.first - 1] != '\n';
      text += file_.substr(done, span.first - done) +
              withLineEndsOf(file_, (midLine ? "\n" : "") + replacement);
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
  if (!input.frontEnd().regionsInText)
    throw Error(fmt::format("cannot export as source: {} was not read as C or C++. Try: --format c",
                            input.path));
  std::ranges::sort(regions, {}, [](const TransformedRegion& region) {
    return region.description().source.span.begin;
  });

  const RegionSource& first = regions.front().description().source;
  Edits edits(input.text);
  std::set<std::string> called;
  for (const TransformedRegion& region : regions) {
    const SourceLayout& layout = region.description().source.layout;
    LowerOptions options = sourceOptions(region.description());
    options.taken = called;
    PrintOptions style{Spelling::User, layout.margin, layout.step, layout.width};
    Lowered code = region.lowered("source", options);
    std::optional<CxxSpelling> cxx;
    if (region.description().source.cxx) {
      style.cxx = &cxx.emplace(region.description().source, called);
      edits.define(layout.functionsAt, openPrivateFields(region, code, *cxx), false);
      for (const auto& [name, _] : cxx->openers())
        called.insert({name, memberOpener});
    }
    Assembly assembly(style);
    const Block statements = replacement(region, code, assembly);
    edits.replace(layout, printC(statements, style).text());
    edits.define(layout.functionsAt, assembly.functions().text(), false);
    called.insert(assembly.called().begin(), assembly.called().end());
  }
  const bool inlined = std::ranges::any_of(input.file.regions, [](const RegionDescription& region) {
    return region.source.layout.externInline;
  });
  edits.define(first.layout.helpersAt,
               helperDefinitions(called, {first.reserved.begin(), first.reserved.end()},
                                 inlined ? Linkage::Weak : Linkage::Internal),
               true);
  return edits.applied();
}

} // namespace espalier
