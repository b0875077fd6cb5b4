#include "core/frontend/c/reader.h"

#include "core/frontend/c/cxx/translation.h"
#include "core/frontend/c/derivations.h"
#include "core/frontend/c/layout.h"
#include "core/frontend/c/pragmas.h"
#include "core/frontend/c/refusal.h"
#include "core/frontend/c/region.h"
#include "core/frontend/c/run_facts.h"
#include "core/model/error.h"

#include <fmt/format.h>

#include <variant>

namespace espalier::c {
namespace {

bool hasLoop(Items items) {
  return llvm::any_of(items, [](const Stmt* item) { return !loopsIn(item).empty(); });
}

/// Whether a region is the same without the item at its end. That holds for a check or a log line
/// that this build leaves out, which then stays where it is for the builds that do not.
bool isIdle(const Stmt* item, const ASTContext& context) {
  const Stmt* node = unwrapped(item);
  const auto* expr = dyn_cast<Expr>(node);
  if (isa<CompoundStmt>(node))
    return llvm::all_of(node->children(), [&](const Stmt* part) { return isIdle(part, context); });
  return isa<NullStmt>(node) || assumedBy(node) || (expr && !expr->HasSideEffects(context)) ||
         (isa<DeclStmt>(node) && llvm::none_of(declaredBy(node), std::mem_fn(&VarDecl::hasInit)));
}

/// Whether the file defines `int main`, and does nothing else with it.
bool hasIdleMain(const ASTContext& context) {
  return llvm::any_of(context.getTranslationUnitDecl()->decls(), [&](const Decl* declared) {
    const auto* function = dyn_cast<FunctionDecl>(declared);
    return function && function->isMain() && function->doesThisDeclarationHaveABody() &&
           function->isFirstDecl() && function->getMostRecentDecl() == function &&
           !function->isReferenced() && function->getStorageClass() == SC_None &&
           function->getReturnTypeSourceRange().isValid();
  });
}

/// Finds the longest runs of statements that can be read, from the outside in.
class RegionFinder {
public:
  RegionFinder(const Unit& unit, const Facts& facts, const FileLayout& layout,
               const FunctionDecl* function, FileDescription& file)
      : unit_(unit), facts_(facts), layout_(layout), function_(function), file_(file) {}

  void searchInside(const Stmt* node) {
    if (const auto* block = dyn_cast<CompoundStmt>(node)) {
      searchBlock(block);
      return;
    }
    for (const Stmt* child : node->children()) {
      if (!child || !hasLoop(child))
        continue;
      if (isa<Expr, DeclStmt>(child))
        rejectAll(child);
      else if (isa<CompoundStmt>(child))
        searchInside(child);
      else
        searchRun(child);
    }
  }

  /// Reads one of the loops that hold the line, which are given outermost first. It is the first
  /// that loads, but the search goes on past one that only drives the loops inside it.
  void searchAt(int line, Items loops) {
    std::optional<std::pair<Region, const Stmt*>> best;
    for (const Stmt* loop : loops) {
      const Stmt* item = itemOf(loop);
      if (isInExpression(loop)) {
        if (!best)
          rejectAll(loop);
        break;
      }
      Outcome outcome = attempt(item, false);
      if (auto* region = std::get_if<Region>(&outcome)) {
        const bool goesOn = drives(*region, line, loops);
        if (!best || !isEmpty(*region))
          best = {std::move(*region), item};
        if (!goesOn)
          break;
      } else if (!best) {
        rejectLoop(loop, std::get<Refusal>(outcome));
      }
    }
    if (best)
      accept(best->first, best->second, false);
  }

private:
  using Outcome = std::variant<Region, Refusal>;

  static bool isEmpty(const Region& region) {
    return region.loops.empty() || region.description.statements.empty();
  }

  /// The loop with its attributes and labels.
  const Stmt* itemOf(const Stmt* loop) const {
    const Stmt* item = loop;
    while (unwrapped(facts_.parent(item)) == loop)
      item = facts_.parent(item);
    return item;
  }

  bool isInExpression(const Stmt* node) const {
    while (node && !isa<Expr, DeclStmt>(node))
      node = facts_.parent(node);
    return node != nullptr;
  }

  /// Whether the region calls unknown functions, as a loop that times a kernel does, or takes the
  /// loop that starts at the line for a part of one statement.
  bool drives(const Region& region, int line, Items loops) const {
    return (unit_.line(loops.back()) == line && !llvm::is_contained(region.loops, loops.back())) ||
           llvm::any_of(region.description.statements, [&](const StatementDescription& statement) {
             const Lines inner = unit_.lines(loops.back());
             return !statement.unknownCalls.empty() &&
                    (statement.lines.first < inner.first || statement.lines.last > inner.last);
           });
  }

  Items trimmed(Items items) const {
    const auto idle = [&](const Stmt* item) { return isIdle(item, unit_.context); };
    while (!items.empty() && idle(items.back()))
      items = items.drop_back();
    return items.drop_while(idle);
  }

  Outcome attempt(Items items, bool marked) const {
    try {
      return readRegion(unit_, facts_, function_, items, marked);
    } catch (const Refusal& refusal) {
      return refusal;
    }
  }

