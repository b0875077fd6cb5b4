#include "core/frontend/c/threading.h"

#include "core/frontend/c/thread_variables.h"
#include "core/frontend/c/threads.h"

#include <fmt/format.h>
#include <llvm/ADT/SetVector.h>

namespace espalier::c {
namespace {

using Kind = Construct::Kind;

const char* const innerLoopsLoad = "The loops inside it form regions of their own.";

bool transformsLoop(const LoopDirective& directive) {
  return directive.kind != LoopDirective::Kind::OpenMp &&
         directive.kind != LoopDirective::Kind::Vectorize &&
         directive.kind != LoopDirective::Kind::Distribute;
}

/// A region is of one of two kinds. Either one thread runs it, and its directives start their own
/// teams; or all threads of a team run it, and its directives share out work among them.
class ThreadingReader {
public:
  ThreadingReader(RegionDescription& region, const Nest& nest, const Scope& scope)
      : region_(region), threading_(region.threading), nest_(nest), scope_(scope),
        unit_(scope.unit), all_(constructsIn(scope.function, scope.facts, unit_)),
        variables_(all_, nest, scope), team_(variables_.teamAt(region.source.span.begin)) {
    const Span span = region.source.span;
    for (const PlacedConstruct& construct : all_)
      if (span.begin <= construct.pragma->offset && construct.pragma->offset < span.end)
        own_.push_back(&construct);
      else if (construct.statement == unwrapped(scope.items.front()) &&
               (construct.sharesLoop() || scope.items.size() > 1))
        refuse(construct, "is under an #if that holds other code too");
  }

  void read() {
    threading_.team = llvm::any_of(own_, [&](const PlacedConstruct* construct) {
      return (*construct)->kind == Kind::For && !startedTeamAt(construct->pragma->offset);
    });
    for (const PlacedConstruct* construct : own_)
      readConstruct(*construct);
    for (size_t index = 0; index < nest_.statements.size(); ++index)
      readStatement(nest_.statements[index], region_.statements.at(index));
    if (threading_.team)
      describeTeam();
    for (size_t index = 0; index < shares_.size(); ++index)
      threading_.shares[index].pinned = (*shares_[index])->isStatic && dependsOnThread(index);
    listClauseVariables();
  }

private:
  int offsetOf(const Stmt* node) const { return unit_.offset(node->getBeginLoc()); }

  bool isOwn(const PlacedConstruct* construct) const { return llvm::is_contained(own_, construct); }

  /// The region's own `parallel` around the offset, or null.
  const PlacedConstruct* startedTeamAt(int offset) const {
    const PlacedConstruct* team = variables_.teamAt(offset);
    return isOwn(team) ? team : nullptr;
  }

  /// The position of the share around the offset, or -1.
  int shareAt(int offset) const {
    const auto found = llvm::find_if(
        shares_, [&](const PlacedConstruct* construct) { return construct->holds(offset); });
    return found == shares_.end() ? -1 : static_cast<int>(found - shares_.begin());
  }

  int depthAt(int offset) const {
    return static_cast<int>(llvm::count_if(nest_.loops, [&](const Stmt* loop) {
      return unit_.extent(loop).begin < offset && offset < unit_.extent(loop).end;
    }));
  }

  [[noreturn]] void refuse(Refusal refusal, int offset) const {
    refusal.item = static_cast<int>(llvm::count_if(
        scope_.items, [&](const Stmt* item) { return unit_.extent(item).end <= offset; }));
    throw refusal;
  }

  [[noreturn]] void refuse(const PlacedConstruct& construct, const std::string& what) const {
    refuse(construct.refusal(what, innerLoopsLoad), construct.pragma->offset);
  }

  bool isInStatement(int offset) const {
    return llvm::any_of(nest_.statements, [&](const Statement& statement) {
      return offsetOf(statement.code.front()) < offset &&
             offset < unit_.extent(statement.code.back()).end;
    });
  }

