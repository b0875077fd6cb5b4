#include "tests/support/random_kernel.h"

#include "core/model/isl_tools.h"

#include <fmt/format.h>

namespace espalier::test {
namespace {

using Texts = std::vector<std::string>;

class Writer {
public:
  explicit Writer(Dice& dice) : dice_(dice), budget_(dice.between(1, 5)) {}

  std::string nests() {
    std::string text;
    do
      text += loop({}, {});
    while (budget_ > 0 && dice_.percent(60));
    return text;
  }

private:
  static std::string indent(const Texts& iterators) {
    return std::string(2 * iterators.size() + 2, ' ');
  }

  std::string subscript(const Texts& iterators, int preferred) {
    const std::string own = preferred < std::ssize(iterators) && dice_.percent(70)
                                ? iterators[iterators.size() - 1 - preferred]
                                : dice_.pick(iterators);
    const int offset = dice_.percent(60) ? 10 : dice_.between(8, 12);
    const std::string form =
        dice_.percent(82)
            ? own
            : dice_.pick<std::string>({"n - " + own, "2 * " + own, own + " + " + iterators.front(),
                                       "0", "m", "(" + own + " - 3) / 2", "(" + own + " - 2) % 3"});
    return fmt::format("[{} + {}]", form, offset);
  }

  std::string reference(const Texts& iterators, const Texts& locals) {
    if (!locals.empty() && dice_.percent(35))
      return dice_.pick(locals);
    if (dice_.percent(10))
      return dice_.pick<std::string>({"s", "t"});
    if (dice_.percent(35))
      return dice_.pick<std::string>({"x", "y"}) + subscript(iterators, dice_.between(0, 1));
    const std::string row = dice_.pick<std::string>({"A", "B"}) + subscript(iterators, 1);
    return row + subscript(iterators, 0);
  }

  std::string value(const Texts& iterators, const Texts& locals, const std::string& avoided) {
    std::string text = std::to_string(dice_.between(1, 9)) + "u";
    for (int terms = dice_.between(1, 2); terms > 0; --terms)
      if (const std::string term =
              dice_.percent(10) ? dice_.pick(iterators) : reference(iterators, locals);
          term != avoided)
        text = fmt::format("({} ^ {}) * 31u", text, term);
    return text;
  }

  std::string statement(const Texts& iterators, const Texts& locals) {
    --budget_;
    std::string guard;
    if (dice_.percent(12))
      guard = fmt::format("if ({} {}) ", dice_.pick(iterators),
                          dice_.pick<std::string>({"> 1", "< m", "% 2 == 0", "== 1", "!= 2"}));
    const std::string target = reference(iterators, locals);
    if (guard.empty() && dice_.percent(8)) {
      const std::string test = reference(iterators, locals);
      return fmt::format("{}if ({} & 4) {} = {};\n", indent(iterators), test, target,
                         value(iterators, locals, target));
    }
    if (dice_.percent(25))
      return fmt::format("{}{}{} += {};\n", indent(iterators), guard, target,
                         value(iterators, locals, target));
    return fmt::format("{}{}{} = {};\n", indent(iterators), guard, target,
                       value(iterators, locals, ""));
  }

  std::string header(const std::string& name, const Texts& outer) {
    const std::string size = dice_.pick<std::string>({"n", "n", "m", "n - 1", "4"});
    const std::string first = !outer.empty() && dice_.percent(12)
                                  ? outer.back()
                                  : dice_.pick<std::string>({"0", "0", "1", "-1"});
    const std::string end = !outer.empty() && dice_.percent(12) ? outer.back() : size;
    if (dice_.percent(12))
      return fmt::format("for (int {0} = {1} - 1; {0} >= {2}; {0}--)", name, end, first);
    return fmt::format("for (int {0} = {1}; {0} < {2}; {0}{3})", name, first, end,
                       dice_.percent(10) ? " += 2" : "++");
  }

  std::string loop(Texts iterators, Texts locals) {
    const std::string name = dice_.percent(75) ? std::string(1, "ijk"[iterators.size()])
                                               : std::string(1, "pqr"[iterators.size()]);
    const std::string margin = indent(iterators);
    std::string text = margin + header(name, iterators) + " {\n";
    iterators.push_back(name);
    if (dice_.percent(25)) {
      // A local variable, or a shared one that could be.
      const std::string scalar = dice_.percent(60) ? std::string(1, "uvw"[iterators.size() - 1])
                                                   : dice_.pick<std::string>({"s", "t"});
      text += fmt::format("{}{}{} = {};\n", indent(iterators), scalar > "t" ? "unsigned " : "",
                          scalar, value(iterators, locals, scalar));
      locals.push_back(scalar);
    }
    do
      text += iterators.size() < 3 && dice_.percent(iterators.size() == 1 ? 65 : 25)
                  ? loop(iterators, locals)
                  : statement(iterators, locals);
    while (budget_ > 0 && dice_.percent(40));
    return text + margin + "}\n";
  }

