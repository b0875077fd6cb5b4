#include "core/steps/follow/correspondence.h"

#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"
#include "core/model/names.h"
#include "core/steps/follow/pairing.h"

namespace espalier {
namespace {

using Names = std::vector<std::string>;

bool has(const Names& names, const std::string& name) {
  return std::ranges::count(names, name) != 0;
}

Names without(Names names, const Names& others) {
  std::erase_if(names, [&](const std::string& name) { return has(others, name); });
  return names;
}

Names labelsOf(const Program& program) {
  Names labels;
  for (const Array& array : program.arrays)
    labels.push_back(array.label);
  return labels;
}

/// A statement's domain and its access relations, without the names of statements and arrays.
using Shape = std::vector<isl::set>;

Shape shapeOf(const Statement& statement, const Names& hiddenParameters) {
  Shape shape = {isl::manage(isl_set_reset_tuple_id(statement.domain.copy()))};
  for (const Access& access : statement.accesses)
    shape.push_back(access.relation.wrap().flatten());
  for (isl::set& part : shape) {
    for (const std::string& name : hiddenParameters)
      part = part.project_out_param(name);
    part = isl::manage(isl_set_drop_unused_params(part.release()));
  }
  return shape;
}

bool areEqual(const isl::set& a, const isl::set& b) {
  return a.tuple_dim() == b.tuple_dim() && a.is_equal(b);
}

/// One of the two programs, with what is compared of each statement.
struct Side {
  const Program& program;
  Names ownParameters; ///< Those that the other program lacks.
  Names ownArrays;     ///< The same, by their labels.
  std::vector<Names> iterators;
  std::vector<Names> touched; ///< The label for each access.
  std::vector<Names> written;
  std::vector<Shape> shapes; ///< Without its own parameters, which may be renamed ones.

  Side(const Program& own, const Program& other)
      : program(own), ownParameters(without(parametersOf(own.context.space()),
                                            parametersOf(other.context.space()))),
        ownArrays(without(labelsOf(own), labelsOf(other))) {
    for (const Statement& statement : own.statements) {
      iterators.emplace_back();
      for (const Iterator& iterator : statement.iterators)
        iterators.back().push_back(iterator.name);
      touched.emplace_back();
      written.emplace_back();
      for (const Access& access : statement.accesses) {
        touched.back().push_back(own.array(access.array).label);
        if (access.writes())
          written.back().push_back(touched.back().back());
      }
      shapes.push_back(shapeOf(statement, ownParameters));
    }
  }
};

/// Evidence that an old thing is a new one.
template <typename Key>
using Votes = std::map<std::pair<Key, Key>, int>;

/// Pairs each old key that has one candidate left, unless another such key has as many votes for
/// it. That takes the candidate from the others, which may leave them with one.
template <typename Key>
std::map<Key, Key> elect(Votes<Key> votes) {
  std::map<Key, Key> pairs;
  for (;;) {
    std::map<Key, int> choices;
    for (const auto& [pair, count] : votes)
      ++choices[pair.first];
    const auto winner = std::ranges::find_if(votes, [&](const auto& vote) {
      return choices[vote.first.first] == 1 && std::ranges::none_of(votes, [&](const auto& rival) {
               return rival.first.second == vote.first.second && rival.first != vote.first &&
                      choices[rival.first.first] == 1 && rival.second >= vote.second;
             });
    });
    if (winner == votes.end())
      return pairs;
    const Key taken = pairs.insert(winner->first).first->second;
    std::erase_if(votes, [&](const auto& vote) { return vote.first.second == taken; });
  }
}

class Matcher {
public:
  Matcher(const State& before, const State& after)
      : old_(*before.program, *after.program), new_(*after.program, *before.program) {}

  Correspondence run() {
    const std::vector<std::optional<int>> partners = pairStatements();
    for (int a = 0; a < std::ssize(partners); ++a) {
      if (!partners[a])
        continue;
      const int b = *partners[a];
      found_.statements[oldAt(a).name] = newAt(b).name;
      const bool inOrder = keepsIteratorOrder(a, b);
      if (!inOrder)
        found_.reshaped.insert(oldAt(a).name);
      voteForLoops(a, b, inOrder);
      voteForArrays(a, b);
      if (inOrder)
        voteForParameters(a, b);
    }
    found_.loops = elect(loops_);
    found_.parameters = elect(parameters_);
    for (const std::string& name :
         without(parametersOf(old_.program.context.space()), old_.ownParameters))
      found_.parameters[name] = name;
    found_.arrays = elect(arrays_);
    addArraysByName();
    return found_;
  }

private:
  const Statement& oldAt(int a) const { return old_.program.statements[a]; }
  const Statement& newAt(int b) const { return new_.program.statements[b]; }

  bool sameText(int a, int b) const {
    // Statements without text are those of isl input, whose names the user chose.
    return oldAt(a).text == newAt(b).text &&
           (!oldAt(a).text.empty() || oldAt(a).name == newAt(b).name);
  }
  bool sameIterators(int a, int b) const { return old_.iterators[a] == new_.iterators[b]; }
  bool sameArrays(int a, int b) const { return old_.touched[a] == new_.touched[b]; }
  bool sameWrites(int a, int b) const {
    return !old_.written[a].empty() && old_.written[a] == new_.written[b];
  }
  bool mayBeOneArray(const std::string& before, const std::string& after) const {
    return before == after || (has(old_.ownArrays, before) && has(new_.ownArrays, after));
  }
  /// Whether the two touch the same elements in the same way, whatever has been renamed.
  bool sameShape(int a, int b) const {
    return std::ranges::equal(old_.touched[a], new_.touched[b],
                              [&](const auto& x, const auto& y) { return mayBeOneArray(x, y); }) &&
           std::ranges::equal(oldAt(a).accesses, newAt(b).accesses, {}, &Access::kind,
                              &Access::kind) &&
           std::ranges::equal(old_.shapes[a], new_.shapes[b], areEqual);
  }