  /// Splits the block at the pragmas that stand between its statements.
  void searchBlock(const CompoundStmt* block) {
    const Items items(block->body_begin(), block->body_end());
    size_t first = 0;
    bool marked = false;
    int after = unit_.offset(block->getLBracLoc());
    for (size_t at = 0; at <= items.size(); ++at) {
      const Span next =
          at < items.size() ? unit_.extent(items[at]) : Span{unit_.offset(block->getRBracLoc())};
      for (auto directive =
               std::ranges::upper_bound(unit_.directives, after - 1, {}, &Directive::offset);
           directive != unit_.directives.end() && directive->offset < next.begin; ++directive) {
        if (directive->kind != Directive::Kind::Scop && directive->kind != Directive::Kind::EndScop)
          continue;
        searchPart(items.slice(first, at - first), marked);
        first = at;
        marked = directive->kind == Directive::Kind::Scop;
      }
      after = next.end;
    }
    searchPart(items.drop_front(first), marked);
  }

  void searchPart(Items items, bool marked) {
    items = trimmed(items);
    if (!marked || !hasLoop(items)) {
      searchRun(items);
      return;
    }
    const Outcome whole = attempt(items, true);
    if (const auto* region = std::get_if<Region>(&whole)) {
      accept(*region, items, true);
      return;
    }
    const std::string outer = std::exchange(note_, "It covers only a part of the #pragma scop: " +
                                                       std::get<Refusal>(whole).reason + ".");
    const bool wasMarked = std::exchange(insideMarks_, true);
    searchRun(items);
    insideMarks_ = wasMarked;
    note_ = outer;
  }

  void searchRun(Items items) {
    while (hasLoop(items = trimmed(items))) {
      // Most blocks are one region, or one up to a statement that stands out.
      size_t good = 0;
      size_t bad = items.size() + 1;
      std::optional<Region> best;
      std::optional<Refusal> refusal;
      for (size_t size = items.size(); good + 1 < bad;) {
        Outcome outcome = attempt(items.take_front(size), false);
        if (auto* region = std::get_if<Region>(&outcome)) {
          best = std::move(*region);
          good = size;
          size = refusal && refusal->item == static_cast<int>(size) ? size + 1 : (good + bad) / 2;
        } else {
          refusal = std::get<Refusal>(outcome);
          bad = size;
          size = refusal->item >= static_cast<int>(good) ? std::max<size_t>(refusal->item, good + 1)
                                                         : (good + bad) / 2;
        }
      }
      const Items run = trimmed(items.take_front(good));
      if (best && run.size() < good && hasLoop(run))
        if (Outcome shorter = attempt(run, false); std::holds_alternative<Region>(shorter))
          best = std::get<Region>(std::move(shorter));
      if (best)
        accept(*best, run, insideMarks_);
      else
        leaveOut(items.front(), *refusal);
      items = items.drop_front(std::max<size_t>(good, 1));
    }
  }

  void accept(Region region, Items items, bool marked) {
    const bool empty = isEmpty(region);
    for (const Stmt* item : items) {
      for (const Stmt* loop : loopsIn(item)) {
        if (const auto cause = region.summarised.find(loop); cause != region.summarised.end())
          reject(loop, "it is inside one statement, as " + cause->second.reason,
                 cause->second.advice, "inside-statement");
        else if (!llvm::is_contained(region.loops, loop) && inStatement(loop, region.description))
          reject(loop, "it is inside one statement, such as an if that depends on data",
                 "Put #pragma scop and #pragma endscop around it to work on it alone.",
                 "inside-statement");
        else if (empty || !llvm::is_contained(region.loops, loop))
          reject(loop, "it never runs, or changes no array or scalar", "", "no-effect");
      }
    }
    if (empty)
      return;
    layout_.describe(region.description.source, function_, marked, region.original);
    describeForRuns(region.description.source, items, unit_);
    region.description.derivations = derivationsOf(region.description, items, facts_, unit_);
    region.description.marked = marked;
    std::string& note = region.description.note;
    note = note_ + (note_.empty() || note.empty() ? "" : " ") + note;
    file_.regions.push_back(std::move(region.description));
  }

  bool inStatement(const Stmt* loop, const RegionDescription& region) const {
    return llvm::any_of(region.statements, [&](const StatementDescription& statement) {
      return statement.lines.first <= unit_.line(loop) && unit_.line(loop) <= statement.lines.last;
    });
  }

  void leaveOut(const Stmt* item, const Refusal& refusal) {
    const Stmt* node = unwrapped(item);
    const std::string outer = note_;
    if (isLoop(node))
      rejectLoop(node, refusal);
    if (isa<Expr, DeclStmt>(node))
      rejectAll(node);
    else
      searchInside(node);
    note_ = outer;
  }

  /// Also sets the note of the regions inside it.
  void rejectLoop(const Stmt* loop, const Refusal& refusal) {
    const bool inner = refusal.loop && unit_.line(refusal.loop) != unit_.line(loop);
    reject(loop,
           inner
               ? fmt::format("in the loop at line {}, {}", unit_.line(refusal.loop), refusal.reason)
               : refusal.reason,
           refusal.advice, refusal.cause);
    note_ =
        fmt::format("It covers only a part of a nest: the loop at line {} around it was left out.",
                    unit_.line(loop));
  }

