#include "core/legality/source_promises.h"
#include "core/lower/source_sharing.h"

namespace espalier {
namespace {

using code::Block;
using code::collect;
using code::For;
using code::Node;

class ClauseKeeper {
public:
  explicit ClauseKeeper(const Lowering& lowering) : lowering_(lowering) {}

  void visit(Block& block) {
    for (Node& node : block) {
      if (node.as<For>() && node.as<For>()->threads)
        keep(node);
      visit(node.body);
      visit(node.otherwise);
    }
  }

  /// Whether each construct that needs its own assignment of iterations to threads has it.
  bool keptPinned() const {
    return std::ranges::all_of(
        lowering_.program.region->threading.shares,
        [&](const WorkShare& share) { return !share.pinned || asWritten_.contains(&share); });
  }

private:
  void keep(Node& node) {
    For& loop = *node.as<For>();
    // A later pass may have put a declaration between the loops.
    loop.collapse =
        std::min(loop.collapse, static_cast<int>(collapsibleLoops(lowering_, node).size()));
    const WorkShare* share = onlyShareIn(lowering_, {node});
    const bool same = share && sharesAsWritten(lowering_, node, *share);
    if (same)
      asWritten_.insert(share);
    // The last iteration of another loop need not be the last that assigns the variable.
    for (DataClause& clause : loop.copies)
      if (clause.kind == DataClause::Kind::LastPrivate && !same)
        clause.op = "conditional";
    // Outside the user's file, a variable that only a clause names is not there.
    const auto isMissing = [&](const std::string& name) {
      const auto& variables = lowering_.program.region->variables;
      return !lowering_.options.inSource && !lowering_.options.loopsOnly &&
             std::ranges::count(variables, name, &Variable::name) == 0;
    };
    if (share && std::ranges::any_of(share->construct.names, isMissing))
      return;
    if (share && !share->construct.schedule.empty()) {
      // A chunk size counts the source's iterations, of which a tile has many.
      const bool tiled = loopAt(lowering_.state.tree, *loop.origin).tileSize > 1;
      loop.schedule = tiled ? share->construct.unchunked : share->construct.schedule;
    }
    if (!share || loop.inTeam)
      return;
    // A buffer on the heap has parts for the usual number of threads.
    const bool buffered =
        std::ranges::any_of(collect<code::Declare>(node.body), [](const code::Declare* declared) {
          return declared->array && declared->variable.type.isPointer() && declared->value;
        });
    for (const TeamClause& clause : share->construct.teamClauses)
      if (!buffered || clause.kind != TeamClause::Kind::NumThreads)
        loop.teamClauses.push_back(clause.text);
  }

  const Lowering& lowering_;
  std::set<const WorkShare*> asWritten_;
};

} // namespace

void keepSourceClauses(Lowering& lowering, Lowered& code) {
  ClauseKeeper keeper(lowering);
  if (!lowering.program.region->threading.shares.empty())
    keeper.visit(code.loops);
  if (!keeper.keptPinned() || lowering.program.differsWithOpenMp)
    requireSerialBuild(code.guard);
}

} // namespace espalier
