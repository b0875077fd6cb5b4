#include "core/load/isl/schedule.h"

#include <QString>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier::isltext {
namespace {

/// What arrives at a node.
struct Reach {
  isl::union_set instances;
  int depth = 0;
  /// { Statement[] -> [outer values] }; kept only in a tree that has extensions.
  std::optional<isl::union_map> outer;
};

bool hasKey(const Node& node, const std::string& key) {
  return node.key == key ||
         std::ranges::any_of(node.children, [&](const Node& child) { return hasKey(child, key); });
}

/// The members of "[params] -> [{ ... }, { ... }]", each with the parameters. Nothing for a band
/// that is written in another way.
std::vector<std::string> memberTexts(const std::string& band) {
  const std::size_t first = band.find('{');
  const std::size_t list = band.rfind('[', first);
  if (list == std::string::npos || !band.ends_with(']') || band.find('#') != std::string::npos ||
      skipSpace(band, list + 1) != first || (list > 0 && isNameCharacter(band[list - 1])))
    return {};
  std::vector<std::string> members;
  for (std::size_t begin = first; begin != std::string::npos; begin = band.find('{', begin + 1))
    members.push_back(band.substr(0, list) + band.substr(begin, band.find('}', begin) + 1 - begin));
  return members;
}

class TreeReader {
public:
  explicit TreeReader(Values& values) : values_(values), source_(values.source()) {}

  Schedule read(const Node& root) {
    std::vector<std::string> keys = {"domain", "child"};
    keys.insert(keys.end(), extraKeys.begin(), extraKeys.end());
    checkKeys(source_, root, "the root", keys);
    const isl::union_set domain = readInstances(values_, required(source_, root, "domain"));
    all_ = domain;
    Reach reach{domain};
    if (hasKey(root, "extension"))
      reach.outer = isl::union_map::from_domain(domain);
    NodeDescription tree =
        above({NodeType::Domain, values_.text(*root.find("domain"))}, root, reach);
    return {std::move(tree), *all_, context_};
  }

private:
  NodeDescription above(NodeDescription parent, const Node& node, const Reach& reach) {
    parent.children.push_back(childOf(node, reach));
    return parent;
  }

  NodeDescription childOf(const Node& parent, const Reach& reach) {
    const Node* node = parent.find("child");
    if (!node || node->text == "leaf")
      return {};
    using Reader = NodeDescription (TreeReader::*)(const Node&, const Reach&);
    static const std::map<std::string, Reader> readers = {
        {"schedule", &TreeReader::band},       {"sequence", &TreeReader::branches},
        {"set", &TreeReader::branches},        {"filter", &TreeReader::loneFilter},
        {"mark", &TreeReader::mark},           {"context", &TreeReader::condition},
        {"guard", &TreeReader::condition},     {"extension", &TreeReader::extension},
        {"expansion", &TreeReader::expansion}, {"leaf", &TreeReader::leaf}};
    for (const Node& entry : node->children)
      if (const auto found = readers.find(entry.key); found != readers.end()) {
        atTop_ = atTop_ && entry.key == "context";
        return (this->*found->second)(*node, reach);
      }
    const std::string kinds = "schedule, sequence, set, filter, mark, context, guard, extension, "
                              "expansion or leaf";
    if (node->kind != Node::Kind::Map || node->children.empty())
      source_.fail(node->position, "expected a node here: " + kinds);
    source_.fail(
        node->children[0].entry.begin,
        fmt::format("unknown key '{}'; a node starts with {}", node->children[0].key, kinds));
  }

  NodeDescription leaf(const Node& node, const Reach&) {
    checkKeys(source_, node, "a leaf", {"leaf"});
    return {};
  }

  bool flag(const Node& node) const {
    const QString word = QString::fromStdString(node.text).toLower();
    if (word != "0" && word != "1" && word != "false" && word != "true")
      source_.fail(node.position, "expected 0, 1, false or true");
    return word == "1" || word == "true";
  }

  NodeDescription band(const Node& node, const Reach& reach) {
    checkKeys(source_, node, "a band",
              {"schedule", "permutable", "coincident", "options", "child"});
    const Node& schedule = *node.find("schedule");
    const isl::multi_union_pw_aff members = values_.functions(schedule);
    const int size = static_cast<int>(members.size());
    const int line = source_.line(schedule.position);
    Reach below{reach.instances, reach.depth + size, reach.outer};
    if (below.depth > maxDimensions)
      source_.fail(schedule.position,
                   fmt::format("loops are nested deeper than the limit of {}", maxDimensions));
    const std::vector<std::string> texts = memberTexts(values_.text(schedule));
    NodeDescription band{NodeType::Band};
    for (int member = 0; member < size; ++member) {
      const isl::union_pw_aff value = members.at(member);
      checkMember(schedule, value, reach);
      band.loops.push_back({.value = std::ssize(texts) == size ? texts[member] : toText(value),
                            .lines = {line, line}});
      if (below.outer)
        below.outer = isl::manage(isl_union_map_flat_range_product(
            below.outer->copy(), isl_union_map_from_union_pw_aff(value.copy())));
    }
    readClaims(node, band);
    if (const Node* options = node.find("options"))
      band.text = astOptions(*options, reach.depth, size);
    return size == 0 ? childOf(node, reach) : above(std::move(band), node, below);
  }