  void readConstruct(const PlacedConstruct& construct) {
    const int offset = construct.pragma->offset;
    const Kind kind = construct->kind;
    const bool shared = shareAt(offset) >= 0;
    if (kind == Kind::Other && !construct.statement)
      return; // If this build has it, the region's span is refused.
    if (kind == Kind::Other)
      refuse(construct, "has no model");
    if (construct->privateByDefault)
      refuse(construct, "makes variables private by default");
    if (kind == Kind::Exclusion && !shared)
      refuse(construct, "guards code that every thread runs");
    if (construct.statement && variables_.hidesWrites(construct))
      excludeOpenMp();
    if (kind == Kind::Exclusion || (kind == Kind::ParallelFor && shared))
      return;
    if (isInStatement(offset) ||
        (construct.sharesLoop() && !llvm::is_contained(nest_.loops, construct.statement) &&
         isInStatement(construct.pragma->nextOffset + 1)))
      refuse(construct, "is inside one statement, such as an if that depends on data");
    const bool inTeam =
        threading_.team || startedTeamAt(kind == Kind::Parallel ? offset - 1 : offset);
    if (kind == Kind::Parallel || kind == Kind::ParallelFor) {
      if (inTeam || shared)
        refuse(construct, "starts threads in code that a team runs");
    } else if (!inTeam) {
      refuse(construct, "is about a team whose work the loops do not share out");
    }
    if (!construct.sharesLoop() && kind != Kind::Barrier && depthAt(offset) == 0)
      refuse(construct, "bounds a region");
    threading_.hasBarriers |= kind == Kind::Barrier;
    if (kind != Kind::Barrier && kind != Kind::Parallel)
      addShare(construct);
  }

  /// The model is of a build without OpenMP, so the new loops run only there.
  void excludeOpenMp() {
    Configuration& configuration = region_.source.configuration;
    if (!llvm::is_contained(configuration.conditions, serialBuild))
      configuration.conditions.emplace_back(serialBuild);
    configuration.testsOpenMp = true;
  }

  void addShare(const PlacedConstruct& construct) {
    const int offset = construct.pragma->offset;
    WorkShare share{construct.pragma->construct, construct.pragma->line, depthAt(offset)};
    if (const PlacedConstruct* team = startedTeamAt(offset))
      addClausesOf(*team, construct, share.construct);
    if (construct.sharesLoop())
      share.loops = independentLoops(construct, share.construct);
    // New loops could not evaluate such a clause.
    for (const auto& [variable, _] : scope_.written)
      if (llvm::is_contained(share.construct.names, variable->getNameAsString()))
        dropClauseArguments(construct, share);
    shares_.push_back(&construct);
    threading_.shares.push_back(std::move(share));
  }

  void dropClauseArguments(const PlacedConstruct& construct, WorkShare& share) const {
    if (construct->isStatic && threading_.team)
      refuse(construct, "has a chunk size that the loops change");
    if (std::ranges::count(share.construct.teamClauses, TeamClause::Kind::If, &TeamClause::kind) >
        0)
      share.loops = 0;
    share.construct.schedule.clear();
    share.construct.teamClauses.clear();
    share.construct.names.clear();
  }

  /// Generated code starts the threads at each loop, so the loop takes over the team's clauses.
  void addClausesOf(const PlacedConstruct& team, const PlacedConstruct& loop,
                    Construct& all) const {
    all.teamClauses = team->teamClauses;
    llvm::append_range(all.names, team->names);
    const std::vector<const VarDecl*> named = variablesIn(loop.statement);
    for (const VarDecl* variable : llvm::SetVector<const VarDecl*>(named.begin(), named.end())) {
      if (loop.clauseOn(variable) || loop.holds(unit_.offset(variable->getLocation())) ||
          !variables_.isPerThread(variable, &team) || isThreadLocal(variable, unit_))
        continue;
      const std::string name = variable->getNameAsString();
      DataClause clause = team.clauseOn(variable)
                              ? *team.clauseOn(variable)
                              : DataClause{DataClause::Kind::Private, name, "", name};
      if (clause.kind == DataClause::Kind::Private && isSetBefore(variable, team, loop))
        clause.kind = DataClause::Kind::FirstPrivate;
      all.variables.push_back(clause);
    }
  }

  bool isSetBefore(const VarDecl* variable, const PlacedConstruct& team,
                   const PlacedConstruct& loop) const {
    return llvm::any_of(nest_.statements, [&](const Statement& statement) {
      const int offset = offsetOf(statement.code.front());
      return team.holds(offset) && !loop.holds(offset) && shareAt(offset) < 0 &&
             llvm::any_of(
                 statement.effects.references,
                 [&](const Reference& reference) {
                   return reference.place.root == variable && reference.kind != AccessKind::Read;
                 });
    });
  }

