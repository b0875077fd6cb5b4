// What keeps a nest out of vectors, or would make them take their lanes one by one.

#include "core/lower/even_choices.h"
#include "core/lower/plain_statements.h"
#include "core/lower/speculation.h"
#include "core/model/isl_tools.h"
#include "core/model/library_calls.h"
#include "core/search/planner/passes.h"

#include <cmath>

namespace espalier::planner {
namespace {

using Kind = Expr::Kind;

/// As vectors get it; none if they cannot.
std::optional<Expr> plainBodyOf(const Statement& statement) {
  const auto own = [](const std::string& name) { return "own " + name; };
  const std::optional<PlainStatement> plain = statement.body && statement.unknownCalls.empty()
                                                  ? plainFormOf(*statement.body, own)
                                                  : std::nullopt;
  return plain ? std::optional(plain->code) : std::nullopt;
}

/// How many instances of the loop's main statement run for each of this one.
double rarityOf(const Survey& survey, const Placement& one, const LoopRef& loop) {
  return survey.work(survey.mainOf(loop)) / survey.work(one);
}

/// Of a struct, only a copy from an array can be taken apart into its numbers.
bool changesLocalRecord(const Expr& node) {
  const Expr* root = node.stores() ? rootOf(node[0]) : nullptr;
  return root && root->type.kind == Type::Kind::Record && pointersOn(node[0]).empty() &&
         (node[0].meaning().kind != Kind::Variable || !rootOf(node[1]));
}

/// Follows what differs among the iterations of a loop through its statements, in their order.
class Divergence {
public:
  Divergence(const Survey& survey, const Target& target, const LoopRef& loop)
      : survey_(survey), target_(target), loop_(loop) {}

  bool branchesByLane() {
    // A branch for each lane takes as long as many operations on whole vectors.
    constexpr double operationsPerBranch = 8;
    bool found = false;
    // The second round sees what a later statement hands to an earlier one.
    for (int round = 0; round < 2; ++round) {
      for (const Placement* one : survey_.inside(loop_)) {
        enter(*one);
        const bool branches = visit(*plainBodyOf(*statement_), false);
        found = found || (branches && rarityOf(survey_, *one, loop_) < operationsPerBranch);
      }
    }
    return found || misfit_;
  }

private:
  void enter(const Placement& placement) {
    statement_ = &survey_.statementOf(placement);
    const std::vector<LoopShape>& loops = survey_.shape(placement).loops;
    const auto own = std::ranges::find(loops, loop_, &LoopShape::place);
    const auto step = [&](std::size_t at) { return own == loops.end() ? 0 : own->direction[at]; };
    for (std::size_t at = 0; at < statement_->iterators.size(); ++at)
      lanes_.follow(statement_->iterators[at].name, std::lround(step(at)));
    for (const Binding& binding : statement_->bindings) {
      double stride = 0;
      for (const isl::aff& piece : piecesOf(binding.value)) {
        double sum = 0;
        for (std::size_t at = 0; at < statement_->iterators.size(); ++at)
          sum += step(at) * toDouble(isl::manage(isl_aff_get_coefficient_val(
                                piece.get(), isl_dim_in, static_cast<int>(at))));
        stride = sum != 0 ? sum : stride;
      }
      lanes_.follow(binding.name, std::lround(stride));
    }
  }

  /// Whether some element is reached with a test for each lane. Only some lanes get to a node that
  /// is `masked`.
  bool visit(const Expr& expr, bool masked) {
    const Expr& node = expr.meaning();
    if (node.stores() && node[0].meaning().kind == Kind::Variable &&
        (masked || lanes_.varies(node))) {
      lanes_.own(node[0].meaning().text, {});
      misfit_ = misfit_ || !(fitsLanes(node[0].type) || node[0].type.kind == Type::Kind::Record);
    }
    bool found = masked && needsTest(node);
    const bool chooses = node.kind == Kind::If || node.kind == Kind::Select ||
                         node.is(Operator::And) || node.is(Operator::Or);
    const bool splits = chooses && lanes_.varies(node[0]) &&
                        (node.kind == Kind::Binary || !evenChoiceIn(node, lanes_));
    for (const Expr& operand : node.operands)
      found = visit(operand, masked || (splits && &operand != &node[0])) || found;
    return found;
  }

  bool needsTest(const Expr& element) const {
    return element.reference >= 0 &&
           std::ranges::any_of(statement_->accesses, [&](const Access& access) {
             if (access.reference != element.reference || access.lifetime || access.certainIfRun ||
                 lanes_.suitsMasks(element, target_))
               return false;
             return access.writes() ||
                    (lanes_.varies(element) && !canAlwaysBeRead(*survey_.state().program, access));
           });
  }

  const Survey& survey_;
  const Target& target_;
  const LoopRef& loop_;
  const Statement* statement_ = nullptr;
  bool misfit_ = false; ///< A variable that differs among the lanes fits no vector.
  Lanes lanes_{Expr(), 0, 1, 2, {}};
};

} // namespace

bool suitsLanes(const Draft& draft, const Tracked& top) {
  const Survey& survey = draft.survey();
  const LoopRef loop = draft.find(top);
  return std::ranges::all_of(survey.inside(loop), [&](const Placement* one) {
    const std::optional<Expr> body = plainBodyOf(survey.statementOf(*one));
    const bool hot = rarityOf(survey, *one, loop) < 2;
    bool suits = body.has_value();
    if (suits)
      forEachNode(*body, [&](const Expr& node) {
        const bool slow = (node.kind == Kind::Call && libraryFunctionOf(node).empty()) ||
                          (node.type.isFloating() && !fitsLanes(node.type));
        suits = suits && !changesLocalRecord(node) && !(hot && slow);
      });
    return suits;
  });
}

bool branchesByLane(const Draft& draft, const Tracked& lanes) {
  const LoopRef loop = draft.find(lanes);
  return Divergence(draft.survey(), draft.goal().target, loop).branchesByLane();
}

} // namespace espalier::planner
