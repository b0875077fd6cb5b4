#include "core/model/lower.h"

#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <isl/schedule_node.h>

// The library exports these two, and its own reader and grouping rest on them, but its public
// headers offer no way to put an extension or expansion node just anywhere.
extern "C" {
isl_schedule_node* isl_schedule_node_insert_extension(isl_schedule_node* node,
                                                      isl_union_map* extension);
isl_schedule_node* isl_schedule_node_insert_expansion(isl_schedule_node* node,
                                                      isl_union_pw_multi_aff* contraction,
                                                      isl_union_map* expansion);
}

namespace espalier {
namespace {

isl_ast_loop_type islType(LoopType type) {
  switch (type) {
  case LoopType::Atomic:
    return isl_ast_loop_atomic;
  case LoopType::Unroll:
    return isl_ast_loop_unroll;
  case LoopType::Separate:
    return isl_ast_loop_separate;
  case LoopType::Default:
    break;
  }
  return isl_ast_loop_default;
}

isl::schedule_node insertBand(const isl::schedule_node& leaf, const Band& band) {
  isl::multi_union_pw_aff schedule(band.loops.front().value);
  for (std::size_t member = 1; member < band.loops.size(); ++member)
    schedule = schedule.flat_range_product(band.loops[member].value);
  isl_schedule_node* node = leaf.insert_partial_schedule(schedule).release();
  node = isl_schedule_node_band_set_permutable(node, band.permutable);
  if (band.isolated)
    node = isl_schedule_node_band_set_ast_build_options(node,
                                                        isl::union_set(*band.isolated).release());
  for (int member = 0; const Loop& loop : band.loops) {
    node = isl_schedule_node_band_member_set_coincident(node, member, loop.coincident);
    node = isl_schedule_node_band_member_set_ast_loop_type(node, member, islType(loop.type));
    node = isl_schedule_node_band_member_set_isolate_ast_loop_type(node, member++,
                                                                   islType(loop.isolatedType));
  }
  return isl::manage(node);
}

isl::schedule_node insertTop(const isl::schedule_node& leaf, const Tree& tree) {
  if (const auto* band = tree.as<Band>())
    return insertBand(leaf, *band);
  if (const auto* filter = tree.as<Filter>())
    return leaf.insert_filter(filter->instances);
  if (const auto* mark = tree.as<Mark>())
    return isl::manage(isl_schedule_node_insert_mark(leaf.copy(), idNamed(mark->name).release()));
  if (const auto* context = tree.as<Context>())
    return leaf.insert_context(context->values);
  if (const auto* guard = tree.as<Guard>())
    return leaf.insert_guard(guard->values);
  if (const auto* extension = tree.as<Extension>())
    return isl::manage(isl_schedule_node_insert_extension(leaf.copy(), extension->added.copy()));
  const auto& expansion = std::get<Expansion>(tree.content());
  return isl::manage(isl_schedule_node_insert_expansion(leaf.copy(), expansion.contraction.copy(),
                                                        expansion.expansion.copy()));
}

/// Grows `tree` at a leaf, from the top down, since isl inserts nothing above an anchored node.
isl::schedule_node grow(isl::schedule_node node, const Tree& tree) {
  if (tree.type() == NodeType::Leaf)
    return node;
  if (!tree.branches())
    return grow(insertTop(node, tree).child(0), tree.child()).parent();
  isl::union_set_list filters(node.ctx(), 0);
  for (const Tree& child : tree.children())
    filters = filters.add(child.as<Filter>()->instances);
  node =
      tree.type() == NodeType::Sequence ? node.insert_sequence(filters) : node.insert_set(filters);
  for (int position = 0; const Tree& child : tree.children())
    node = grow(node.child(position++).child(0), child.child()).ancestor(2);
  return node;
}

void describeBand(const isl::schedule_node_band& band, NodeDescription& result) {
  for (int member = 0; member < static_cast<int>(band.n_member()); ++member)
    result.loops.push_back({.value = toText(band.partial_schedule().at(member)),
                            .coincident = band.member_get_coincident(member)});
  result.permutable = band.permutable();
  if (!band.ast_build_options().is_empty())
    result.text = toText(band.ast_build_options());
}

NodeDescription describeNode(const isl::schedule_node& node) {
  NodeDescription result;
  const auto set = [&](NodeType type, const std::string& text = {}) {
    result.type = type;
    result.text = text;
  };
  switch (isl_schedule_node_get_type(node.get())) {
  case isl_schedule_node_domain:
    set(NodeType::Domain, toText(node.as<isl::schedule_node_domain>().domain()));
    break;
  case isl_schedule_node_band:
    set(NodeType::Band);
    describeBand(node.as<isl::schedule_node_band>(), result);
    break;
  case isl_schedule_node_sequence:
    set(NodeType::Sequence);
    break;
  case isl_schedule_node_set:
    set(NodeType::Set);
    break;
  case isl_schedule_node_filter:
    set(NodeType::Filter, toText(node.as<isl::schedule_node_filter>().filter()));
    break;
  case isl_schedule_node_mark:
    set(NodeType::Mark, isl::manage(isl_schedule_node_mark_get_id(node.get())).name());
    break;
  case isl_schedule_node_context:
    set(NodeType::Context, toText(node.as<isl::schedule_node_context>().context()));
    break;
  case isl_schedule_node_guard:
    set(NodeType::Guard, toText(node.as<isl::schedule_node_guard>().guard()));
    break;
  case isl_schedule_node_extension:
    set(NodeType::Extension, toText(node.as<isl::schedule_node_extension>().extension()));
    break;
  case isl_schedule_node_expansion:
    set(NodeType::Expansion, toText(node.as<isl::schedule_node_expansion>().expansion()));
    result.contraction = toText(node.as<isl::schedule_node_expansion>().contraction());
    break;
  default:
    break;
  }
  for (int position = 0; position < static_cast<int>(node.n_children()); ++position)
    result.children.push_back(describeNode(node.child(position)));
  return result;
}

void readOptions(const isl::union_set& options, Band& band) {
  const auto has = [&](const std::string& option) {
    return isl::union_set(options.ctx(), option).is_subset(options);
  };
  for (int member = 0; Loop& loop : band.loops) {
    for (const auto& [name, type] : {std::pair{"atomic", LoopType::Atomic},
                                     {"unroll", LoopType::Unroll},
                                     {"separate", LoopType::Separate}}) {
      if (has(fmt::format("{{ {}[{}] }}", name, member)))
        loop.type = type;
      if (has(fmt::format("{{ [isolate[] -> {}[{}]] }}", name, member)))
        loop.isolatedType = type;
    }
    ++member;
  }
  for (const isl::set& option : setsOf(options))
    if (tupleName(option) == "isolate" && option.is_wrapping())
      band.isolated = option;
}

Band buildBand(const NodeDescription& node) {
  Band band{.permutable = node.permutable};
  for (const LoopDescription& loop : node.loops)
    band.loops.push_back({.names = {loop.name},
                          .value = isl::union_pw_aff(islContext(), loop.value),
                          .lines = loop.lines,
                          .coincident = loop.coincident});
  if (!node.text.empty())
    readOptions(isl::union_set(islContext(), node.text), band);
  return band;
}

Tree::Content buildContent(const NodeDescription& node) {
  const isl::ctx context = islContext();
  // isl takes a set of parameter values for one over no loops.
  const auto values = [&] {
    const isl::set set(context, node.text);
    return isl_set_is_params(set.get()) == isl_bool_true
               ? isl::manage(isl_set_from_params(set.copy()))
               : set;
  };
  switch (node.type) {
  case NodeType::Domain:
    return Domain{isl::union_set(context, node.text)};
  case NodeType::Band:
    return buildBand(node);
  case NodeType::Sequence:
    return Sequence{};
  case NodeType::Set:
    return Unordered{};
  case NodeType::Filter:
    return Filter{isl::union_set(context, node.text)};
  case NodeType::Mark:
    return Mark{node.text};
  case NodeType::Context:
    return Context{values()};
  case NodeType::Guard:
    return Guard{values()};
  case NodeType::Extension:
    return Extension{isl::union_map(context, node.text)};
  case NodeType::Expansion:
    return Expansion{isl::union_pw_multi_aff(context, node.contraction),
                     isl::union_map(context, node.text)};
  case NodeType::Leaf:
    break;
  }
  return Leaf{};
}

} // namespace

isl::schedule lower(const Tree& root) {
  const isl::schedule_node top = isl::schedule_node::from_domain(root.as<Domain>()->instances);
  return grow(top.child(0), root.child()).schedule();
}

NodeDescription describe(const isl::schedule& schedule) {
  return describeNode(schedule.root());
}

Tree buildTree(const NodeDescription& node) {
  const bool branches = node.type == NodeType::Sequence || node.type == NodeType::Set;
  if (node.type == NodeType::Leaf || (branches && node.children.empty()))
    return {};
  std::vector<Tree> children;
  for (const NodeDescription& child : node.children)
    children.push_back(buildTree(child));
  if (children.empty())
    children.emplace_back();
  if (node.type == NodeType::Band && node.loops.empty())
    return children.front();
  return {buildContent(node), std::move(children)};
}

} // namespace espalier
