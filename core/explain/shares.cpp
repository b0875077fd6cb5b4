#include "core/explain/shares.h"

#include "core/explain/working_set.h"

namespace espalier {
namespace {

using planner::Survey;

LineRole roleOf(const Survey& survey, const std::optional<LoopRef>& loop,
                const std::function<bool(const Statement&)>& runs) {
  // Unrolled loops have no lines, so a statement knows its loops better than the code does.
  for (const Placement* placement : survey.order().below(loop ? loop->band : Path()))
    if (runs(survey.statementOf(*placement)))
      return {loopsAround(*placement), placement};
  if (!loop)
    return {};
  LineRole role{loopsAround(survey.state().tree, *loop)};
  role.loops.push_back(*loop);
  return role;
}

std::vector<LineRole> rolesInCode(const Survey& survey, const Listing& code) {
  std::map<std::string, LoopRef> byPath;
  for (const LoopRef& loop : allLoops(survey.state().tree))
    byPath[toString(loop)] = loop;
  std::map<int, std::optional<LoopRef>> byNumber;
  for (const CodeLine& line : code.lines)
    if (line.within >= 0 && byPath.contains(line.loop))
      byNumber.try_emplace(line.within, byPath[line.loop]);
  std::vector<LineRole> roles;
  for (const CodeLine& line : code.lines)
    roles.push_back(roleOf(survey, byNumber[line.within],
                           [&](const Statement& one) { return one.name == line.statement; }));
  return roles;
}

std::vector<LineRole> rolesInSource(const Survey& survey, const Listing& text, int firstLine) {
  const Tree& tree = survey.state().tree;
  const std::vector<LoopRef> loops = allLoops(tree);
  std::vector<LineRole> roles;
  for (int at = 0; at < std::ssize(text.lines); ++at) {
    // A directive belongs to the loop after it.
    int line = firstLine + at;
    for (int next = at; next + 1 < std::ssize(text.lines) &&
                        text.lines[next].text.find("pragma") != std::string::npos;
         ++next)
      ++line;
    const auto holds = [&](const Lines& lines) {
      return lines.first <= line && line <= lines.last;
    };
    std::optional<LoopRef> innermost;
    for (const LoopRef& loop : loops)
      if (holds(loopAt(tree, loop).lines))
        innermost = loop;
    roles.push_back(
        roleOf(survey, innermost, [&](const Statement& one) { return holds(one.lines); }));
  }
  return roles;
}

/// A sample, and where it is.
struct Located {
  int instruction = -1;
  int line = -1;
  std::optional<LoopRef> parallel;
  double weight = 0; ///< In samples of the first thread.
};

std::vector<Located> locate(const Tree& tree, const BuildProfile& profile, Attribution& result) {
  struct Counts {
    double first = 0;
    double working = 0;
  };
  std::map<LoopRef, Counts> counts;
  std::vector<Located> all;
  for (const StackSample& sample : profile.samples) {
    Located& one = all.emplace_back();
    for (const std::uint64_t address : sample.frames)
      if (const int at = profile.code.at(address); at >= 0 && one.line < 0)
        one = {at, profile.code.instructions[at].line};
    if (one.line >= 0 && profile.threads > 1)
      one.parallel = parallelAmong(tree, result.roles.at(one.line).loops);
    if (one.parallel) {
      counts[*one.parallel].first += sample.firstThread ? 1 : 0;
      counts[*one.parallel].working += sample.waiting ? 0 : 1;
    }
  }
  for (std::size_t at = 0; Located& one : all) {
    const StackSample& sample = profile.samples[at++];
    one.weight = sample.firstThread ? 1 : 0;
    if (const Counts loop = one.parallel ? counts[*one.parallel] : Counts(); loop.working > 0)
      one.weight = sample.waiting ? 0 : loop.first / loop.working;
  }
  for (const auto& [loop, count] : counts)
    result.idle[loop] = std::max(1 - count.working / (profile.threads * count.first), 0.0);
  return all;
}

/// Divides the time of each loop's own lines among the statements in it, as they divide the rest.
void addOverheads(const Survey& survey, const std::map<LoopRef, double>& overheads,
                  std::map<const Placement*, double>& placements) {
  // Inner loops come first, since all the samples of a statement may fall on its loop's line.
  for (auto entry = overheads.rbegin(); entry != overheads.rend(); ++entry) {
    const std::vector<const Placement*> inside = survey.inside(entry->first);
    double total = 0;
    for (const Placement* placement : inside)
      total += placements[placement];
    for (const Placement* placement : inside)
      placements[placement] += entry->second * (total > 0 ? placements[placement] / total
                                                          : 1 / static_cast<double>(inside.size()));
  }
}

} // namespace

std::vector<LoopRef> loopsAround(const Placement& placement) {
  std::vector<LoopRef> loops;
  for (const Level& level : placement.levels)
    if (level.value)
      loops.push_back(level.place);
  return loops;
}

std::optional<LoopRef> parallelAmong(const Tree& tree, const std::vector<LoopRef>& loops) {
  const auto found =
      std::ranges::find_if(loops, [&](const LoopRef& loop) { return loopAt(tree, loop).parallel; });
  return found == loops.end() ? std::nullopt : std::optional(*found);
}

Attribution attribute(const Survey& survey, const BuildProfile& profile) {
  const Tree& tree = survey.state().tree;
  const int firstLine = profile.firstSourceLine;
  Attribution result{.roles = firstLine > 0 ? rolesInSource(survey, profile.lines.shown, firstLine)
                                            : rolesInCode(survey, profile.lines.shown),
                     .instructions = std::vector<double>(profile.code.instructions.size(), 0)};
  Shares& shares = result.shares;
  shares.inSource = firstLine > 0;
  shares.samples = std::ranges::count(profile.samples, true, &StackSample::firstThread);

  std::map<LoopRef, double> loops;
  std::map<LoopRef, double> overheads;
  for (const Located& sample : locate(tree, profile, result)) {
    if (sample.weight == 0)
      continue;
    const double share = sample.weight / static_cast<double>(shares.samples);
    if (sample.line < 0) {
      shares.outside += share;
      continue;
    }
    result.instructions[sample.instruction] += share;
    shares.lines[sample.line + std::max(firstLine - 1, 0)] += share;
    const LineRole& role = result.roles[sample.line];
    for (const LoopRef& loop : role.loops)
      loops[loop] += share;
    (role.placement       ? result.placements[role.placement]
     : role.loops.empty() ? shares.outside
                          : overheads[role.loops.back()]) += share;
  }
  addOverheads(survey, overheads, result.placements);

  for (const auto& [placement, share] : result.placements)
    shares.statements[survey.statementOf(*placement).name] += share;
  for (const LoopRef& loop : allLoops(tree)) {
    shares.loops.push_back({toString(loop),
                            readableName(survey.state(), loop),
                            {},
                            static_cast<int>(loopsAround(tree, loop).size()),
                            std::min(loops[loop], 1.0)});
    std::vector<std::string>& names = shares.loops.back().statements;
    for (const Placement* placement : survey.inside(loop))
      if (const std::string& name = survey.statementOf(*placement).name;
          std::ranges::count(names, name) == 0)
        names.push_back(name);
  }
  return result;
}

} // namespace espalier