  std::vector<std::optional<int>> pairStatements() const {
    Pairing pairing(old_.program.statements.size(), new_.program.statements.size());
    // It is as it was.
    pairing.anywhere(
        [&](int a, int b) { return sameText(a, b) && sameIterators(a, b) && sameShape(a, b); });
    // Its bounds have changed.
    pairing.anywhere([&](int a, int b) { return sameText(a, b) && sameIterators(a, b); });
    // Its loops are renamed, or it computes something else from the same elements.
    pairing.anywhere([&](int a, int b) { return sameArrays(a, b) && sameShape(a, b); });
    // It is in other loops, or they are in another order.
    pairing.anywhere([&](int a, int b) { return sameText(a, b); });
    // An array is renamed.
    pairing.inPlace([&](int a, int b) { return sameShape(a, b); });
    // It is rewritten.
    pairing.inPlace([&](int a, int b) { return sameWrites(a, b) && sameIterators(a, b); });
    pairing.aloneInPlace([&](int a, int b) {
      const bool sharesArray = without(old_.touched[a], new_.touched[b]) != old_.touched[a];
      return sameWrites(a, b) || (sharesArray && sameIterators(a, b));
    });
    return pairing.result();
  }

  /// Whether each iterator has kept its position, if not its name.
  bool keepsIteratorOrder(int a, int b) const {
    const bool exchanged =
        sameText(a, b) && std::ranges::is_permutation(old_.iterators[a], new_.iterators[b]);
    return sameIterators(a, b) || (!exchanged && sameShape(a, b));
  }

  void voteForLoops(int a, int b, bool inOrder) {
    const auto loopsOf = [](const Program& program, const Statement& statement) {
      std::vector<const Loop*> loops;
      for (const LoopRef& loop : loopsAroundAll(program.reference, {&statement}))
        loops.insert(loops.begin(), &loopAt(program.reference, loop));
      return loops;
    };
    const std::vector<const Loop*> before = loopsOf(old_.program, oldAt(a));
    const std::vector<const Loop*> after = loopsOf(new_.program, newAt(b));
    const auto nameOf = [](const Loop* loop) { return loop->name(); };
    const bool followIterators = std::ranges::equal(before, old_.iterators[a], {}, nameOf) &&
                                 std::ranges::equal(after, new_.iterators[b], {}, nameOf);
    for (std::size_t depth = 0; depth < before.size(); ++depth) {
      std::string name = before[depth]->name();
      if (const auto iterator = std::ranges::find(old_.iterators[a], name);
          inOrder && iterator != old_.iterators[a].end())
        name = new_.iterators[b][iterator - old_.iterators[a].begin()];
      if (inOrder && followIterators)
        ++loops_[{before[depth]->id(), after[depth]->id()}];
      else if (std::ranges::count(after, name, nameOf) == 1)
        ++loops_[{before[depth]->id(), (*std::ranges::find(after, name, nameOf))->id()}];
    }
  }

  void voteForArrays(int a, int b) {
    const bool alike = sameShape(a, b);
    for (std::size_t x = 0; x < old_.touched[a].size(); ++x)
      for (std::size_t y = 0; y < new_.touched[b].size(); ++y)
        if (alike ? x == y : old_.touched[a][x] == new_.touched[b][y])
          ++arrays_[{oldAt(a).accesses[x].array, newAt(b).accesses[y].array}];
  }

  /// The name of a variable that is declared in a loop may have gone to another such variable.
  void addArraysByName() {
    for (const Array& array : old_.program.arrays) {
      const auto same = std::ranges::find(new_.program.arrays, array.name, &Array::name);
      if (same != new_.program.arrays.end() && same->label == array.label && !array.temporary &&
          !same->temporary && std::ranges::none_of(found_.arrays, [&](const auto& pair) {
            return pair.second == array.name;
          }))
        found_.arrays.emplace(array.name, array.name);
    }
  }

  /// A parameter is renamed if a new one stands for it in a domain or an access.
  void voteForParameters(int a, int b) {
    for (const std::string& from : old_.ownParameters) {
      const Shape before = shapeOf(oldAt(a), without(old_.ownParameters, {from}));
      for (const std::string& to : new_.ownParameters) {
        const Shape after = shapeOf(newAt(b), without(new_.ownParameters, {to}));
        for (std::size_t part = 0; part < std::min(before.size(), after.size()); ++part) {
          const int position =
              isl_set_find_dim_by_name(before[part].get(), isl_dim_param, from.c_str());
          if (position >= 0 &&
              areEqual(isl::manage(isl_set_set_dim_id(before[part].copy(), isl_dim_param, position,
                                                      idNamed(to).release())),
                       after[part]))
            ++parameters_[{from, to}];
        }
      }
    }
  }

  Side old_;
  Side new_;
  Votes<LoopId> loops_;
  Votes<std::string> arrays_;
  Votes<std::string> parameters_;
  Correspondence found_;
};

} // namespace

Correspondence matchPrograms(const State& before, const State& after) {
  return Matcher(before, after).run();
}

} // namespace espalier