  Dice& dice_;
  int budget_;
};

} // namespace

std::string randomKernel(Dice& dice, const std::string& name) {
  return fmt::format("static unsigned {}({}) {{\n{}  return s;\n}}\n", name, kernelParameters,
                     Writer(dice).nests());
}

std::string randomStep(Dice& dice, const State& state) {
  const std::vector<LoopRef> loops = allLoops(state.tree);
  Texts nodes;
  state.tree.walk([&](const Tree&, const Path& path) { nodes.push_back(toString(path)); });
  const auto loop = [&] { return loops.empty() ? "none" : toString(dice.pick(loops)); };
  const auto statement = [&] { return dice.pick(state.program->statements); };
  const std::map<char, std::function<std::string()>> fillers = {
      {'L', loop},
      {'S', [&] { return statement().name; }},
      {'A', [&] { return dice.pick(state.program->arrays).name; }},
      {'P', [&] { return dice.pick(nodes); }},
      {'N', [&] { return std::to_string(dice.between(2, 4)); }},
      {'F', [&] { return dice.pick<std::string>({"1", "1", "2", "-1"}); }},
      {'E', [&] { return dice.pick<std::string>({"1", "2", "-1", "-2", "n-1", "m"}); }},
      {'V', [&] { return loops.empty() ? "n" : loopAt(state.tree, dice.pick(loops)).name(); }},
      {'I', [&] { return toText(statement().domain.space().universe_set()); }},
  };
  const std::string pattern = dice.pick<std::string>({"tile L N",
                                                      "tile L N N",
                                                      "tile L N N",
                                                      "tile L N N N",
                                                      "diamond L N",
                                                      "split L",
                                                      "merge L",
                                                      "distribute L",
                                                      "distribute L",
                                                      "cut L E",
                                                      "peel L F",
                                                      "fuse L L",
                                                      "fuse L L",
                                                      "fuse L L",
                                                      "fuse L L",
                                                      "fuse L L",
                                                      "interchange L L",
                                                      "interchange L L",
                                                      "interchange L L",
                                                      "sink L",
                                                      "swap S S",
                                                      "skew L L F",
                                                      "skew L L F",
                                                      "shift L E",
                                                      "shift L F S",
                                                      "reverse L",
                                                      "scale L N",
                                                      "scale-down L N",
                                                      "mod L N",
                                                      "wavefront L",
                                                      "hoist L",
                                                      "hoist L",
                                                      "hoist S",
                                                      "hoist S",
                                                      "hoist S",
                                                      "hoist-loads L",
                                                      "hoist-conditions L",
                                                      "parallel L",
                                                      "parallel L",
                                                      "vectorize L",
                                                      "hold L N",
                                                      "split-edges L",
                                                      "sequential L",
                                                      "assume n <= N",
                                                      "assume m >= n",
                                                      "unroll L 2",
                                                      "unroll-jam L 2",
                                                      "unroll L",
                                                      "separate L",
                                                      "atomic L",
                                                      "isolate L",
                                                      "privatize A L",
                                                      "privatize A L",
                                                      "privatize A L",
                                                      "expand A",
                                                      "expand A",
                                                      "expand A L",
                                                      "fold A L",
                                                      "pack A L",
                                                      "pack A L",
                                                      "pack A L L",
                                                      "pack A L L L",
                                                      "pack A L L L",
                                                      "contract A L",
                                                      "contract A",
                                                      "permute L L L",
                                                      "distribute L S",
                                                      "distribute L S S",
                                                      "embed S L V",
                                                      "embed S L V",
                                                      "embed S L E",
                                                      "detach S V > V",
                                                      "detach S V >= N",
                                                      "delete P",
                                                      "gist P",
                                                      "group P g",
                                                      "insert-mark P note",
                                                      "insert-filter P I",
                                                      "insert-set P I I",
                                                      "insert-sequence P I I",
                                                      "insert-guard P { : 0 = 0 }",
                                                      "specialize P n >= N",
                                                      "specialize L m > n",
                                                      "collapse L",
                                                      "collapse L",
                                                      "inline A",
                                                      "inline A",
                                                      "inline A",
                                                      "compute-at A L",
                                                      "compute-at A L",
                                                      "compute-at A L",
                                                      "hoist-invariants L",
                                                      "hoist-into A",
                                                      "transpose A",
                                                      "pad A N"});
  std::string step;
  for (const char letter : pattern)
    step += fillers.contains(letter) ? fillers.at(letter)() : std::string(1, letter);
  return step;
}

} // namespace espalier::test
