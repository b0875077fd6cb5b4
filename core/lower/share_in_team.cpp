// Every thread of a team runs the code of such a region. The "team level" is what lies outside the
// loops that the threads share: all of them pass through it, in step.

#include "core/legality/source_promises.h"
#include "core/lower/helpers.h"
#include "core/lower/source_sharing.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::Declare;
using code::For;
using code::Node;
using code::TeamDirective;

/// Who must run the statements in some code.
struct Runners {
  bool team = false;  ///< It has a loop that the threads share.
  bool every = false; ///< It has a statement that each thread runs.
  bool one = false;   ///< It has one that must run once.

  bool mixed() const { return team || (every && one); }
};

Runners runnersOf(const Lowering& lowering, const Block& block) {
  Runners runners;
  runners.team = std::ranges::any_of(collect<For>(block), &For::threads);
  for (const Statement* statement : statementsIn(lowering, block))
    (statement->replicated ? runners.every : runners.one) = true;
  return runners;
}

bool endsWithBarrier(const Block& block) {
  if (block.empty())
    return false;
  const auto* directive = block.back().as<TeamDirective>();
  const For* loop = block.back().as<For>();
  return (directive && directive->kind == TeamDirective::Kind::Barrier) || (loop && loop->threads);
}

void addBarrier(Block& block) {
  if (!endsWithBarrier(block))
    block.push_back({TeamDirective{}});
}

class TeamSharer {
public:
  explicit TeamSharer(Lowering& lowering)
      : lowering_(lowering), program_(lowering.program), threading_(program_.region->threading) {}

  /// If the threads share just the source's loops as the source does, they need to wait only where
  /// it has them wait. Returns whether that is so.
  bool keepAsWritten(Block& loops) const {
    std::vector<Node*> shared;
    for (Node& node : loops) {
      Node* inner = &node;
      while (inner->as<code::If>() && inner->body.size() == 1 && inner->otherwise.empty())
        inner = &inner->body.front();
      if (inner->as<For>() && inner->as<For>()->threads)
        shared.push_back(inner);
      else if (!isOwnAssignment(node))
        return false;
    }
    if (!threading_.alwaysShares || threading_.hasBarriers ||
        shared.size() != threading_.shares.size())
      return false;
    for (std::size_t at = 0; at < shared.size(); ++at)
      if (!sharesAsWritten(lowering_, *shared[at], threading_.shares[at]))
        return false;
    for (std::size_t at = 0; at < shared.size(); ++at)
      shared[at]->as<For>()->nowait = threading_.shares[at].construct.nowait;
    return true;
  }

  /// Leaves what must run once to the master thread, and lets the threads wait after each part.
  void share(Block& block, bool inLoop) {
    shareTemporaries(block);
    Block done;
    Block once;
    const auto flush = [&] {
      if (once.empty())
        return;
      checkRunOnce(once, inLoop);
      done.push_back({TeamDirective{TeamDirective::Kind::Master}, std::exchange(once, {})});
      addBarrier(done);
    };
    for (Node& node : block) {
      const Runners runners = runnersOf(lowering_, {node});
      if (!runners.mixed() && !runners.every && (runners.one || assignsShared(node))) {
        once.push_back(std::move(node));
        continue;
      }
      flush();
      const For* loop = node.as<For>();
      const bool descends = runners.mixed() && !(loop && loop->threads);
      if (descends) {
        failed_ |= loop && loop->lanes > 0;
        share(node.body, inLoop || loop);
        share(node.otherwise, inLoop || loop);
      }
      const bool waits = !runners.mixed() && readsWhatOthersWrite(node);
      done.push_back(std::move(node));
      if (waits)
        addBarrier(done);
    }
    flush();
    block = std::move(done);
  }

  bool failed() const { return failed_; }

private:
  bool isPerThread(const std::string& name) const {
    return std::ranges::count(threading_.perThread, name) > 0;
  }

  /// Whether it only gives the thread's own iterators their final values.
  bool isOwnAssignment(const Node& node) const {
    return statementsIn(lowering_, {node}).empty() && !assignsShared(node);
  }

  bool assignsShared(const Node& node) const {
    const Block alone = {node};
    return std::ranges::any_of(collect<code::Evaluate>(alone), [&](const code::Evaluate* one) {
      const Expr& expr = one->expr;
      return !expr.stores() || expr[0].kind != Expr::Kind::Variable || !isPerThread(expr[0].text);
    });
  }

  bool readsWhatOthersWrite(const Node& node) const {
    const Block alone = {node};
    std::set<const Statement*> statements = statementsIn(lowering_, alone);
    for (const code::Instance* instance : collect<code::Instance>(alone))
      statements.insert(instance->statement);
    for (const Statement* statement : statements)
      for (const Access& access : statement->accesses)
        if (const Array& array = program_.array(access.array);
            program_.writes(array) &&
            (shared_.contains(array.name) || !espalier::isPerThread(program_, array)))
          return true;
    return false;
  }

