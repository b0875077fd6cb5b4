#pragma once

#include "core/model/description.h"

#include <isl/cpp.h>

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace espalier {

/// How isl's AST generator treats a loop.
enum class LoopType { Default, Atomic, Unroll, Separate };

/// Tells a loop from all others through any steps. It is only good for comparing, among states that
/// stem from one call of buildState.
enum class LoopId : unsigned long {};
LoopId newLoopId();

/// One member of a band.
struct Loop {
  std::vector<std::string> names; ///< It answers to all, and is shown by the first.
  isl::union_pw_aff value;        ///< { Statement[] -> [value] }, counting upward.
  Lines lines;
  bool parallel = false;   ///< Its iterations run on threads.
  bool vector = false;     ///< Its iterations run in SIMD lanes.
  bool coincident = false; ///< A claim for isl's tools; never trusted.
  bool asserted = false;   ///< A step set `coincident`, so verdicts check it.
  long tileSize = 0;       ///< For a loop over tiles.
  long held = 0;           ///< With `vector`: the iterations in a block; 0 for one vector.
  LoopType type = LoopType::Default;
  LoopType isolatedType = LoopType::Default; ///< Within the band's isolated part.
  /// The copies that distributing or sinking makes share its id; a fused loop has the ids of both.
  std::vector<LoopId> ids = {newLoopId()};

  const std::string& name() const { return names.front(); }
  LoopId id() const { return ids.front(); }
  bool has(LoopId id) const;
};

struct Domain {
  isl::union_set instances;
};
struct Band {
  std::vector<Loop> loops;
  bool permutable = false;          ///< A claim for isl's tools; never trusted.
  std::optional<isl::set> isolated; ///< { isolate[[outer values] -> [the band's values]] }
  bool asserted = false;            ///< A step set `permutable`, so verdicts check it.
};
struct Sequence {};
/// A `set` node: its children run in any order.
struct Unordered {};
struct Filter {
  isl::union_set instances;
};
struct Mark {
  std::string name;
};
struct Context {
  isl::set values;
}; ///< { [outer values] }
struct Guard {
  isl::set values;
}; ///< { [outer values] }
struct Extension {
  isl::union_map added;
}; ///< { [outer values] -> Statement[] }
struct Expansion {
  isl::union_pw_multi_aff contraction; ///< { Statement[] -> Group[] }
  isl::union_map expansion;            ///< { Group[] -> Statement[] }
};
struct Leaf {};

/// Child positions from the root, which is the domain node.
using Path = std::vector<int>;

/// An immutable schedule tree with isl's node types. Copies and edits share their unchanged parts.
class Tree {
public:
  /// In the order of NodeType.
  using Content = std::variant<Domain, Band, Sequence, Unordered, Filter, Mark, Context, Guard,
                               Extension, Expansion, Leaf>;

  /// A leaf.
  Tree();
  Tree(Content content, std::vector<Tree> children);
  Tree(Content content, const Tree& child);

  NodeType type() const;
  const Content& content() const;
  template <typename T>
  const T* as() const {
    return std::get_if<T>(&content());
  }
  /// Whether this is a sequence or a set.
  bool branches() const { return type() == NodeType::Sequence || type() == NodeType::Set; }

  const std::vector<Tree>& children() const;
  const Tree& child(int position = 0) const { return children().at(position); }
  const Tree& at(const Path& path) const;

  Tree withChild(int position, const Tree& child) const;
  Tree withContent(Content content) const { return {std::move(content), children()}; }
  Tree replaced(const Path& path, const Tree& subtree) const;

  /// Whether the two are one object, as the parts are that an edit left alone.
  bool sameTree(const Tree& other) const { return node_ == other.node_; }
  /// The same for the top node alone.
  bool sameContent(const Tree& other) const { return &content() == &other.content(); }

  /// Calls `visit` on each node, parents first.
  void walk(const std::function<void(const Tree&, const Path&)>& visit) const;

private:
  struct Node;
  explicit Tree(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  std::shared_ptr<const Node> node_;
};

/// A loop's place in a tree.
struct LoopRef {
  Path band;
  int member = 0;
  auto operator<=>(const LoopRef&) const = default;
};

const Loop& loopAt(const Tree& root, const LoopRef& loop);
/// The loops around the node at `path`, outermost first; a band's own are not among them.
std::vector<LoopRef> loopsAbove(const Tree& root, const Path& path);
std::vector<LoopRef> loopsAround(const Tree& root, const LoopRef& loop);
std::vector<LoopRef> allLoops(const Tree& root);
/// The instances that reach the node at `path`.
isl::union_set instancesAt(const Tree& root, const Path& path);
/// { Statement[] -> [values of `loops`] } for the instances that reach `path`, below those loops.
isl::union_map valuesAt(const Tree& root, const Path& path, const std::vector<LoopRef>& loops);

Path operator+(Path path, int position);
bool isPrefix(const Path& outer, const Path& inner);
/// "/0/1", and "/0/1:0" for a loop.
std::string toString(const Path& path);
std::string toString(const LoopRef& loop);
/// As isl's YAML spells it.
std::string toString(NodeType type);

} // namespace espalier
