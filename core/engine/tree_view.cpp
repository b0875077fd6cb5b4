#include "core/engine/tree_view.h"

#include "core/engine/model_view.h"
#include "core/engine/roles.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/catalog.h"
#include "core/steps/raw.h"
#include "core/steps/set_tree.h"
#include "core/trace/window.h"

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

/// The function with its iterators named as in the domain, where isl has lost their names.
isl::union_pw_aff withIteratorNames(const isl::union_pw_aff& function,
                                    const isl::union_set& instances) {
  isl::union_pw_aff named = isl::manage(isl_union_pw_aff_empty_ctx(function.ctx().get()));
  for (const isl::set& domain : setsOf(instances)) {
    isl::pw_aff part = partOn(function, domain.space());
    for (unsigned position = 0; position < domain.tuple_dim(); ++position)
      if (isl_set_has_dim_id(domain.get(), isl_dim_set, position) == isl_bool_true)
        part = isl::manage(
            isl_pw_aff_set_dim_id(part.release(), isl_dim_in, position,
                                  isl_set_get_dim_id(domain.get(), isl_dim_set, position)));
    named = named.union_add(isl::union_pw_aff(part));
  }
  return named;
}

std::vector<NodeField> fieldsOf(const Band& band, const isl::union_set& instances) {
  std::vector<std::string> members;
  std::vector<int> coincident;
  for (const Loop& loop : band.loops) {
    members.push_back(
        bareText(toText(withIteratorNames(restricted(loop.value, instances), instances))));
    coincident.push_back(loop.coincident ? 1 : 0);
  }
  const std::string options = optionsText(band);
  return {{"schedule", fmt::format("[{}]", fmt::join(members, ", "))},
          {"permutable", band.permutable ? "1" : "0"},
          {"coincident", fmt::format("[{}]", fmt::join(coincident, ", "))},
          {"options", options.empty() ? "{ }" : "{ " + options + " }"}};
}

void addRole(TreeRow& row, const std::string& more) {
  row.role += (row.role.empty() ? "" : ", ") + more;
}

/// Says it at the outermost of the rows whose statements all lag alike. The loop is named unless
/// the rows are `adjacent` to it.
void noteLags(std::vector<TreeRow>& rows, const std::map<std::string, std::string>& lags,
              const std::string& loop, bool adjacent) {
  for (TreeRow& row : rows) {
    std::set<std::string> own;
    for (const std::string& statement : row.statements)
      own.insert(lags.contains(statement) ? lags.at(statement) : "");
    if (own.size() > 1 || row.kind == TreeRow::Kind::Node)
      noteLags(row.children, lags, loop, adjacent && row.kind == TreeRow::Kind::Node);
    else if (own.size() == 1 && !own.begin()->empty())
      addRole(row, "lags by " + *own.begin() + (adjacent ? "" : " in " + loop));
  }
}

class Viewer {
public:
  Viewer(const State& state, const std::map<LoopRef, LoopProperties>& properties)
      : state_(state), properties_(properties), order_(*state.program, state.tree),
        texts_(describeLoops(state, order_)) {}

  void addLags(std::vector<TreeRow>& rows) const {
    for (TreeRow& row : rows) {
      if (row.kind == TreeRow::Kind::Loop && row.statements.size() > 1)
        noteLags(row.children, lagsIn(*state_.program, order_, findLoop(state_, row.path)),
                 row.name, true);
      addLags(row.children);
    }
  }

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
    for (const Statement* statement : state_.program->statementsIn(instances)) {
      row.statements.push_back(statement->name);
      row.depth = std::max(row.depth, depthOf(*statement));
    }
    if (const auto* band = node.as<Band>()) {
      std::vector<std::string> names;
      for (int member = 0; member < std::ssize(band->loops); ++member)
        names.push_back(texts_.at({path, member}).variable);
      row.text += fmt::format(" [{}]", fmt::join(names, ", "));
      row.fields = fieldsOf(*band, instances);
    } else if (const auto* mark = node.as<Mark>()) {
      row.text += fmt::format(" \"{}\"", mark->name);
      row.fields = {{"mark", mark->name}};
    } else if (!row.detail.empty()) {
      row.text += " " + bareText(row.detail);
      if (node.as<Context>() || node.as<Guard>())
        row.fields = {{row.nodeType, bareText(row.detail)}};
    }
    return row;
  }

  static int depthOf(const Statement& statement) {
    return statement.generated ? 0 : static_cast<int>(statement.iterators.size());
  }

  /// Whether a step finds the loop of that name by its variable.
  static bool standsFor(const std::string& variable, const std::string& name) {
    return variable == name || variable.starts_with(name + "_new");
  }

  static std::string headOf(const Loop& loop, const LoopText& text) {
    std::string head = fmt::format("for {}", fmt::join(loop.names, ", "));
    if (loop.names.size() == 1 && standsFor(text.variable, loop.name()))
      head = "for " + text.variable + (text.definition.empty() ? "" : " = " + text.definition);
    return text.range.empty() ? head : head + ": " + text.range;
  }

  TreeRow loopRow(const LoopRef& place, const TreeRow& band) const {
    const Loop& loop = loopAt(state_.tree, place);
    const LoopText& text = texts_.at(place);
    TreeRow row{
        TreeRow::Kind::Loop, headOf(loop, text), toText(loop.value), loopTarget(state_, place),
        toString(place),     band.statements,    loop.lines};
    row.name = text.variable;
    row.role = roleOfLoop(state_, order_, place, text);
    row.depth = band.depth;
    row.inTiles = tileSize(loop) > 0;
    for (const LoopRef& around : loopsAround(state_.tree, place)) {
      row.inTiles = row.inTiles || loopAt(state_.tree, around).tileSize > 0;
      row.onThreads = row.onThreads || loopAt(state_.tree, around).parallel;
    }
    // Fusing gives a loop more names, and cutting gives the second part one of its own.
    std::vector<std::string> others = loop.names;
    const bool found = std::erase_if(others, [&](const std::string& name) {
                         return standsFor(text.variable, name);
                       }) > 0;
    if (!others.empty())
      addRole(row, fmt::format("{} {}", found ? "also called" : "steps call it",
                               fmt::join(others, ", ")));
    if (const auto known = properties_.find(place); known != properties_.end()) {
      row.canBeParallel = known->second.parallel;
      row.tileable = known->second.permutable > 1 ? known->second.permutable : 0;
    }
    row.marks = marksOf(*state_.tree.at(place.band).as<Band>(), place.member);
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
      rows.back().name = statement->name;
      rows.back().role = roleOfStatement(*state_.program, *statement);
      rows.back().depth = depthOf(*statement);
    }
    for (const isl::set& grafted : setsOf(instances))
      if (state_.program->indexOf(grafted.space()) < 0)
        rows.push_back({TreeRow::Kind::Node, tupleName(grafted), toText(grafted), toString(leaf),
                        toString(leaf)});
    return rows;
  }

  const State& state_;
  const std::map<LoopRef, LoopProperties>& properties_;
  Order order_;
  std::map<LoopRef, LoopText> texts_;
};

} // namespace

TreeView viewTree(const State& state, const std::map<LoopRef, LoopProperties>& properties) {
  TreeView view;
  Viewer viewer(state, properties);
  view.raw = viewer.view(state.tree, {}, state.tree.as<Domain>()->instances, view.loops);
  viewer.addLags(view.loops);
  return view;
}

} // namespace espalier
