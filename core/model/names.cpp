#include "core/model/names.h"

#include "core/model/error.h"
#include "core/model/isl_tools.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <ranges>

namespace espalier {
namespace {

std::optional<int> readPosition(std::string_view text) {
  int position = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), position);
  return error == std::errc() && end == text.end() && position >= 0 ? std::optional(position)
                                                                    : std::nullopt;
}

std::vector<std::string> countedIterators(const Program& program, const Loop& loop,
                                          const isl::union_set& instances) {
  std::vector<std::string> names;
  for (const Statement* statement : program.statementsIn(instances)) {
    const isl::pw_aff value = partOn(loop.value, statement->domain.space());
    for (int position = 0; const Iterator& iterator : statement->iterators) {
      const bool counted = isDimension(value, position) || isDimension(value, position, -1);
      if (counted && !iterator.name.empty() && std::ranges::count(names, iterator.name) == 0)
        names.push_back(iterator.name);
      ++position;
    }
  }
  return names;
}

bool answersTo(const Loop& loop, const std::string& name) {
  return std::ranges::count(loop.names, name) != 0;
}

Path findPath(const Tree& root, const std::string& text) {
  Path path;
  for (const auto part : std::views::split(std::string_view(text).substr(1), '/')) {
    const std::optional<int> position = readPosition({part.begin(), part.end()});
    const Tree& node = root.at(path);
    if (!position || *position >= std::ssize(node.children()))
      throw NotApplicable(fmt::format("there is no node {}: the {} at {} has {} {}", text,
                                      toString(node.type()), toString(path), node.children().size(),
                                      node.children().size() == 1 ? "child" : "children"));
    path.push_back(*position);
  }
  return path;
}

std::string listTargets(const State& state, const std::vector<LoopRef>& loops) {
  constexpr std::size_t most = 40;
  std::vector<std::string> targets;
  for (const LoopRef& loop : loops | std::views::take(most))
    targets.push_back(loopTarget(state, loop));
  if (loops.size() > most)
    targets.emplace_back("...");
  return targets.empty() ? "none" : fmt::format("{}", fmt::join(targets, ", "));
}

void findLeaves(const Tree& node, const Path& path, isl::set instances, std::vector<Path>& leaves) {
  if (const auto* filter = node.as<Filter>()) {
    const isl::set passed = filter->instances.extract_set(instances.space());
    instances = passed.is_empty() ? passed : instances.intersect(passed);
    if (instances.is_empty())
      return;
  }
  if (node.children().empty())
    leaves.push_back(path);
  for (int position = 0; const Tree& child : node.children())
    findLeaves(child, path + position++, instances, leaves);
}

} // namespace

Tree withLoopNames(const Program& program, const Tree& root) {
  Tree named = root;
  root.walk([&](const Tree& node, const Path& path) {
    const auto* band = node.as<Band>();
    if (!band ||
        std::ranges::none_of(band->loops, [](const Loop& loop) { return loop.name().empty(); }))
      return;
    Band copy = *band;
    std::set<std::string> outer;
    const std::vector<LoopRef> above = loopsAbove(root, path);
    for (const LoopRef& loop : above)
      outer.insert(loopAt(named, loop).names.begin(), loopAt(named, loop).names.end());
    const isl::union_set instances = instancesAt(root, path);
    for (std::size_t depth = above.size(); Loop& loop : copy.loops) {
      if (loop.name().empty()) {
        loop.names = countedIterators(program, loop, instances);
        std::erase_if(loop.names, [&](const std::string& name) { return outer.contains(name); });
        if (loop.names.empty())
          loop.names = {unusedName(outer, fmt::format("c{}", depth))};
      }
      outer.insert(loop.names.begin(), loop.names.end());
      ++depth;
    }
    named = named.replaced(path, named.at(path).withContent(copy));
  });
  return named;
}

std::set<std::string> loopNames(const Tree& root) {
  std::set<std::string> names;
  root.walk([&](const Tree& node, const Path&) {
    if (const auto* band = node.as<Band>())
      for (const Loop& loop : band->loops)
        names.insert(loop.names.begin(), loop.names.end());
  });
  return names;
}

std::string unusedName(const std::set<std::string>& taken, const std::string& wanted) {
  std::string name = wanted;
  const bool endsInDigit = !wanted.empty() && wanted.back() >= '0' && wanted.back() <= '9';
  for (int number = 2; taken.contains(name); ++number)
    name = fmt::format("{}{}{}", wanted, endsInDigit ? "_" : "", number);
  return name;
}

std::vector<Path> leavesOf(const Tree& root, const Statement& statement) {
  std::vector<Path> leaves;
  bool reshaped = false;
  root.walk([&](const Tree& node, const Path&) {
    reshaped = reshaped || node.as<Extension>() || node.as<Expansion>();
  });
  if (!reshaped) {
    findLeaves(root, {}, statement.domain, leaves);
    return leaves;
  }
  root.walk([&](const Tree& node, const Path& path) {
    if (node.children().empty() && !instancesAt(root, path).is_disjoint(statement.domain))
      leaves.push_back(path);
  });
  return leaves;
}

