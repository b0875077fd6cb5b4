#include "core/load/isl/body.h"
#include "core/load/isl/region.h"
#include "core/model/expr_text.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>

namespace espalier::isltext {
namespace {

isl::union_map listedFor(const std::optional<Relation>& relation, const isl::set& domain) {
  return relation ? relation->pairs.intersect_domain(domain) : isl::union_map::empty(domain.ctx());
}

std::optional<isl::map> accessesTo(const isl::union_map& accesses, const std::string& array) {
  for (const isl::map& map : mapsOf(accesses))
    if (tupleName(map.range()) == array)
      return map;
  return {};
}

/// Division rounds otherwise in isl, and unsigned numbers do not wrap there. Calls are left to isl,
/// which knows `min` and `max`.
bool isReadAlikeByIsl(const Expr& subscript) {
  using enum Expr::Kind;
  const bool plain =
      subscript.kind == Call || subscript.kind == Conversion ||
      (subscript.kind == Variable && subscript.reference < 0) ||
      (subscript.kind == Integer && subscript.text == std::to_string(subscript.value)) ||
      std::ranges::any_of(std::array{Operator::Add, Operator::Subtract, Operator::Multiply,
                                     Operator::Negate, Operator::Plus},
                          [&](Operator op) { return subscript.is(op); });
  return plain && std::ranges::all_of(subscript.operands, isReadAlikeByIsl);
}

class Matcher {
public:
  Matcher(const Values& values, const Extras& extras, PlacedStatement& statement)
      : values_(values), extras_(extras), statement_(statement) {}

  void run() {
    const Body body = statement_.body ? parse() : Body();
    match(body, false);
    match(body, true);
  }

private:
  Body parse() {
    StatementInfo& info = statement_.info;
    std::set<std::string> integers;
    for (const std::string& parameter : values_.parameters())
      integers.insert(userName(parameter));
    for (const Iterator& iterator : info.iterators)
      integers.insert(iterator.name);
    Body body;
    try {
      body = parseBody(info.text, integers);
    } catch (const SyntaxError& error) {
      values_.source().fail(statement_.body->position + error.position,
                            fmt::format("in the body of {}: {}", info.name, error.cause));
    }
    for (const Reference& reference : body.references)
      if (integers.contains(reference.name))
        fail(reference, "assigns", "which is an iterator or a parameter");
    info.body = std::make_shared<const Expr>(body.tree);
    info.flops = flopsOf(body.tree);
    return body;
  }

  [[noreturn]] void fail(const Reference& reference, const std::string& verb,
                         const std::string& cause) const {
    const auto [begin, end] = reference.span;
    values_.source().fail(statement_.body->position + begin,
                          fmt::format("{} {} {}, {}", statement_.info.name, verb,
                                      statement_.info.text.substr(begin, end - begin), cause));
  }

  /// What the reference touches, if isl reads its subscripts as C does.
  std::optional<isl::map> relationOf(const Reference& reference) const {
    if (!std::ranges::all_of(reference.subscripts, isReadAlikeByIsl))
      return {};
    std::vector<std::string> subscripts;
    for (const Expr& subscript : reference.subscripts)
      subscripts.push_back("(" + toC(subscript) + ")");
    std::vector<std::string> iterators;
    for (const Iterator& iterator : statement_.info.iterators)
      iterators.push_back(iterator.name);
    const auto map = tryMap(
        fmt::format("[{}] -> {{ [{}] -> {}[{}] }}", fmt::join(values_.parameters(), ", "),
                    fmt::join(iterators, ", "), reference.name, fmt::join(subscripts, ", ")));
    if (!map || map->range_tuple_dim() != reference.subscripts.size() || !map->is_single_valued())
      return {};
    const isl::map coordinates = isl::manage(
        isl_map_reset_tuple_id(isl_set_flatten_map(statement_.domain.copy()), isl_dim_out));
    return coordinates.apply_range(*map);
  }

  void match(const Body& body, bool writes) {
    const std::optional<Relation>& relation = writes ? extras_.writes : extras_.reads;
    const isl::union_map listed = listedFor(relation, statement_.domain);
    isl::union_map rest = listed;
    for (const Reference& reference : body.references) {
      if (!(writes ? reference.writes : reference.reads))
        continue;
      PlacedAccess access = accessOf(reference, listed, writes, body.branches);
      access.info.reference = static_cast<int>(&reference - body.references.data());
      rest = rest.subtract(access.relation);
      statement_.accesses.push_back(access);
    }
    for (const isl::map& map : mapsOf(rest))
      map.foreach_basic_map([&](const isl::map& part) {
        const bool exact = !statement_.body && part.is_single_valued();
        statement_.accesses.push_back(
            {{kindOf(writes, exact), tupleName(part.range()), exact}, part, relation->position});
      });
  }

  static AccessKind kindOf(bool writes, bool certain) {
    if (!writes)
      return AccessKind::Read;
    return certain ? AccessKind::Write : AccessKind::MayWrite;
  }

  PlacedAccess accessOf(const Reference& reference, const isl::union_map& listed, bool writes,
                        bool conditional) const {
    const std::string array = islName(reference.name);
    const std::string key = writes ? "writes" : "reads";
    std::optional<isl::map> touched = relationOf(reference);
    const std::optional<isl::map> bound = accessesTo(listed, array);
    if (bound && bound->range_tuple_dim() != reference.subscripts.size())
      fail(reference, key,
           fmt::format("but '{}' gives {} {} subscripts", key, array, bound->range_tuple_dim()));
    const bool exact = touched.has_value();
    if (touched && extras_.writes && !listed.intersect(*touched).is_equal(*touched)) {
      // A read of what nothing writes can break no order, and a condition may hold a reference
      // back.
      if (conditional && bound && !touched->intersect(*bound).is_empty())
        touched = touched->intersect(*bound);
      else if (writes || accessesTo(extras_.writes->pairs, array))
        fail(reference, key, fmt::format("which '{}' does not list", key));
    }
    if (!touched && !bound)
      fail(reference, key,
           fmt::format("whose subscripts are not affine; list what it may touch in '{}'", key));
    return {{kindOf(writes, exact && !conditional), array, exact, conditional},
            touched ? *touched : *bound,
            statement_.body->position + reference.span.begin};
  }

  const Values& values_;
  const Extras& extras_;
  PlacedStatement& statement_;
};

} // namespace

void findAccesses(const Values& values, const Extras& extras, PlacedStatement& statement) {
  Matcher(values, extras, statement).run();
}

} // namespace espalier::isltext
