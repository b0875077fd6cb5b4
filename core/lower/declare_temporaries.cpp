#include "core/legality/lifetimes.h"
#include "core/lower/elements.h"
#include "core/lower/source_sharing.h"
#include "core/model/isl_context.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;

class Declarer {
public:
  Declarer(Lowering& lowering, const Array& array, const Block& loops)
      : lowering_(lowering), array_(array), name_(rootOf(array.element)->text) {
    for (const Scope& scope : scopesOf(lowering.program, lowering.order, array))
      for (std::size_t k = 0; k < scope.depth; ++k)
        scopeLoops_.insert(scope.uses.front().placement->levels[k].place);
    for (const code::Instance* instance : collect<code::Instance>(loops)) {
      if (!uses(*instance))
        continue;
      isl::union_set& own =
          lifetimes_.emplace(instance, isl::union_set::empty(islContext())).first->second;
      for (const Access& access : instance->statement->accesses)
        if (access.array == array.name && access.lifetime)
          own = own.unite(
              instance->points->intersect(access.relation.domain()).apply(*access.lifetime));
    }
  }

  void run(Block& loops) {
    place(loops);
    // Inserting moves the nodes, so it waits until all is placed, and goes from the inside out.
    for (auto& [block, declaration] : declarations_)
      block->insert(std::ranges::find_if_not(*block, isDeclaration), {std::move(declaration)});
  }

private:
  static bool isDeclaration(const code::Node& node) { return node.as<code::Declare>() != nullptr; }

  void place(Block& block) {
    const std::vector<code::Instance*> users = usersOutsideInnerScopes(block);
    if (users.empty())
      return;
    Expr variable = variableOf(array_, lowering_.parameters);
    const std::vector<std::string>& reserved = lowering_.program.region->source.reserved;
    if (array_.localDepth > 0 ? hidesAnother(block) : std::ranges::count(reserved, name_) > 0)
      variable.text = lowering_.freshName(name_ + "_2");
    declarations_.emplace_back(&block, code::Declare{.variable = variable, .array = &array_});
    for (code::Instance* instance : users)
      instance->code = rewritten(instance->code, [&](const Expr& node) -> std::optional<Expr> {
        if (node.kind != Expr::Kind::Variable || node.text != name_ ||
            (variable.text == name_ && node.type.unqualified() == variable.type))
          return std::nullopt;
        Expr renamed = variable;
        renamed.reference = node.reference;
        return renamed;
      });
  }

  bool uses(const code::Instance& instance) const {
    return instance.statement &&
           std::ranges::count(instance.statement->accesses, array_.name, &Access::array) != 0;
  }

  /// Gives the loops that can have it a declaration of their own, and returns the other users.
  std::vector<code::Instance*> usersOutsideInnerScopes(Block& block) {
    std::vector<code::Instance*> users;
    const auto add = [&](const std::vector<code::Instance*>& instances) {
      std::ranges::copy_if(instances, std::back_inserter(users),
                           [&](const code::Instance* instance) { return uses(*instance); });
    };
    for (code::Node& node : block) {
      For* loop = node.as<For>();
      if (code::Instance* instance = node.as<code::Instance>()) {
        add({instance});
      } else if (!loop) {
        add(usersOutsideInnerScopes(node.body));
        add(usersOutsideInnerScopes(node.otherwise));
      } else if (isScopeLoop(*loop) && holdsWholeLifetimes(node.body)) {
        place(node.body);
      } else {
        add(collect<code::Instance>(node.body));
        // isl may move part of an iteration out of its loop.
        std::vector<For*> loops = collect<For>(node.body);
        loops.push_back(loop);
        for (For* inner : loops)
          inner->sharesLocals = inner->sharesLocals || isScopeLoop(*inner);
      }
    }
    return users;
  }

  bool isScopeLoop(const For& loop) const {
    return loop.origin && scopeLoops_.contains(*loop.origin);
  }

  bool holdsWholeLifetimes(const Block& body) const {
    const std::vector<const code::Instance*> instances = collect<code::Instance>(body);
    isl::union_set inside = isl::union_set::empty(islContext());
    isl::union_set outside = inside;
    for (const auto& [instance, lifetimes] : lifetimes_) {
      isl::union_set& side = std::ranges::count(instances, instance) != 0 ? inside : outside;
      side = side.unite(lifetimes);
    }
    return inside.is_disjoint(outside);
  }

  bool hidesAnother(const Block& block) const {
    const auto meansAnother = [&](const code::Instance* instance) {
      return !uses(*instance) && namesIn(instance->code).contains(name_);
    };
    const auto isParameter = [&](const Parameter& parameter) {
      return mentions(parameter.code, name_);
    };
    return std::ranges::any_of(collect<code::Instance>(block), meansAnother) ||
           std::ranges::any_of(lowering_.program.region->parameters, isParameter);
  }

  Lowering& lowering_;
  const Array& array_;
  std::string name_;
  std::set<LoopRef> scopeLoops_;
  std::map<const code::Instance*, isl::union_set> lifetimes_;
  std::vector<std::pair<Block*, code::Declare>> declarations_;
};

} // namespace

void declareTemporaries(Lowering& lowering, Lowered& code) {
  for (const Array& array : lowering.program.arrays)
    if (array.temporary)
      Declarer(lowering, array, code.loops).run(code.loops);
  markSplitIterations(lowering, code.loops);
}

} // namespace espalier
