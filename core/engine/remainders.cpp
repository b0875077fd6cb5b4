#include "core/engine/code_views.h"

#include "core/lower/lower.h"
#include "core/lower/partial_tiles.h"
#include "core/model/check.h"
#include "core/model/isl_context.h"
#include "core/print/assembly.h"

namespace espalier {
namespace {

/// Walks the nodes beside their listing, in which each loop of the schedule opens one line.
class RemainderFinder {
public:
  RemainderFinder(const Listing& listing, const isl::union_set& partial)
      : lines_(listing.lines), partial_(partial) {
    for (int line = 0; line < std::ssize(lines_); ++line)
      if (!lines_[line].loop.empty())
        heads_.push_back(line);
  }

  std::vector<Remainder> find(const code::Block& block) {
    visit(block);
    return std::move(found_);
  }

private:
  void visit(const code::Block& block) {
    const code::For* widest = nullptr;
    for (const code::Node& node : block) {
      const std::span<const code::Node> alone(&node, 1);
      std::vector<const code::For*> loops = code::collect<code::For>(alone);
      std::erase_if(loops, [](const code::For* loop) { return !loop->origin; });
      if (loops.empty())
        continue;
      // A loop in blocks is followed by copies of itself that take ever smaller steps.
      const code::For& first = *loops.front();
      const bool leftOver = widest && widest->origin == first.origin &&
                            widest->number == first.number &&
                            std::abs(first.step) < std::abs(widest->step);
      if (!leftOver)
        widest = &first;
      if (leftOver || inPartialTile(alone)) {
        ensure(next_ + loops.size() <= heads_.size(), "each loop of the schedule opens a line");
        for (const std::size_t end = next_ + loops.size(); next_ < end; ++next_)
          add(heads_[next_], !leftOver);
        continue;
      }
      next_ += node.as<code::For>() == &first ? 1 : 0;
      visit(node.body);
      visit(node.otherwise);
    }
  }

  bool inPartialTile(std::span<const code::Node> nodes) {
    const std::vector<const code::Instance*> instances = code::collect<code::Instance>(nodes);
    return !partial_.is_empty() && !instances.empty() &&
           std::ranges::all_of(instances, [&](const code::Instance* instance) {
             const auto [known, fresh] = isPartial_.try_emplace(instance);
             if (fresh && instance->points)
               known->second = isl::union_set(*instance->points).is_subset(partial_);
             return known->second;
           });
  }

  std::size_t indentOf(int line) const { return lines_[line].text.find_first_not_of(' '); }
  std::string_view codeOf(int line) const {
    return std::string_view(lines_[line].text)
        .substr(std::min(indentOf(line), lines_[line].text.size()));
  }

  /// The last line of the loop or condition that starts at `head`.
  int endOf(int head) const {
    int last = head;
    while (last + 1 < std::ssize(lines_) &&
           (indentOf(last + 1) > indentOf(head) ||
            (indentOf(last + 1) == indentOf(head) && codeOf(last + 1).starts_with('}'))))
      ++last;
    return last;
  }

  /// With the comments and pragmas before the loop, and the conditions that hold nothing else.
  void add(int head, bool partialTiles) {
    if (!found_.empty() && head <= found_.back().last)
      return;
    Remainder part{head, endOf(head), partialTiles};
    for (; part.first > 0; --part.first) {
      if (!found_.empty() && found_.back().last == part.first - 1) {
        part.first = found_.back().first + 1;
        part.partialTiles = part.partialTiles || found_.back().partialTiles;
        found_.pop_back();
        continue;
      }
      const int before = part.first - 1;
      const std::string_view text = codeOf(before);
      if ((text.starts_with("if (") || text == "{") &&
          endOf(before) == part.last + (text.ends_with('{') ? 1 : 0))
        part.last = endOf(before);
      else if (!text.starts_with("/*") && !text.starts_with("#pragma"))
        break;
    }
    found_.push_back(part);
  }

  const std::vector<CodeLine>& lines_;
  isl::union_set partial_;
  std::map<const code::Instance*, bool> isPartial_;
  std::vector<int> heads_;
  std::size_t next_ = 0; ///< The position in `heads_` of the next loop.
  std::vector<Remainder> found_;
};

} // namespace

FoldedCode foldedCode(Engine& engine, const Steps& steps, const RunSettings& settings,
                      const Cancel& cancel) {
  const State& state = engine.state(steps, cancel);
  FoldedCode folded;
  Lowered code;
  runLimited(cancel, engine.timeLimit(), [&] {
    code = lowerLogged(state, targetFor(settings), {.loopsOnly = true});
    folded.listing = loopListing(code, engine.region());
  });
  try {
    runLimited(cancel, engine.timeLimit(), [&] {
      folded.remainders =
          RemainderFinder(folded.listing, inPartialTiles(state, Order(*state.program, state.tree)))
              .find(code.readable);
    });
  } catch (const TimedOut&) {
    return folded; // The code is whole without its folds.
  }
  return folded;
}

} // namespace espalier