  /// WorkShare::loops. A directive further in may give its own threads or lanes copies of a
  /// variable. Generated code would not, so the promise then counts for nothing.
  int independentLoops(const PlacedConstruct& construct, const Construct& clauses) const {
    const auto isSharedData = [&](const DataClause& clause) {
      return std::ranges::count(clauses.variables, clause.variable, &DataClause::variable) == 0 &&
             llvm::any_of(variablesIn(construct.statement), [&](const VarDecl* variable) {
               return variable->getName() == clause.variable && !scope_.tracked(variable) &&
                      !construct.holds(unit_.offset(variable->getLocation())) &&
                      !(threading_.team && variables_.isPerThread(variable, team_)) &&
                      variables_.isWrittenIn(variable, construct);
             });
    };
    long loops = 1;
    for (const SourcePragma& pragma : scope_.facts.pragmas) {
      if (pragma.line == 0 || !construct.holds(pragma.offset))
        continue;
      const bool stacked = pragma.nextOffset == construct.pragma->nextOffset;
      if (stacked && (!pragma.fault.empty() || (pragma.text.starts_with("omp") &&
                                                llvm::any_of(pragma.directives, transformsLoop))))
        return 0;
      for (const LoopDirective& directive : pragma.directives)
        if (stacked)
          loops = std::max(loops, directive.collapse);
        else if (llvm::any_of(directive.variables, isSharedData))
          return 0;
    }
    return static_cast<int>(loops);
  }

  void readStatement(const Statement& statement, StatementDescription& described) {
    const int offset = offsetOf(statement.code.front());
    const int end = unit_.extent(statement.code.back()).end;
    std::set<Kind> called;
    for (const Stmt* code : statement.code)
      called.merge(constructsCalledBy(code, scope_.facts, unit_));
    described.exclusive = called.erase(Kind::Exclusion) > 0;
    described.exclusive |= llvm::any_of(own_, [&](const PlacedConstruct* construct) {
      return (*construct)->kind == Kind::Exclusion && offset < construct->span.end &&
             construct->span.begin < end;
    });
    if (!called.empty())
      refuse({fmt::format("line {} calls a function with OpenMP directives for the caller's team",
                          described.lines.first),
              "The loops in that function form regions of their own.", "openmp"},
             offset);
    described.share = shareAt(offset);
    if (described.share >= 0)
      readShared(statement, described);
    else if (threading_.team || startedTeamAt(offset))
      readReplicated(statement, described);
  }

  void readShared(const Statement& statement, StatementDescription& described) {
    WorkShare& share = threading_.shares[described.share];
    const PlacedConstruct& construct = *shares_[described.share];
    if (threading_.team && llvm::any_of(described.bounds, [&](const DataBound& bound) {
          return bound.iterator < share.depth;
        }))
      refuse(construct, "is in a loop that each thread ends by the data that it sees");
    if (construct.sharesLoop())
      share.loops = std::min(share.loops, static_cast<int>(statement.loops.size()) - share.depth);
    const auto usesThreadLocal = [&](const Stmt* code) {
      return llvm::any_of(variablesIn(code),
                          [&](const VarDecl* one) { return isThreadLocal(one, unit_); });
    };
    if (construct->kind == Kind::Master)
      described.threadBound = "it is under omp master";
    else if (construct.sharesLoop() && (threading_.team || !usesThreadLocal(construct.statement)))
      described.threadBound.clear();
  }

  /// What such a statement does to shared memory could depend on the number of threads. But threads
  /// that the region starts have the same data, so they would race, and one run is as good as any.
  void readReplicated(const Statement& statement, StatementDescription& described) const {
    const int offset = offsetOf(statement.code.front());
    const PlacedConstruct* team = variables_.teamAt(offset);
    const auto writesShared = [&](const Reference& reference) {
      const VarDecl* root = reference.place.root;
      if (reference.kind == AccessKind::Read || (root && scope_.isInternal(root)))
        return false;
      if (!isInVariable(reference) || !variables_.isPerThread(root, team))
        return threading_.team || described.exclusive;
      const DataClause* clause = team ? team->clauseOn(root) : nullptr;
      return !threading_.team && (isThreadLocal(root, unit_) ||
                                  (clause && clause->kind == DataClause::Kind::Reduction));
    };
    if (!described.unknownCalls.empty() || llvm::any_of(statement.effects.references, writesShared))
      refuse({fmt::format("every thread of the team runs line {}, which may change shared memory",
                          described.lines.first),
              "If it should run once, put it under #pragma omp single.", "openmp"},
             offset);
    described.replicated = threading_.team;
    if (described.replicated)
      described.threadBound = "every thread of the team runs it";
  }

  std::vector<const VarDecl*> namedVariables() const {
    llvm::SetVector<const VarDecl*> named;
    for (const Stmt* item : scope_.items)
      for (const Stmt* node : descendants(item)) {
        named.insert_range(declaredBy(node));
        if (const VarDecl* variable = variableOf(dyn_cast<DeclRefExpr>(node)))
          named.insert(variable);
      }
    return {named.begin(), named.end()};
  }

