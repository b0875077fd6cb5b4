#include "core/export/source.h"

#include "core/export/instantiations.h"
#include "core/lower/region_function.h"
#include "core/model/error.h"
#include "core/model/library_calls.h"
#include "core/print/cxx_spelling.h"
#include "core/print/helper_text.h"
#include "core/print/text.h"
#include "core/print/wrapping.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>

namespace espalier {
namespace {

using code::Block;

void addOpenedCalls(const Expr& node, std::set<std::string>& names) {
  if (isOpenedCall(node))
    names.insert(node.pieces.front().substr(0, node.pieces.front().size() - 1));
  for (const Expr& operand : node.operands)
    addOpenedCalls(operand, names);
}

/// The user's functions whose formulas have taken the place of all their calls.
std::set<std::string> uncalled(const RegionDescription& region, const Block& loops) {
  std::set<std::string> names;
  for (const StatementDescription& statement : region.statements)
    addOpenedCalls(*statement.body, names);
  std::set<std::string> called;
  code::forEachExpr(loops, [&](const Expr& root) { addOpenedCalls(root, called); });
  std::erase_if(names, [&](const std::string& name) { return called.contains(name); });
  return names;
}

/// Keeps compilers from warning of names that only the original used, such as its iterators.
Block touchUnused(const RegionDescription& region, const Block& statements, const Block& loops) {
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
  for (const std::string& function : uncalled(region, loops))
    line += fmt::format("{}(void){};", line.empty() ? "" : " ", function);
  return line.empty() ? Block() : Block{{code::Verbatim{{{line}}}}};
}

bool declaresSomething(const Block& block) {
  return std::ranges::any_of(block, [](const code::Node& node) {
    const auto* instance = node.as<code::Instance>();
    return node.as<code::Declare>() || (instance && instance->declares);
  });
}

Expr doneFlag() {
  return build::variable("espalier_done", intType());
}

/// The new loops are compiled only for the instantiation of a template that they were made for.
Block forInstantiation(const CxxSource& cxx, const Lowered& code, Assembly& assembly) {
  const std::string test = fmt::format("if constexpr ({})", fmt::join(cxx.instantiation, " && "));
  Block attempt = {
      {code::Verbatim{{{test}}}},
      {code::If{},
       assembly.place(code, {}, {{code::Evaluate{build::assign(doneFlag(), build::integer(1))}}})}};
  if (constexpr long ifConstexpr = 201703; cxx.standard >= ifConstexpr)
    return {{code::Configured{{"defined(__cpp_if_constexpr)"}}, std::move(attempt)}};
  return attempt;
}

/// The statements that replace the region. `others` has the loops of its other instantiations.
Block replacement(const TransformedRegion& region, const Lowered& code, const Block& others,
                  Assembly& assembly) {
  const RegionSource& source = region.description().source;
  const Block original = {{code::Verbatim{source.original}}};
  const bool generic = source.cxx && !source.cxx->instantiation.empty();
  const bool guarded = generic || !code.guard.empty();
  Block statements =
      generic ? forInstantiation(*source.cxx, code, assembly) : assembly.place(code, original);
  if (generic) {
    statements.insert(statements.begin(), {code::Declare{doneFlag(), build::integer(0)}});
    code::append(statements, others);
    code::append(statements, code::when({build::unary(Operator::Not, doneFlag())}, original));
  }
  Block all = {{code::Comment{region.recipe(code.guard)}}};
  for (const LocalDeclaration& declaration : source.declarations)
    all.push_back({code::Verbatim{{{declaration.text}}}});
  if (!guarded) {
    const Block touches = touchUnused(region.description(), statements, code.readable);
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
  printC(replacement(region, code, {}, trial), style);
  if (cxx.openers().empty())
    return "";
  if (constexpr long needed = 201402; region.description().source.cxx->standard < needed)
    throw NotExportable(
        fmt::format("cannot export as source: the guard reads the private {}, which takes "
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

  /// After all else: gives the lines that follow new text the numbers that they had.
  void restoreLines(const std::vector<TransformedRegion>& regions) {
    std::map<int, int> lines;
    for (const TransformedRegion& region : regions) {
      const SourceLayout& layout = region.description().source.layout;
      for (const auto [at, line] : layout.lineMarks)
        // A warning may yet be put above the helpers.
        if (at != layout.functionsAt || at == layout.helpersAt || edits_.contains({at, at}))
          lines[at] = line;
    }
    for (const auto [at, line] : lines)
      define(at, fmt::format("#line {}\n", line), false);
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

/// Makes the edits for one region after another.
class Exporter {
public:
  Exporter(const Input& input, const Instrumentation& instrumentation)
      : input_(input), instrumentation_(instrumentation), edits_(input.text) {}

  void add(const TransformedRegion& region) {
    Block others;
    std::set<std::vector<std::string>> served;
    if (region.description().source.cxx)
      served.insert(region.description().source.cxx->instantiation);
    for (const TransformedRegion& other : otherInstantiations(region, input_))
      if (served.insert(other.description().source.cxx->instantiation).second)
        code::append(others, printedApart(other));
    const SourceLayout& layout = region.description().source.layout;
    const auto whole = [&](Lowered& code, Assembly& assembly) {
      if (instrumentation_.trace)
        instrumentation_.trace(code);
      Block statements = replacement(region, code, others, assembly);
      return instrumentation_.surround ? instrumentation_.surround(std::move(statements))
                                       : statements;
    };
    const PrintOptions style{Spelling::User, layout.margin, layout.step, layout.width};
    edits_.replace(layout, print(region, style, whole).text());
  }

  std::string finish(const std::vector<TransformedRegion>& regions) {
    const RegionSource& first = regions.front().description().source;
    const bool inlined = std::ranges::any_of(input_.file.regions, [](const RegionDescription& one) {
      return one.source.layout.externInline;
    });
    edits_.define(first.layout.helpersAt,
                  helperDefinitions(called_, {first.reserved.begin(), first.reserved.end()},
                                    inlined ? Linkage::Weak : Linkage::Internal),
                  true);
    edits_.restoreLines(regions);
    return edits_.applied();
  }

private:
  /// Prints what `place` makes of the region's code, and defines the functions that this needs.
  Listing print(const TransformedRegion& region, PrintOptions style,
                const std::function<Block(Lowered&, Assembly&)>& place) {
    const RegionSource& source = region.description().source;
    LowerOptions options = sourceOptions(region.description());
    options.taken = called_;
    Lowered code = region.lowered("source", options);
    std::optional<CxxSpelling> cxx;
    if (source.cxx) {
      style.cxx = &cxx.emplace(source, called_);
      edits_.define(source.layout.functionsAt, openPrivateFields(region, code, *cxx), false);
      for (const auto& [name, _] : cxx->openers())
        called_.insert({name, memberOpener});
    }
    Assembly assembly(style);
    Listing listing = printC(place(code, assembly), style);
    edits_.define(source.layout.functionsAt, assembly.functions().text(), false);
    called_.insert(assembly.called().begin(), assembly.called().end());
    return listing;
  }

  /// Another instantiation has its own names for types and functions, so it is printed by itself.
  /// One that cannot be exported keeps the original loops.
  Block printedApart(const TransformedRegion& other) {
    const RegionSource& source = other.description().source;
    const SourceLayout& layout = source.layout;
    const auto guarded = [&](const Lowered& code, Assembly& assembly) {
      return forInstantiation(*source.cxx, code, assembly);
    };
    const int width = layout.width - columnsOf(layout.margin + layout.step);
    try {
      code::Verbatim text;
      for (const CodeLine& line :
           print(other, {Spelling::User, "", layout.step, width}, guarded).lines)
        text.lines.push_back({line.text});
      return {{text}};
    } catch (const NotExportable&) {
      return {};
    }
  }

  const Input& input_;
  const Instrumentation& instrumentation_;
  Edits edits_;
  std::set<std::string> called_;
};

} // namespace

std::string exportSource(const Input& input, std::vector<TransformedRegion> regions,
                         const Instrumentation& instrumentation) {
  if (!input.frontEnd().regionsInText)
    throw Error(fmt::format("cannot export as source: {} was not read as C or C++. Try: --format c",
                            input.path));
  std::ranges::sort(regions, {}, [](const TransformedRegion& region) {
    return region.description().source.span.begin;
  });
  if (regions.empty())
    return input.text;
  Exporter exporter(input, instrumentation);
  for (const TransformedRegion& region : regions)
    exporter.add(region);
  return exporter.finish(regions);
}

} // namespace espalier