  /// One thread cannot leave a loop for all, nor copy each thread's own array.
  void checkRunOnce(const Block& block, bool inLoop) {
    for (const Statement* one : statementsIn(lowering_, block)) {
      const Statement& statement = *one;
      failed_ |= inLoop && !statement.exits.empty();
      failed_ |=
          statement.generated && std::ranges::any_of(statement.accesses, [&](const Access& access) {
            const Array& array = program_.array(access.array);
            return espalier::isPerThread(program_, array) && !array.temporary;
          });
    }
  }

  /// Whether statements that each thread runs use the array, and whether others write it.
  std::pair<bool, bool> usersOf(const std::string& array) const {
    bool every = false;
    bool once = false;
    for (const Statement& statement : program_.statements)
      for (const Access& access : statement.accesses)
        if (access.array == array) {
          every |= statement.replicated;
          once |= !statement.replicated && access.writes();
        }
    return {every, once};
  }

  /// Whether the source declares the temporary at the team level, so each thread has its own.
  bool isOwnInSource(const Array& array) const {
    return espalier::isPerThread(program_, array) &&
           std::ranges::none_of(program_.statements, [&](const Statement& statement) {
             const WorkShare* share = shareOf(program_, statement);
             return share && array.localDepth > share->depth &&
                    std::ranges::count(statement.accesses, array.name, &Access::array) > 0;
           });
  }

  /// A declaration cannot go into the master's block with its statement.
  void separateDeclarations(Block& block) const {
    for (auto node = block.begin(); node != block.end(); ++node) {
      code::Instance* instance = node->as<code::Instance>();
      if (!instance || !instance->declares || instance->made || instance->statement->replicated)
        continue;
      instance->declares = false;
      const Expr& target = instance->code[0];
      const auto write = std::ranges::find_if(instance->statement->accesses, &Access::writes);
      node = block.insert(
                 node, {Declare{.variable = build::variable(target.text, target.type.unqualified()),
                                .array = &program_.array(write->array)}}) +
             1;
    }
  }

  /// Each thread declares the temporaries of the team level, so they all use those of one thread.
  void shareTemporaries(Block& block) {
    separateDeclarations(block);
    for (std::size_t at = 0; at < block.size(); ++at) {
      Declare* declared = block[at].as<Declare>();
      if (!declared || !declared->array || isOwnInSource(*declared->array))
        continue;
      const auto [every, once] = usersOf(declared->array->name);
      failed_ |= every && once;
      if (every || !once)
        continue;
      shared_.insert(declared->array->name);
      const Expr variable = declared->variable;
      const bool onHeap = variable.type.isPointer() && declared->array->rank() > 0;
      const bool scalar = !onHeap && !variable.type.isArray();
      declared->variable.text = lowering_.freshName(variable.text + "_mine");
      declared->variable.type.isRestrict = false;
      const Expr address =
          scalar ? build::unary(Operator::AddressOf, declared->variable) : declared->variable;
      const Expr pointer = build::variable(variable.text, address.type.decayed());
      Block rest(block.begin() + static_cast<long>(at) + 1, block.end());
      code::rewriteAll(rest, [&](const Expr& node) -> std::optional<Expr> {
        if (node.kind != Expr::Kind::Variable || node.text != variable.text)
          return std::nullopt;
        return scalar ? build::unary(Operator::Dereference, pointer) : pointer;
      });
      block.resize(++at);
      block.push_back(
          {Declare{pointer, build::cast(pointer.type, build::call(helper::teamPointer, {address},
                                                                  Type::pointerTo({})))}});
      code::append(block, std::move(rest));
    }
  }

  Lowering& lowering_;
  const Program& program_;
  const Threading& threading_;
  std::set<std::string> shared_; ///< The temporaries that the threads reach through a pointer.
  bool failed_ = false;
};

} // namespace

void shareInTeam(Lowering& lowering, Lowered& code) {
  if (!lowering.program.region->threading.team)
    return;
  TeamSharer sharer(lowering);
  if (sharer.keepAsWritten(code.loops))
    return;
  code.team = Lowered::Team::Rearranged;
  if (const Runners all = runnersOf(lowering, code.loops); all.team || all.every)
    sharer.share(code.loops, false);
  else
    code.loops = {{TeamDirective{TeamDirective::Kind::Master}, std::move(code.loops)}};
  addBarrier(code.loops);
  if (sharer.failed())
    requireSerialBuild(code.guard);
}

} // namespace espalier