  void checkMember(const Node& schedule, const isl::union_pw_aff& value, const Reach& reach) const {
    const isl::union_set left = reach.instances.subtract(value.domain());
    if (!left.is_empty())
      source_.fail(
          schedule.position,
          fmt::format("this band leaves out {}; give every member a value for it", example(left)));
    if (isl_union_pw_aff_involves_nan(value.get()) != isl_bool_false)
      source_.fail(schedule.position, "a member of this band is not a number");
  }

  void readClaims(const Node& node, NodeDescription& band) const {
    if (const Node* permutable = node.find("permutable"))
      band.permutable = flag(*permutable);
    const Node* coincident = node.find("coincident");
    if (!coincident)
      return;
    if (coincident->kind != Node::Kind::List || coincident->children.size() > band.loops.size())
      source_.fail(coincident->position,
                   fmt::format("expected a list of {} flags, one for each member of the band",
                               band.loops.size()));
    for (std::size_t member = 0; member < coincident->children.size(); ++member)
      band.loops[member].coincident = flag(coincident->children[member]);
  }

  std::string astOptions(const Node& node, int depth, int members) {
    const isl::union_set options = values_.unionSet(node);
    const auto isLoopType = [](const isl::set& set) {
      const std::string name = tupleName(set);
      return set.tuple_dim() == 1 && (name == "atomic" || name == "unroll" || name == "separate");
    };
    for (const isl::set& option : setsOf(options)) {
      bool valid = isLoopType(option);
      if (option.is_wrapping()) {
        const isl::map pair = option.unwrap();
        valid = tupleName(option) == "isolate"
                    ? static_cast<int>(pair.domain_tuple_dim()) == depth &&
                          static_cast<int>(pair.range_tuple_dim()) == members
                    : tupleName(pair.domain()) == "isolate" && isLoopType(pair.range());
      }
      if (!valid)
        source_.fail(
            node.position,
            fmt::format("{} is not an option of this band; there are atomic[x], unroll[x], "
                        "separate[x] and isolate[[{} outer values] -> [{} values]]",
                        printed(option.space()), depth, members));
    }
    return values_.text(node);
  }

  /// A parameter that only filters mention picks a share of the work, such as a thread's. What some
  /// value of it keeps is not dropped.
  void checkKept(const Node& node, isl::union_set kept, const Reach& reach) const {
    if (reach.instances.is_subset(kept))
      return;
    const isl::space own = all_->space();
    isl::union_set arriving = reach.instances;
    for (isl::union_set* instances : {&kept, &arriving}) {
      const isl::space space = instances->space();
      for (int position = isl_space_dim(space.get(), isl_dim_param); position-- > 0;)
        if (isl_space_find_dim_by_name(
                own.get(), isl_dim_param,
                isl_space_get_dim_name(space.get(), isl_dim_param, position)) < 0)
          *instances = isl::manage(
              isl_union_set_project_out(instances->release(), isl_dim_param, position, 1));
    }
    if (const isl::union_set dropped = arriving.subtract(kept); !dropped.is_empty())
      source_.fail(node.position,
                   fmt::format("no filter here keeps {}, so it would never run", example(dropped)));
  }

  isl::union_set filterOf(const Node& node) {
    checkKeys(source_, node, "a filter", {"filter", "child"});
    return readInstances(values_, required(source_, node, "filter"));
  }

  NodeDescription filtered(const Node& node, const isl::union_set& filter, Reach reach) {
    reach.instances = reach.instances.intersect(filter);
    return above({NodeType::Filter, values_.text(*node.find("filter"))}, node, reach);
  }

  NodeDescription loneFilter(const Node& node, const Reach& reach) {
    const isl::union_set filter = filterOf(node);
    checkKept(*node.find("filter"), filter, reach);
    return filtered(node, filter, reach);
  }

  NodeDescription branches(const Node& node, const Reach& reach) {
    const std::string key = node.find("sequence") ? "sequence" : "set";
    checkKeys(source_, node, "a " + key, {key});
    const Node& list = *node.find(key);
    if (list.kind != Node::Kind::List || list.children.empty())
      source_.fail(list.position, "expected a list of filters, each after a '-'");
    std::vector<isl::union_set> filters;
    isl::union_set kept = isl::union_set::empty(reach.instances.ctx());
    for (const Node& item : list.children) {
      filters.push_back(filterOf(item));
      const isl::union_set passed = filters.back().intersect(reach.instances);
      if (const isl::union_set twice = passed.intersect(kept); !twice.is_empty())
        source_.fail(
            item.find("filter")->position,
            fmt::format("an earlier filter keeps {} too, so it would run twice", example(twice)));
      kept = isl::manage(isl_union_set_union(kept.release(), passed.copy()));
    }
    checkKept(list, kept, reach);
    NodeDescription result{key == "set" ? NodeType::Set : NodeType::Sequence};
    for (std::size_t position = 0; position < filters.size(); ++position)
      result.children.push_back(filtered(list.children[position], filters[position], reach));
    return result;
  }