std::optional<LoopRef> loopWithId(const Tree& root, const Statement& statement, LoopId id) {
  for (const Path& leaf : leavesOf(root, statement)) {
    std::vector<LoopRef> loops = loopsAbove(root, leaf);
    std::erase_if(loops, [&](const LoopRef& loop) { return !loopAt(root, loop).has(id); });
    // A fused loop may have the id from a copy that was around other statements.
    if (!loops.empty())
      return std::ranges::min(loops, {},
                              [&](const LoopRef& loop) { return loopAt(root, loop).ids.size(); });
  }
  return std::nullopt;
}

std::vector<LoopRef> loopsAroundAll(const Tree& root,
                                    const std::vector<const Statement*>& statements) {
  std::optional<std::vector<LoopRef>> shared;
  for (const Statement* statement : statements) {
    for (const Path& leaf : leavesOf(root, *statement)) {
      std::vector<LoopRef> own = loopsAbove(root, leaf);
      if (shared)
        own.erase(std::ranges::mismatch(own, *shared).in1, own.end());
      shared = own;
    }
  }
  return shared ? std::vector(shared->rbegin(), shared->rend()) : std::vector<LoopRef>{};
}

std::vector<LoopRef> matchingLoops(const State& state, const std::string& text) {
  // The tree and the code call the loop j "j_new" once it no longer counts the source's j.
  if (const std::size_t suffix = text.rfind("_new");
      suffix != std::string::npos &&
      text.find_first_not_of("0123456789", suffix + 4) == std::string::npos &&
      !loopNames(state.tree).contains(text.substr(text.rfind(':') + 1)))
    return matchingLoops(state, text.substr(0, suffix));
  const std::size_t colon = text.rfind(':');
  if (colon == std::string::npos) {
    std::vector<LoopRef> loops = allLoops(state.tree);
    std::erase_if(loops,
                  [&](const LoopRef& loop) { return !answersTo(loopAt(state.tree, loop), text); });
    return loops;
  }
  const std::string name = text.substr(colon + 1);
  const std::optional<int> position = readPosition(name);
  std::set<LoopRef> found;
  if (text.starts_with('/')) {
    const Path path = findPath(state.tree, text.substr(0, colon));
    if (const auto* band = state.tree.at(path).as<Band>())
      for (int member = 0; member < std::ssize(band->loops); ++member)
        if (position == member || answersTo(band->loops[member], name))
          found.insert({path, member});
  } else {
    for (const Path& leaf : leavesOf(state.tree, findStatement(state, text.substr(0, colon))))
      for (int depth = 0; const LoopRef& loop : loopsAbove(state.tree, leaf))
        if (position == depth++ || answersTo(loopAt(state.tree, loop), name))
          found.insert(loop);
  }
  return {found.begin(), found.end()};
}

LoopRef findLoop(const State& state, const std::string& text) {
  const std::vector<LoopRef> loops = matchingLoops(state, text);
  if (loops.size() == 1)
    return loops.front();
  if (loops.empty())
    throw NotApplicable(fmt::format("there is no loop {}. The loops are: {}", text,
                                    listTargets(state, allLoops(state.tree))));
  throw NotApplicable(fmt::format("{} loops answer to {}. Write one of: {}", loops.size(), text,
                                  listTargets(state, loops)));
}

Path findNode(const State& state, const std::string& text) {
  if (text.starts_with('/') && text.find(':') == std::string::npos)
    return findPath(state.tree, text);
  if (const Statement* statement = state.program->findStatement(text))
    if (const std::vector<Path> leaves = leavesOf(state.tree, *statement); leaves.size() == 1)
      return leaves.front();
  return findLoop(state, text).band;
}

const Statement& findStatement(const State& state, const std::string& name) {
  if (const Statement* statement = state.program->findStatement(name))
    return *statement;
  throw NotApplicable(fmt::format(
      "there is no statement {}. The statements are: {}", name,
      fmt::join(state.program->statements | std::views::transform(&Statement::name), ", ")));
}

const Array& findArray(const State& state, const std::string& name) {
  if (const Array* array = state.program->findArray(name))
    return *array;
  throw NotApplicable(
      fmt::format("there is no array or written scalar {}. There are: {}", name,
                  fmt::join(state.program->arrays | std::views::transform(&Array::name), ", ")));
}

std::string loopTarget(const State& state, const LoopRef& loop) {
  const std::string& name = loopAt(state.tree, loop).name();
  if (matchingLoops(state, name).size() == 1)
    return name;
  for (const Statement* statement :
       state.program->statementsIn(instancesAt(state.tree, loop.band))) {
    std::string target = statement->name + ":" + name;
    if (target.find_first_of(" /") == std::string::npos && !statement->name.empty() &&
        matchingLoops(state, target) == std::vector{loop})
      return target;
  }
  return toString(loop);
}

} // namespace espalier
