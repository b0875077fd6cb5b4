#include "core/legality/data_bounds.h"
#include "core/steps/steps.h"
#include "core/steps/storage.h"

namespace espalier {
namespace {

/// The names that the statement uses other than in affine subscripts.
std::set<std::string> namesUsedAsValues(const Statement& statement) {
  return namesIn(rewritten(*statement.body, [&](const Expr& node) {
    const bool affine =
        node.reference >= 0 && std::ranges::any_of(statement.accesses, [&](const Access& access) {
          return access.exact && access.reference == node.reference;
        });
    return affine ? std::optional(build::integer(0)) : std::nullopt;
  }));
}

class Hoister {
public:
  Hoister(const State& state, const Statement& statement)
      : state_(state), statement_(statement),
        index_(state.program->indexOf(statement.domain.space())), aim_("hoist " + statement.name),
        order_(*state.program, state.tree) {}

  State run() {
    requireSoundOrder(state_, aim_);
    if (!statement_.body)
      fail("what it computes is not known");
    if (order_.of(index_).size() != 1)
      fail("it does not stand in just one place");
    const Placement& placement = order_.of(index_).front();
    const std::vector<LoopRef> around = loopsAbove(state_.tree, placement.leaf);
    if (around.empty())
      fail("it is in no loop");
    loop_ = around.back();
    if (!statement_.unknownCalls.empty() || statement_.touchesAnything)
      fail("its effects are not known");
    if (const auto loop = loopOnDataWithin(statement_, placement, placement.levels.size()))
      fail(fmt::format("whether it runs depends on data, as the end of {} does", *loop));
    if (!statement_.strides.empty())
      fail("a loop around it has a step that is no constant");
    uses_ = accessesBelow(state_, order_, loop_);
    for (const LoopAccess& use : uses_)
      if (use.placement->statement == index_)
        requireUnseen(state_, order_, use, aim_);
    const isl::map outer = placement.values(placement.levelOf(loop_));
    requireSameWork(outer.intersect_params(state_.program->context));
    requireNoInterference();
    return moved(outer);
  }

private:
  [[noreturn]] void fail(const std::string& why) const {
    throw NotApplicable(fmt::format("cannot {}: {}", aim_, why), statement_.lines.first);
  }

  const std::string& loopName() const { return nameOf(state_, loop_); }
  const std::string& labelOf(const Access& access) const {
    return state_.program->array(access.array).label;
  }

  static bool isConstant(const isl::map& outer, const isl::map& function) {
    return outer.apply_range(outer.reverse()).apply_range(function).is_subset(function);
  }

  void requireSameWork(const isl::map& outer) const {
    for (const Access& access : statement_.accesses)
      if (!isConstant(outer, access.relation))
        fail(fmt::format("it {} another element of {} in each iteration of {}",
                         access.writes() ? "writes" : "reads", labelOf(access), loopName()));
    const std::set<std::string> used = namesUsedAsValues(statement_);
    const auto require = [&](const std::string& name, const isl::pw_aff& value) {
      if (used.contains(name) && !isConstant(outer, value.as_map()))
        fail(fmt::format("its value depends on {}", name));
    };
    for (int position = 0; const Iterator& iterator : statement_.iterators)
      require(iterator.name, dimension(statement_.domain.space(), position++));
    for (const Binding& binding : statement_.bindings)
      require(binding.name, binding.value);
  }

  void requireNoInterference() const {
    for (const LoopAccess& own : uses_) {
      for (const LoopAccess& other : uses_) {
        if (own.placement->statement != index_ || own.access->array != other.access->array ||
            (!own.access->writes() && !other.access->writes()))
          continue;
        const isl::map meet = own.touched.apply_range(other.touched.reverse())
                                  .intersect(own.outer.apply_range(other.outer.reverse()))
                                  .intersect_params(state_.program->context);
        const int who = other.placement->statement;
        const std::string& name = state_.program->statements[who].name;
        if (meet.is_empty() || (who == index_ && own.access->writes()))
          continue;
        if (!own.access->writes())
          fail(who == index_ ? fmt::format("it reads its own result in {}", labelOf(*own.access))
                             : fmt::format("it reads {}, which {} changes inside {}",
                                           labelOf(*own.access), name, loopName()));
        if (other.access->writes())
          fail(fmt::format("{} also writes {} inside {}", name, labelOf(*own.access), loopName()));
        if (!meet.range().is_subset(meet.intersect(order_.inOrder(index_, who)).range()))
          fail(fmt::format("{} reads {} before its first run", name, labelOf(*own.access)));
      }
    }
  }

  /// A variable that lived for an iteration now has to last for the whole loop.
  void lengthenLifetimes(Program& program, const isl::map& outer) const {
    for (const Access& written : statement_.accesses) {
      if (!written.lifetime || isConstant(outer, *written.lifetime))
        continue;
      for (int index = 0; index < std::ssize(program.statements); ++index)
        for (const Access& access : program.statements[index].accesses)
          if (access.array == written.array &&
              (order_.of(index).size() != 1 ||
               !isPrefix(loop_.band, order_.of(index).front().leaf)))
            fail(fmt::format("{} is also used outside {}", labelOf(written), loopName()));
      for (const LoopAccess& use : uses_)
        if (use.access->array == written.array)
          program.statements[use.placement->statement].accesses[use.position].lifetime = use.outer;
    }
  }

  State moved(const isl::map& outer) const {
    Program program = *state_.program;
    lengthenLifetimes(program, outer);
    Statement& once = program.statements[index_];
    once.domain = outer.reverse().lexmin().range().coalesce();
    for (Access& access : once.accesses)
      access.relation = access.relation.intersect_domain(once.domain);

    auto [tree, path] = startBand(state_.tree, loop_);
    const isl::union_set own = once.domain.space().universe_set();
    const isl::union_set others = instancesAt(tree, path).subtract(own);
    std::vector<Branch> branches = {{own, Tree()}};
    if (!others.is_empty())
      branches.emplace_back(others.universe(), pruned(tree.at(path), others));
    tree = tree.replaced(path, sequenceOf(branches));
    return asReference(
        program,
        tree.withContent(Domain{tree.as<Domain>()->instances.subtract(own).unite(once.domain)}));
  }

  const State& state_;
  const Statement& statement_;
  int index_;
  std::string aim_;
  Order order_;
  LoopRef loop_;
  std::vector<LoopAccess> uses_;
};

} // namespace

State hoistStatement(const State& state, const Statement& statement) {
  return Hoister(state, statement).run();
}

} // namespace espalier