  NodeDescription mark(const Node& node, const Reach& reach) {
    checkKeys(source_, node, "a mark", {"mark", "child"});
    const Node& name = *node.find("mark");
    if (!name.quoted && (name.text.empty() || (name.text[0] >= '0' && name.text[0] <= '9') ||
                         endOfName(name.text, 0) < name.text.size()))
      source_.fail(name.position, "a mark's name must be a string in quotes");
    return above({NodeType::Mark, name.text}, node, reach);
  }

  NodeDescription condition(const Node& node, const Reach& reach) {
    const bool isContext = node.find("context") != nullptr;
    const std::string key = isContext ? "context" : "guard";
    checkKeys(source_, node, "a " + key, {key, "child"});
    isl::set values = values_.set(*node.find(key));
    std::string text = values_.text(*node.find(key));
    if (isl_set_is_params(values.get()) == isl_bool_true) {
      values = padded(isl::manage(isl_set_from_params(values.release())), reach.depth);
      text = toText(values);
    }
    checkOuterValues(*node.find(key), values, reach);
    Reach below = reach;
    if (isContext)
      below.instances = reach.instances.intersect_params(values.params());
    if (atTop_)
      context_ = context_ ? context_->intersect(values.params()) : values.params();
    return above({isContext ? NodeType::Context : NodeType::Guard, text}, node, below);
  }

  void checkOuterValues(const Node& node, const isl::set& values, const Reach& reach) const {
    if (static_cast<int>(values.tuple_dim()) != reach.depth || values.is_wrapping() ||
        !tupleName(values).empty())
      source_.fail(node.position,
                   fmt::format("this {} needs an unnamed tuple of {} values, one for each loop "
                               "around it",
                               node.key, reach.depth));
  }

  NodeDescription extension(const Node& node, const Reach& reach) {
    checkKeys(source_, node, "an extension", {"extension", "child"});
    const Node& value = *node.find("extension");
    const isl::union_map added = values_.unionMap(value);
    for (const isl::map& map : mapsOf(added))
      checkOuterValues(value, map.domain(), reach);
    const isl::union_map outer =
        added.intersect_domain(reach.outer->intersect_domain(reach.instances).range()).reverse();
    if (const isl::union_set again = outer.domain().intersect(reach.instances); !again.is_empty())
      source_.fail(value.position,
                   fmt::format("this extension adds {}, which runs here already", example(again)));
    all_ = all_->unite(outer.domain());
    return above({NodeType::Extension, toText(added)}, node,
                 {reach.instances.unite(outer.domain()), reach.depth, reach.outer->unite(outer)});
  }

  NodeDescription expansion(const Node& node, const Reach& reach) {
    checkKeys(source_, node, "an expansion", {"contraction", "expansion", "child"});
    const Node& value = *node.find("expansion");
    const isl::union_map expansion = values_.unionMap(value);
    const isl::union_pw_multi_aff contraction =
        values_.contraction(required(source_, node, "contraction"));
    if (const auto left = reach.instances.subtract(expansion.domain()); !left.is_empty())
      source_.fail(value.position, fmt::format("this expansion leaves out {}", example(left)));
    const isl::union_map used = expansion.intersect_domain(reach.instances);
    if (const auto wrong = used.reverse().subtract(contraction.as_union_map()); !wrong.is_empty())
      source_.fail(value.position, fmt::format("the contraction does not take {} back to its group",
                                               example(wrong.domain())));
    Reach below{used.range(), reach.depth};
    if (reach.outer)
      below.outer = reach.outer->apply_domain(used);
    const isl::union_set groups = reach.instances;
    all_ = all_->subtract(context_ ? groups.gist_params(*context_) : groups).unite(below.instances);
    return above({NodeType::Expansion, toText(expansion), toText(contraction)}, node, below);
  }

  Values& values_;
  const Source& source_;
  std::optional<isl::union_set> all_;
  std::optional<isl::set> context_;
  bool atTop_ = true; ///< Nothing but contexts has been read, so they hold for the whole tree.
};

} // namespace

isl::union_set readInstances(Values& values, const Node& node) {
  const isl::union_set instances = values.unionSet(node);
  if (isl_union_set_n_set(instances.get()) > maxStatements)
    values.source().fail(
        node.position,
        fmt::format("there are more than the limit of {} statements", maxStatements));
  for (const isl::set& set : setsOf(instances))
    if (isl_set_is_params(set.get()) == isl_bool_true)
      values.source().fail(node.position, "expected statement instances, as in { S[i] : ... }");
  return instances;
}

Schedule readTree(Values& values, const Node& root) {
  return TreeReader(values).read(root);
}

} // namespace espalier::isltext