  /// Whether code may use a thread's own variable after the region, before the team ends.
  bool isNamedLater(const VarDecl* variable) const {
    const Stmt* life = team_ ? team_->statement : scope_.function->getBody();
    int from = region_.source.span.end;
    for (const Stmt* node = scope_.items.front(); node && node != life;)
      if (node = scope_.facts.parent(node); node && isLoop(node))
        from = offsetOf(node);
    const DataClause* clause = team_ ? team_->clauseOn(variable) : nullptr;
    const auto isLater = [&](const Stmt* node) {
      return variableOf(dyn_cast<DeclRefExpr>(node)) == variable && offsetOf(node) >= from;
    };
    return !variable->hasLocalStorage() ||
           (clause && clause->kind == DataClause::Kind::Reduction) || isAliased(variable) ||
           llvm::any_of(descendants(life), isLater);
  }

  /// Whether a pointer to it may have been kept: code before the region takes its address.
  bool isAliased(const VarDecl* variable) const {
    return scope_.facts.addressTaken(variable) &&
           llvm::any_of(descendants(scope_.function->getBody()), [&](const Stmt* node) {
             return variableOf(dyn_cast<DeclRefExpr>(node)) == variable &&
                    offsetOf(node) < region_.source.span.begin;
           });
  }

  void describeTeam() {
    if (team_ && (*team_)->privateByDefault)
      refuse(team_->refusal("makes variables private by default", "List them in its clauses."), 0);
    const std::vector<const VarDecl*> named = namedVariables();
    for (const VarDecl* variable : named)
      if (variables_.isPerThread(variable, team_) && !isTable(variable) &&
          !llvm::is_contained(threading_.perThread, variable->getNameAsString()))
        threading_.perThread.push_back(variable->getNameAsString());
    for (ArrayDescription& array : region_.arrays)
      for (const VarDecl* variable : named)
        if (variable->getName() == array.variable && pointersOn(array.element).empty() &&
            variables_.isPerThread(variable, team_) && !isNamedLater(variable))
          array.liveOut = false;
    const auto isConditional = [&](const PlacedConstruct* construct) {
      for (const Stmt* node = construct->statement; !llvm::is_contained(scope_.items, node);)
        if (node = scope_.facts.parent(node); isa<IfStmt>(node))
          return true;
      return false;
    };
    threading_.alwaysShares = llvm::none_of(shares_, isConditional) &&
                              std::ranges::count(threading_.shares, 0, &WorkShare::depth) > 0;
  }

  /// Whether the results of a shared loop can tell which thread ran an iteration.
  bool dependsOnThread(size_t index) const {
    const auto isKept = [&](const VarDecl* variable) {
      return variables_.isPerThread(variable, team_) && !scope_.tracked(variable) &&
             llvm::any_of(shares_, [&](const PlacedConstruct* other) {
               return !other->clauseOn(variable) && variables_.isWrittenIn(variable, *other) &&
                      variables_.isReadAfter(variable, *other);
             });
    };
    return (threading_.team && llvm::any_of(variablesIn(shares_[index]->statement), isKept)) ||
           llvm::any_of(region_.statements, [&](const StatementDescription& statement) {
             return std::cmp_equal(statement.share, index) && !statement.unknownCalls.empty();
           });
  }

  void listClauseVariables() {
    std::set<std::string> names;
    for (const SourcePragma& pragma : scope_.facts.pragmas) {
      if (pragma.line == 0 || pragma.offset < region_.source.span.begin ||
          pragma.offset >= region_.source.span.end)
        continue;
      names.insert(pragma.construct.names.begin(), pragma.construct.names.end());
      names.insert(pragma.construct.listed.begin(), pragma.construct.listed.end());
    }
    for (const Variable& variable : region_.variables)
      names.erase(variable.name);
    const auto note = [&](const VarDecl* variable) {
      if (unit_.offset(variable->getLocation()) < region_.source.span.begin &&
          names.erase(variable->getNameAsString()) > 0)
        threading_.clauseOnly.push_back(variable->getNameAsString());
    };
    llvm::for_each(scope_.function->parameters(), note);
    for (const Stmt* node : descendants(names.empty() ? nullptr : scope_.function->getBody()))
      llvm::for_each(declaredBy(node), note);
  }

  RegionDescription& region_;
  Threading& threading_;
  const Nest& nest_;
  const Scope& scope_;
  const Unit& unit_;
  const std::vector<PlacedConstruct> all_; ///< Those of the function.
  const ThreadVariables variables_;
  const PlacedConstruct* team_;                ///< The `parallel` around the region, or null.
  std::vector<const PlacedConstruct*> own_;    ///< Those in the region.
  std::vector<const PlacedConstruct*> shares_; ///< One for each of Threading::shares.
};

} // namespace

void describeThreading(RegionDescription& region, const Nest& nest, const Scope& scope) {
  if (!scope.facts.pragmas.empty())
    ThreadingReader(region, nest, scope).read();
}

} // namespace espalier::c