  void rejectAll(const Stmt* expr) {
    for (const Stmt* loop : loopsIn(expr))
      reject(loop, "it is inside an expression", "Make it a statement of its own.",
             "inside-statement");
  }

  void reject(const Stmt* loop, const std::string& reason, const std::string& advice,
              const char* cause) {
    file_.rejected.push_back({unit_.nameOf(function_), unit_.line(loop), reason, advice, cause});
  }

  const Unit& unit_;
  const Facts& facts_;
  const FileLayout& layout_;
  const FunctionDecl* function_;
  FileDescription& file_;
  std::string note_;
  bool insideMarks_ = false;
};

/// The loops of one nest that hold the line, the outermost first. A pragma's line counts as that of
/// the loop after it.
std::vector<const Stmt*> loopsAt(int line, const Stmt* body, const Facts& facts, const Unit& unit) {
  const std::vector<const Stmt*> loops = loopsIn(body);
  for (const SourcePragma& pragma : facts.pragmas)
    if (pragma.line == line && pragma.nextLine != 0)
      line = pragma.nextLine;
  std::vector<const Stmt*> nest;
  for (const Stmt* loop : loops)
    if (const Lines lines = unit.lines(loop);
        lines.first <= line && line <= lines.last &&
        (nest.empty() || llvm::is_contained(loopsIn(nest.back()), loop)))
      nest.push_back(loop);
  return nest;
}

/// Reads the function's regions, or with a line only the one that holds it.
FileDescription search(const FunctionDecl* function, int line, const Unit& unit, const Facts& facts,
                       const FileLayout& layout) {
  FileDescription file;
  RegionFinder finder(unit, facts, layout, function, file);
  if (line == 0)
    finder.searchInside(function->getBody());
  else
    finder.searchAt(line, loopsAt(line, function->getBody(), facts, unit));
  return file;
}

/// Adds what another instantiation of the same template has. The first that has regions is the one
/// that the user works on.
void addInstantiation(FileDescription other, FileDescription& first) {
  if (first.regions.empty() && !other.regions.empty()) {
    first = std::move(other);
    return;
  }
  for (RegionDescription& region : other.regions)
    for (RegionDescription& known : first.regions)
      if (known.source.span.begin == region.source.span.begin &&
          known.source.span.end == region.source.span.end) {
        known.instantiations.push_back(std::move(region));
        break;
      }
}

void addUnsearched(const Translation& cxx, int line, FileDescription& file) {
  llvm::copy_if(cxx.rejected, std::back_inserter(file.rejected),
                [&](const RejectedLoop& loop) { return line == 0 || loop.line == line; });
  std::ranges::sort(file.rejected, {}, &RejectedLoop::line);
}

/// `instantiations` gets what the C++ lacks for its templates to be read.
FileDescription readOnce(const SourceFile& source, std::string& instantiations) {
  FileDescription found;
  FileDescription file = parse(source, [&](Unit unit) {
    const std::vector<SourcePragma> pragmas = readPragmas(source);
    for (const SourcePragma& pragma : pragmas)
      if (pragma.line != 0 && pragma.construct.kind == Construct::Kind::Exclusion)
        unit.exclusions[pragma.nextOffset] = pragma.text;
    const Facts facts(unit, source.path, pragmas);
    found.pragmas = loopPragmas(pragmas);
    const FileLayout layout(unit);
    found.functions = externalFunctions(unit);
    found.idleMain = hasIdleMain(unit.context);
    for (const FunctionDecl* function : unit.functions) {
      FileDescription own = search(function, source.line, unit, facts, layout);
      if (unit.cxx && unit.cxx->otherInstances.contains(function))
        for (const FunctionDecl* other : unit.cxx->otherInstances.at(function))
          addInstantiation(search(other, source.line, unit, facts, layout), own);
      std::ranges::move(own.regions, std::back_inserter(found.regions));
      llvm::append_range(found.rejected, own.rejected);
    }
    if (unit.cxx) {
      addUnsearched(*unit.cxx, source.line, found);
      instantiations = llvm::join(unit.cxx->instantiations, "");
    }
  });
  file.regions = std::move(found.regions);
  file.rejected = std::move(found.rejected);
  file.functions = std::move(found.functions);
  file.idleMain = found.idleMain;
  file.pragmas = std::move(found.pragmas);
  return file;
}

} // namespace

FileDescription readC(const SourceFile& source) {
  std::string instantiations;
  FileDescription file = readOnce(source, instantiations);
  if (instantiations.empty())
    return file;
  SourceFile completed = source;
  completed.text += "\n\n" + instantiations;
  try {
    std::string further;
    FileDescription instantiated = readOnce(completed, further);
    for (RegionDescription& region : instantiated.regions)
      region.source.cxx->staging.epilogue += instantiations;
    instantiated.diagnostics = file.diagnostics;
    return instantiated;
  } catch (const InputError&) {
    return file;
  }
}

} // namespace espalier::c
