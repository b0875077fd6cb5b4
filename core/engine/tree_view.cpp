#include "core/engine/tree_view.h"

#include "core/engine/model_view.h"
#include "core/lower/loop_text.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/catalog.h"
#include "core/steps/raw.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

namespace espalier {
namespace {

/// What a node holds, as isl text.
std::string detailOf(const Tree& node) {
  if (const auto* domain = node.as<Domain>())
    return toText(domain->instances);
  if (const auto* filter = node.as<Filter>())
    return toText(filter->instances);
  if (const auto* context = node.as<Context>())
    return toText(context->values);
  if (const auto* guard = node.as<Guard>())
    return toText(guard->values);
  if (const auto* extension = node.as<Extension>())
    return toText(extension->added);
  if (const auto* expansion = node.as<Expansion>())
    return toText(expansion->expansion);
  const auto* band = node.as<Band>();
  return band && band->isolated ? toText(*band->isolated) : "";
}

std::vector<std::string> marksOf(const Band& band, int member) {
  static constexpr std::array types = {"", "atomic", "unroll", "separate"};
  const Loop& loop = band.loops[member];
  std::vector<std::string> marks;
  for (const auto& [present, name] :
       {std::pair{loop.parallel, "parallel"},
        {loop.vector, "vector"},
        {loop.type != LoopType::Default, types.at(static_cast<std::size_t>(loop.type))},
        {band.isolated && member == 0, "isolated"}})
    if (present)
      marks.emplace_back(name);
  if (loop.vector && loop.held > 0)
    marks.push_back(std::to_string(loop.held) + " at once");
  return marks;
}

class Viewer {
public:
  Viewer(const State& state, const std::map<LoopRef, LoopProperties>& properties)
      : state_(state), properties_(properties),
        texts_(describeLoops(state, Order(*state.program, state.tree))) {}

  /// The node as isl has it, with its reading as loops added to `loops`.
  TreeRow view(const Tree& node, const Path& path, isl::union_set instances,
               std::vector<TreeRow>& loops) {
    if (const auto* filter = node.as<Filter>())
      instances = filter->instances.intersect(instances);
    else if (node.as<Extension>() || node.as<Expansion>())
      instances = instancesAt(state_.tree, path + 0);
    TreeRow raw = nodeRow(node, path, instances);

    std::vector<TreeRow>* inner = &loops;
    const bool unread = node.as<Mark>() || node.as<Context>() || node.as<Guard>() ||
                        node.as<Extension>() || node.as<Expansion>() || node.as<Unordered>();
    if (unread)
      inner = &loops.emplace_back(raw).children;
    for (int member = 0; node.as<Band>() && member < std::ssize(node.as<Band>()->loops); ++member) {
      raw.children.push_back(loopRow({path, member}, raw));
      inner = &inner->emplace_back(raw.children.back()).children;
    }
    if (node.children().empty()) {
      raw.children = statementRows(path, instances);
      std::ranges::copy(raw.children, std::back_inserter(loops));
    }
    for (int position = 0; const Tree& child : node.children())
      raw.children.push_back(view(child, path + position++, instances, *inner));
    return raw;
  }

private:
  TreeRow nodeRow(const Tree& node, const Path& path, const isl::union_set& instances) const {
    TreeRow row{.text = toString(node.type()),
                .detail = detailOf(node),
                .target = toString(path),
                .path = toString(path),
                .nodeType = toString(node.type())};
    for (const Statement* statement : state_.program->statementsIn(instances))
      row.statements.push_back(statement->name);
    if (const auto* band = node.as<Band>()) {
      std::vector<std::string> names;
      for (const Loop& loop : band->loops)
        names.push_back(loop.name());
      row.text += fmt::format(" [{}]", fmt::join(names, ", "));
    } else if (const auto* mark = node.as<Mark>()) {
      row.text += fmt::format(" \"{}\"", mark->name);
    } else if (!row.detail.empty()) {
      row.text += " " + bareText(row.detail);
    }
    return row;
  }

  TreeRow loopRow(const LoopRef& place, const TreeRow& band) const {
    const Loop& loop = loopAt(state_.tree, place);
    TreeRow row{
        TreeRow::Kind::Loop, texts_.at(place), toText(loop.value), loopTarget(state_, place),
        toString(place),     band.statements,  loop.lines};
    if (const auto known = properties_.find(place); known != properties_.end()) {
      row.canBeParallel = known->second.parallel;
      row.tileable = known->second.permutable > 1 ? known->second.permutable : 0;
    }
    row.marks = marksOf(*state_.tree.at(place.band).as<Band>(), place.member);
    row.startsBand = place.member == 0;
    return row;
  }

  std::vector<TreeRow> statementRows(const Path& leaf, const isl::union_set& instances) const {
    std::vector<TreeRow> rows;
    for (const Statement* statement : state_.program->statementsIn(instances)) {
      const std::string text = statement->text.empty()
                                   ? statement->name
                                   : statement->name + ": " + tidyStep(statement->text);
      rows.push_back({TreeRow::Kind::Statement,
                      text,
                      toText(instances.extract_set(statement->domain.space())),
                      statement->name,
                      toString(leaf),
                      {statement->name},
                      statement->lines});
      rows.back().reduction = reductionText(*state_.program, *statement);
    }
    for (const isl::set& grafted : setsOf(instances))
      if (state_.program->indexOf(grafted.space()) < 0)
        rows.push_back({TreeRow::Kind::Node, tupleName(grafted), toText(grafted), toString(leaf),
                        toString(leaf)});
    return rows;
  }

  const State& state_;
  const std::map<LoopRef, LoopProperties>& properties_;
  std::map<LoopRef, std::string> texts_;
};

} // namespace

TreeView viewTree(const State& state, const std::map<LoopRef, LoopProperties>& properties) {
  TreeView view;
  view.raw = Viewer(state, properties)
                 .view(state.tree, {}, state.tree.as<Domain>()->instances, view.loops);
  return view;
}

} // namespace espalier
