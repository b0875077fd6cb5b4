#include "core/search/starts/source_marks.h"

#include "core/legality/checker.h"
#include "core/legality/properties.h"
#include "core/search/starts/starts.h"
#include "core/steps/edit.h"

namespace espalier {
namespace {

struct WantedMark {
  LoopRef loop;
  bool Loop::* mark;
};

std::optional<LoopRef> loopAtLine(const Tree& root, int line) {
  for (const LoopRef& loop : allLoops(root))
    if (loopAt(root, loop).lines.first == line)
      return loop;
  return std::nullopt;
}

std::vector<WantedMark> wantedMarks(const State& state, const Input& input) {
  std::vector<WantedMark> wanted;
  std::vector<WantedMark> inLanes;
  for (const SourcePragma& pragma : input.file.pragmas) {
    const std::optional<LoopRef> loop = loopAtLine(state.tree, pragma.nextLine);
    for (const LoopDirective& directive : pragma.directives) {
      if (!loop || directive.kind != LoopDirective::Kind::OpenMp)
        continue;
      std::vector<LoopRef> nest = perfectNest(state.tree, *loop);
      nest.resize(std::min<std::size_t>(nest.size(), directive.collapse));
      const auto statements = state.program->statementsIn(instancesAt(state.tree, loop->band));
      if (directive.threads && std::ranges::all_of(statements, [](const Statement* statement) {
            return statement->threadBound.empty();
          }))
        for (const LoopRef& one : nest)
          wanted.push_back({one, &Loop::parallel});
      if (directive.lanes)
        inLanes.push_back({nest.back(), &Loop::vector});
    }
  }
  // Threads come first, as a loop that is in lanes too gets no credit for the source's promise.
  wanted.insert(wanted.end(), inLanes.begin(), inLanes.end());
  return wanted;
}

Tree marked(const Tree& root, const WantedMark& wanted) {
  return withLoop(root, wanted.loop, [&](Loop& loop) { loop.*wanted.mark = true; });
}

} // namespace

State withSourceMarks(State original, const Input& input) {
  if (!input.frontEnd().regionsInText || input.file.pragmas.empty())
    return original;
  if (transformsIllegally(original, input)) {
    Program program = *original.program;
    program.differsWithOpenMp = true;
    original.program = std::make_shared<const Program>(std::move(program));
  }
  for (const WantedMark& wanted : wantedMarks(original, input))
    if (const State tried = original.with(marked(original.tree, wanted));
        isAccepted(tried, &original.tree))
      original = tried;
  return original;
}

} // namespace espalier
