#include "core/steps/set_tree.h"

#include "core/load/isl/schedule.h"
#include "core/model/lower.h"
#include "core/steps/raw.h"
#include "core/steps/steps.h"

#include <QRegularExpression>
#include <fmt/ranges.h>

namespace espalier {
namespace {

std::string nodeText(const Tree& node, const isl::union_set& instances);

std::string bandText(const Band& band, const isl::union_set& instances) {
  std::vector<std::string> members;
  std::vector<int> coincident;
  for (const Loop& loop : band.loops) {
    members.push_back(bareText(toText(restricted(loop.value, instances))));
    coincident.push_back(loop.coincident ? 1 : 0);
  }
  std::string text = fmt::format("schedule: \"[{}]\"", fmt::join(members, ", "));
  if (band.permutable)
    text += ", permutable: 1";
  if (std::ranges::count(coincident, 1) > 0)
    text += fmt::format(", coincident: [{}]", fmt::join(coincident, ", "));
  if (const std::string options = optionsText(band); !options.empty())
    text += fmt::format(", options: \"{{ {} }}\"", options);
  return text;
}

/// In isl's flow style, without the parameters.
std::string nodeText(const Tree& node, const isl::union_set& instances) {
  if (node.children().empty())
    return "{ leaf }";
  if (node.branches()) {
    std::vector<std::string> children;
    for (const Tree& child : node.children())
      children.push_back(nodeText(child, instances));
    return fmt::format("{{ {}: [{}] }}", toString(node.type()), fmt::join(children, ", "));
  }
  std::string own;
  isl::union_set passed = instances;
  if (const auto* band = node.as<Band>()) {
    own = bandText(*band, instances);
  } else if (const auto* filter = node.as<Filter>()) {
    passed = instances.intersect(filter->instances);
    own = fmt::format("filter: \"{}\"", bareText(toText(filter->instances)));
  } else if (const auto* mark = node.as<Mark>()) {
    own = fmt::format("mark: \"{}\"", mark->name);
  } else {
    throw NotApplicable(fmt::format("cannot write a {} node as a step", toString(node.type())));
  }
  return node.child().children().empty()
             ? fmt::format("{{ {} }}", own)
             : fmt::format("{{ {}, child: {} }}", own, nodeText(node.child(), passed));
}

Tree readTree(const State& state, const std::string& text) {
  const Tree::Content& domain = state.tree.content();
  const std::vector<std::string> known = parametersOf(state.program->context.space());
  static const QRegularExpression undeclared(R"re((: ?")( ?(\[ ?)?\{))re");
  QString declared = QString::fromStdString(text);
  if (!known.empty())
    declared.replace(undeclared,
                     QString::fromStdString(fmt::format("\\1[{}] -> \\2", fmt::join(known, ", "))));
  try {
    const isltext::Source source("set-tree", fmt::format("{{ domain: \"{}\", child: {} }}",
                                                         toText(std::get<Domain>(domain).instances),
                                                         declared.toStdString()));
    isltext::Values values(source);
    const isltext::Schedule schedule =
        isltext::readTree(values, isltext::parseDocument(source, {0, source.text().size()}));
    for (const std::string& name : values.parameters())
      if (std::ranges::count(known, name) == 0)
        throw NotApplicable(fmt::format("cannot set the tree: {} is no parameter", name));
    const Tree tree = buildTree(schedule.tree).withContent(domain);
    tree.walk([](const Tree& node, const Path&) {
      if (node.as<Extension>() || node.as<Expansion>())
        throw NotApplicable("cannot set a tree with extension or expansion nodes; add them "
                            "afterwards, with graft-before or insert-expansion");
    });
    return tree;
  } catch (const InputError& error) {
    throw NotApplicable("cannot set the tree: " + (error.diagnostics().empty()
                                                       ? error.what()
                                                       : error.diagnostics().front().message));
  }
}

/// Whether the iterators enter the value only through floors.
bool countsTiles(const isl::aff& value) {
  for (int position = 0; position < isl_aff_dim(value.get(), isl_dim_in); ++position)
    if (!isl::manage(isl_aff_get_coefficient_val(value.get(), isl_dim_in, position)).is_zero())
      return false;
  return true;
}

/// For a value that counts tiles, their size if it is a tile's first value: size * floor(x / size).
long tileSizeOf(const isl::aff& value) {
  long size = 0;
  for (int position = 0; position < isl_aff_dim(value.get(), isl_dim_div); ++position) {
    const isl::val factor =
        isl::manage(isl_aff_get_coefficient_val(value.get(), isl_dim_div, position));
    const isl::aff quotient = isl::manage(isl_aff_get_div(value.get(), position));
    if (factor.is_zero())
      continue;
    if (size != 0 || !factor.eq(isl::manage(isl_aff_get_denominator_val(quotient.get()))))
      return 0;
    size = toLong(factor);
  }
  return size;
}

Lines sourceLines(const Program& program, const Statement& statement, const std::string& name) {
  for (const LoopRef& loop : loopsAroundAll(program.reference, {&statement}))
    if (const Loop& source = loopAt(program.reference, loop); source.name() == name)
      return source.lines;
  return {};
}

/// The innermost iterator that the value depends on and no loop around is named after; else the
/// innermost of all.
std::string leadingIterator(const Statement& statement, const isl::pw_aff& value,
                            const std::set<std::string>& outer) {
  std::string found;
  for (unsigned position = 0; const Iterator& iterator : statement.iterators)
    if (isl_pw_aff_involves_dims(value.get(), isl_dim_in, position++, 1) == isl_bool_true &&
        (found.empty() || outer.contains(found) || !outer.contains(iterator.name)))
      found = iterator.name;
  return found;
}

/// Names the loop as if steps had made it from a source loop. It keeps no name if there is none.
void nameLoop(const Program& program, const isl::union_set& instances,
              const std::set<std::string>& outer, Loop& loop) {
  std::vector<const Statement*> statements = program.statementsIn(instances);
  // The deepest statements do the work, so the loop is shown by their name for it.
  std::ranges::sort(statements, {}, [](const Statement* statement) {
    return std::pair(-std::ssize(statement->iterators), statement);
  });
  std::vector<std::string> names;
  std::set<long> tileSizes;
  loop.lines = {};
  for (const Statement* statement : statements) {
    const isl::pw_aff value = partOn(loop.value, statement->domain.space());
    const std::string iterator = leadingIterator(*statement, value, outer);
    if (iterator.empty())
      continue;
    const std::vector<isl::aff> pieces = piecesOf(value);
    const bool tiles = pieces.size() == 1 && countsTiles(pieces.front());
    tileSizes.insert(tiles ? tileSizeOf(pieces.front()) : 0);
    const std::string name = tiles ? unusedName(outer, iterator + "_tile") : iterator;
    if (outer.contains(name) || std::ranges::count(names, name) != 0)
      continue;
    if (names.empty())
      loop.lines = sourceLines(program, *statement, iterator);
    names.push_back(name);
  }
  loop.tileSize = tileSizes.size() == 1 ? *tileSizes.begin() : 0;
  if (!names.empty())
    loop.names = names;
}

Tree named(const Program& program, const Tree& node, isl::union_set instances,
           std::set<std::string> outer) {
  if (node.children().empty())
    return node;
  Tree::Content content = node.content();
  if (const auto* filter = node.as<Filter>())
    instances = instances.intersect(filter->instances);
  if (auto* band = std::get_if<Band>(&content)) {
    for (Loop& loop : band->loops) {
      loop.value = floorDivided(loop.value, 1);
      nameLoop(program, instances, outer, loop);
      outer.insert(loop.names.begin(), loop.names.end());
    }
  }
  std::vector<Tree> children;
  for (const Tree& child : node.children())
    children.push_back(named(program, child, instances, outer));
  return {content, children};
}

State setTree(const State& state, Arguments& arguments) {
  requireNoReshaping(state.tree, {}, "set the tree");
  const Tree tree = readTree(state, arguments.text());
  const Program& program = *state.program;
  return state.with(withLoopNames(program, named(program, tree, tree.as<Domain>()->instances, {})));
}

std::string treeText(const Tree& root) {
  return nodeText(root.child(), root.as<Domain>()->instances);
}

} // namespace

std::string optionsText(const Band& band) {
  static const std::map<LoopType, std::string> names = {
      {LoopType::Atomic, "atomic"}, {LoopType::Unroll, "unroll"}, {LoopType::Separate, "separate"}};
  std::vector<std::string> options;
  if (band.isolated) {
    const std::string set = bareText(toText(*band.isolated));
    options.push_back(set.substr(2, set.size() - 4));
  }
  for (int member = 0; const Loop& loop : band.loops) {
    if (loop.type != LoopType::Default)
      options.push_back(fmt::format("{}[{}]", names.at(loop.type), member));
    if (band.isolated && loop.isolatedType != LoopType::Default)
      options.push_back(fmt::format("[isolate[] -> {}[{}]]", names.at(loop.isolatedType), member));
    ++member;
  }
  return fmt::format("{}", fmt::join(options, "; "));
}

StepCall setTreeStep(const Tree& root) {
  return makeCall("set-tree", {treeText(root)});
}

StepList setTreeSteps() {
  return {
      {{"set-tree",
        {arg::of(ArgumentKind::IslText, "tree")},
        "Nodes",
        "Replaces all that is below the domain. TREE is isl's YAML on one line: { schedule: "
        "\"[{ S0[i] -> [(i)] }]\" }. Loops are named after the iterators that they follow."},
       setTree,
       [](const State& state, const Selection&) { return Proposal{"", treeText(state.tree)}; }}};
}

} // namespace espalier
