#include "core/model/tree.h"

#include "core/model/isl_tools.h"

#include <algorithm>
#include <array>
#include <atomic>

namespace espalier {

LoopId newLoopId() {
  static std::atomic<unsigned long> last = 0;
  return LoopId{++last};
}

bool Loop::has(LoopId id) const {
  return std::ranges::count(ids, id) != 0;
}

struct Tree::Node {
  std::shared_ptr<const Content> content;
  std::vector<Tree> children;
};

Tree::Tree() : Tree(Leaf{}, std::vector<Tree>{}) {}

Tree::Tree(Content content, std::vector<Tree> children)
    : node_(std::make_shared<const Node>(
          Node{std::make_shared<const Content>(std::move(content)), std::move(children)})) {}

Tree::Tree(Content content, const Tree& child) : Tree(std::move(content), std::vector{child}) {}

NodeType Tree::type() const {
  return static_cast<NodeType>(content().index());
}

const Tree::Content& Tree::content() const {
  return *node_->content;
}

const std::vector<Tree>& Tree::children() const {
  return node_->children;
}

const Tree& Tree::at(const Path& path) const {
  const Tree* node = this;
  for (const int position : path)
    node = &node->child(position);
  return *node;
}

Tree Tree::withChild(int position, const Tree& child) const {
  if (this->child(position).sameTree(child))
    return *this;
  Node copy = *node_;
  copy.children[position] = child;
  return Tree(std::make_shared<const Node>(std::move(copy)));
}

Tree Tree::replaced(const Path& path, const Tree& subtree) const {
  if (path.empty())
    return subtree;
  return withChild(path.front(),
                   child(path.front()).replaced({path.begin() + 1, path.end()}, subtree));
}

void Tree::walk(const std::function<void(const Tree&, const Path&)>& visit) const {
  Path path;
  const std::function<void(const Tree&)> descend = [&](const Tree& node) {
    visit(node, path);
    path.push_back(0);
    for (const Tree& child : node.children()) {
      descend(child);
      ++path.back();
    }
    path.pop_back();
  };
  descend(*this);
}

const Loop& loopAt(const Tree& root, const LoopRef& loop) {
  return root.at(loop.band).as<Band>()->loops.at(loop.member);
}

namespace {

void appendLoops(const Tree& node, const Path& path, std::vector<LoopRef>& loops) {
  if (const auto* band = node.as<Band>())
    for (int member = 0; member < std::ssize(band->loops); ++member)
      loops.push_back({path, member});
}

/// Follows `path`, keeping { Statement[] -> [values] } of the loops above for which `wanted` holds.
isl::union_map descend(const Tree& root, const Path& path,
                       const std::function<bool(const LoopRef&)>& wanted) {
  // Starting from the last filter spares the work on all the statements that it drops.
  std::optional<isl::union_set> relevant;
  const Tree* node = &root;
  bool reshaped = false;
  for (const int position : path) {
    if (const auto* filter = node->as<Filter>())
      relevant = filter->instances.universe();
    reshaped = reshaped || node->as<Extension>() || node->as<Expansion>();
    node = &node->child(position);
  }
  isl::union_set all = root.as<Domain>()->instances;
  if (relevant && !reshaped)
    all = relevant->intersect(all);

  isl::union_map values = isl::union_map::from_domain(all);
  node = &root;
  Path here;
  for (const int position : path) {
    if (const auto* filter = node->as<Filter>()) {
      values = values.intersect_domain(filter->instances);
    } else if (const auto* expansion = node->as<Expansion>()) {
      values = values.apply_domain(expansion->expansion);
    } else if (const auto* extension = node->as<Extension>()) {
      values = values.unite(extension->added.intersect_domain(values.range()).reverse());
    } else if (const auto* band = node->as<Band>()) {
      for (int member = 0; member < std::ssize(band->loops); ++member)
        if (wanted({here, member}))
          values = isl::manage(isl_union_map_flat_range_product(
              values.release(), toMap(band->loops[member].value).release()));
    }
    here.push_back(position);
    node = &node->child(position);
  }
  return values;
}

} // namespace

std::vector<LoopRef> loopsAbove(const Tree& root, const Path& path) {
  std::vector<LoopRef> loops;
  const Tree* node = &root;
  Path here;
  for (const int position : path) {
    appendLoops(*node, here, loops);
    here.push_back(position);
    node = &node->child(position);
  }
  return loops;
}

std::vector<LoopRef> loopsAround(const Tree& root, const LoopRef& loop) {
  std::vector<LoopRef> loops = loopsAbove(root, loop.band);
  for (int member = 0; member < loop.member; ++member)
    loops.push_back({loop.band, member});
  return loops;
}

std::vector<LoopRef> allLoops(const Tree& root) {
  std::vector<LoopRef> loops;
  root.walk([&](const Tree& node, const Path& path) { appendLoops(node, path, loops); });
  return loops;
}

isl::union_set instancesAt(const Tree& root, const Path& path) {
  // Only an extension needs the values of the loops above it.
  Path extended;
  for (Path here; here.size() < path.size(); here.push_back(path[here.size()]))
    if (root.at(here).as<Extension>())
      extended = here;
  return descend(root, path,
                 [&](const LoopRef& loop) { return loop.band.size() < extended.size(); })
      .domain();
}

isl::union_map valuesAt(const Tree& root, const Path& path, const std::vector<LoopRef>& loops) {
  const std::vector<LoopRef> above = loopsAbove(root, path);
  if (loops == above)
    return descend(root, path, [](const LoopRef&) { return true; });
  const isl::union_set instances = instancesAt(root, path);
  isl::union_map values = isl::union_map::from_domain(instances);
  for (const LoopRef& loop : loops) {
    isl::union_map next = toMap(loopAt(root, loop).value);
    if (!instances.is_subset(next.domain()) && std::ranges::count(above, loop) != 0) {
      // Some instances come from an extension or expansion below the loop.
      const auto position = static_cast<int>(std::ranges::find(above, loop) - above.begin());
      next = isl::union_map::empty(next.ctx());
      for (const isl::map& map : mapsOf(valuesAt(root, path, above)))
        next = next.unite(outputDimension(map, position));
    }
    values = isl::manage(isl_union_map_flat_range_product(values.release(), next.release()));
  }
  return values;
}

Path operator+(Path path, int position) {
  path.push_back(position);
  return path;
}

bool isPrefix(const Path& outer, const Path& inner) {
  return outer.size() <= inner.size() && std::equal(outer.begin(), outer.end(), inner.begin());
}

std::string toString(const Path& path) {
  std::string text;
  for (const int position : path)
    text += "/" + std::to_string(position);
  return text.empty() ? "/" : text;
}

std::string toString(const LoopRef& loop) {
  return toString(loop.band) + ":" + std::to_string(loop.member);
}

std::string toString(NodeType type) {
  static constexpr std::array names = {"domain",    "band",      "sequence", "set",
                                       "filter",    "mark",      "context",  "guard",
                                       "extension", "expansion", "leaf"};
  return names.at(static_cast<std::size_t>(type));
}

} // namespace espalier
