#include "core/search/planner/traffic.h"

#include <map>
#include <numeric>

namespace espalier::planner {
namespace {

/// Positions among the statements.
using Members = std::vector<std::size_t>;

class Cache {
public:
  Cache(std::span<const StatementShape* const> statements, const CacheLevel& level,
        Charged charged = Charged::Widest)
      : statements_(statements), level_(level), charged_(charged), cycles_(statements.size(), 0) {}

  std::vector<double> run() {
    Members all(statements_.size());
    std::iota(all.begin(), all.end(), 0);
    // What fits as a whole is still there from the call before.
    if (!fits(all, 0))
      visit(all, 0);
    return cycles_;
  }

  /// In one run of the loops at that depth.
  std::vector<Stream> streamsOf(const Members& members, std::size_t depth) const {
    std::vector<Stream> all;
    for (const std::size_t member : members)
      for (const AccessShape& access : statements_[member]->accesses)
        if (!access.subscripts.empty() && depth < statements_[member]->loops.size())
          all.push_back(
              {member, &access, access.reach(extentsOf(member, depth)), access.access->writes()});
    std::ranges::sort(
        all, {}, [](const Stream& one) { return std::pair(-one.reach.lines(), one.statement); });
    std::vector<Stream> streams;
    for (const Stream& next : all) {
      // Statements of different loops have different middles, so subscripts tell nothing there.
      const auto same = std::ranges::find_if(streams, [&](const Stream& known) {
        return statements_[known.statement]->loops.back().place ==
                       statements_[next.statement]->loops.back().place
                   ? known.access->covers(*next.access, extentsOf(known.statement, depth))
                   : known.access->access->array == next.access->access->array;
      });
      if (same == streams.end()) {
        streams.push_back(next);
        continue;
      }
      same->written = same->written || next.written;
      if (2 * next.reach.lines() > same->reach.lines())
        same->first = std::min(same->first, next.statement);
    }
    return streams;
  }

private:
  const PerIterator& extentsOf(std::size_t statement, std::size_t depth) const {
    return statements_[statement]->loops[depth].extents;
  }

  bool fits(const Members& members, std::size_t depth) const {
    double lines = 0;
    for (const Stream& stream : streamsOf(members, depth))
      lines += stream.reach.lines();
    return lines * lineBytes <= level_.bytes;
  }

  void visit(const Members& members, std::size_t depth) {
    std::map<LoopRef, Members> loops;
    for (const std::size_t member : members)
      if (depth < statements_[member]->loops.size())
        loops[statements_[member]->loops[depth].place].push_back(member);
    for (const auto& [place, inside] : loops) {
      if (!fits(inside, depth + 1)) {
        visit(inside, depth + 1);
        continue;
      }
      constexpr double withWritingBack = 1.5;
      for (const auto& [statement, access, reach, written, first] : streamsOf(inside, depth))
        cycles_[charged_ == Charged::First ? first : statement] +=
            statements_[statement]->loops[depth].runs *
            (reach.lines() * level_.lineCycles * (written ? withWritingBack : 1) +
             reach.pieces * level_.jumpCycles);
    }
  }

  std::span<const StatementShape* const> statements_;
  CacheLevel level_;
  Charged charged_;
  std::vector<double> cycles_;
};

} // namespace

std::vector<Stream> streamsAt(std::span<const StatementShape* const> statements,
                              std::size_t depth) {
  Members all(statements.size());
  std::iota(all.begin(), all.end(), 0);
  return Cache(statements, {}).streamsOf(all, depth);
}

std::vector<double> fillingCycles(std::span<const StatementShape* const> statements,
                                  const CacheLevel& cache, Charged charged) {
  return Cache(statements, cache, charged).run();
}

} // namespace espalier::planner
