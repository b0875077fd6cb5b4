#include "core/emit/temporaries.h"

#include "core/legality/lifetimes.h"
#include "core/model/c_tokens.h"
#include "core/model/isl_context.h"
#include "core/model/names.h"

namespace espalier {
namespace {

class Declarer {
public:
  Declarer(const State& state, const Order& order, const Array& array, AstBlock& ast,
           std::set<std::string>& taken)
      : program_(*state.program), array_(array), taken_(taken),
        name_(array.element.substr(0, array.element.find('['))) {
    for (const Scope& scope : scopesOf(program_, order, array))
      for (std::size_t k = 0; k < scope.depth; ++k)
        scopeLoops_.insert(scope.uses.front().placement->levels[k].place);
    for (const AstCall* call : collect<AstCall>(ast)) {
      if (!uses(*call))
        continue;
      isl::union_set& own =
          lifetimes_.emplace(call, isl::union_set::empty(islContext())).first->second;
      for (const Access& access : call->statement->accesses)
        if (access.array == array.name && access.lifetime)
          own = own.unite(
              call->instances->intersect(access.relation.domain()).apply(*access.lifetime));
    }
  }

  void declareIn(AstBlock& block) {
    const std::vector<AstCall*> users = usersOutsideInnerScopes(block);
    if (users.empty())
      return;
    const std::string name =
        array_.localDepth > 0 && hidesAnother(block) ? unusedName(taken_, name_ + "_2") : name_;
    taken_.insert(name);
    block.declarations.push_back({&array_, name});
    if (name != name_)
      for (AstCall* call : users)
        call->renamed[name_] = name;
  }

private:
  bool uses(const AstCall& call) const {
    return call.statement &&
           std::ranges::count(call.statement->accesses, array_.name, &Access::array) != 0;
  }

  /// Gives the loops that can have it a declaration of their own, and returns the other users.
  std::vector<AstCall*> usersOutsideInnerScopes(AstBlock& block) {
    std::vector<AstCall*> users;
    const auto add = [&](const std::vector<AstCall*>& calls) {
      std::ranges::copy_if(calls, std::back_inserter(users),
                           [&](const AstCall* call) { return uses(*call); });
    };
    for (AstNode& node : block.nodes) {
      const auto* loop = std::get_if<AstLoop>(&node.head);
      if (auto* call = std::get_if<AstCall>(&node.head)) {
        add({call});
      } else if (!loop) {
        add(usersOutsideInnerScopes(node.body));
        add(usersOutsideInnerScopes(node.otherwise));
      } else if (isScopeLoop(*loop) && holdsWholeLifetimes(node.body)) {
        declareIn(node.body);
      } else {
        add(collect<AstCall>(node.body));
        // isl may move part of an iteration out of its loop.
        std::vector<AstLoop*> loops = collect<AstLoop>(node.body);
        loops.push_back(&std::get<AstLoop>(node.head));
        for (AstLoop* inner : loops)
          inner->sharesLocals = inner->sharesLocals || isScopeLoop(*inner);
      }
    }
    return users;
  }

  bool isScopeLoop(const AstLoop& loop) const {
    return loop.origin && scopeLoops_.contains(*loop.origin);
  }

  bool holdsWholeLifetimes(AstBlock& body) const {
    const std::vector<AstCall*> calls = collect<AstCall>(body);
    isl::union_set inside = isl::union_set::empty(islContext());
    isl::union_set outside = inside;
    for (const auto& [call, lifetimes] : lifetimes_) {
      isl::union_set& side = std::ranges::count(calls, call) != 0 ? inside : outside;
      side = side.unite(lifetimes);
    }
    return inside.is_disjoint(outside);
  }

  bool hidesAnother(AstBlock& block) const {
    const auto meansAnother = [&](const AstCall* call) {
      return call->statement && !uses(*call) &&
             namesUsedBy(program_, *call->statement).contains(name_);
    };
    const auto isParameter = [&](const Parameter& parameter) {
      return namesIn(parameter.code).contains(name_);
    };
    return std::ranges::any_of(collect<AstCall>(block), meansAnother) ||
           std::ranges::any_of(program_.region->parameters, isParameter);
  }

  const Program& program_;
  const Array& array_;
  std::set<std::string>& taken_;
  std::string name_;
  std::set<LoopRef> scopeLoops_;
  std::map<const AstCall*, isl::union_set> lifetimes_;
};

} // namespace

void declareTemporaries(const State& state, const Order& order, AstBlock& ast) {
  std::set<std::string> taken = namesUsedBy(*state.program);
  for (const AstLoop* loop : collect<AstLoop>(ast))
    taken.insert(loop->variable);
  for (const Array& array : state.program->arrays)
    if (array.temporary)
      Declarer(state, order, array, ast, taken).declareIn(ast);
}

} // namespace espalier
