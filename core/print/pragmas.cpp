#include "core/print/pragmas.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier {
namespace {

/// The copies of a minimum or a maximum start at the variable's own value. One that is still NaN
/// gives way to the other, as in fmin and fmax. A floating sum starts at -0, which alone changes no
/// number.
std::string declaredReduction(const code::ReductionClause& clause) {
  using Op = Reduction::Op;
  const bool extreme = clause.op == Op::Min || clause.op == Op::Max;
  const std::string combiner =
      extreme ? fmt::format("omp_out = omp_in {} omp_out || omp_out != omp_out ? omp_in : omp_out",
                            clause.op == Op::Min ? '<' : '>')
              : fmt::format("omp_out {}= omp_in", toString(clause.op));
  // A complex type that is none of C's is a class of C++.
  const char* complexZero =
      Type::named(clause.variable.type.name) ? "__builtin_complex(-0.0, -0.0)" : "{-0.0, -0.0}";
  const char* start = extreme || clause.op == Op::And                     ? "omp_orig"
                      : clause.op == Op::Product                          ? "1"
                      : clause.variable.type.kind == Type::Kind::Floating ? "-0.0"
                      : clause.variable.type.kind == Type::Kind::Complex  ? complexZero
                                                                          : "0";
  return fmt::format("#pragma omp declare reduction({} : {} : {}) initializer(omp_priv = {})",
                     clause.declared, clause.variable.type.name, combiner, start);
}

/// Each starts with a space, and lists all its variables.
std::string clausesOf(const std::vector<DataClause>& copies) {
  constexpr std::array names = {"private", "firstprivate", "lastprivate", "linear", "reduction"};
  std::map<std::pair<DataClause::Kind, std::string>, std::vector<std::string>> lists;
  for (const DataClause& copy : copies)
    lists[{copy.kind, copy.op}].push_back(copy.item);
  std::string text;
  for (const auto& [head, items] : lists)
    text += fmt::format(" {}({}{})", names.at(static_cast<std::size_t>(head.first)),
                        head.second.empty() ? "" : head.second + " : ", fmt::join(items, ", "));
  return text;
}

} // namespace

std::vector<std::string> pragmasOf(const code::For& loop) {
  if (!loop.concurrent())
    return {};
  std::vector<std::string> pragmas;
  std::string directive = fmt::format("#pragma omp{}{}",
                                      loop.inTeam    ? " for"
                                      : loop.threads ? " parallel for"
                                                     : "",
                                      loop.vector ? " simd" : "");
  for (const code::ReductionClause& clause : loop.reductions) {
    if (!clause.declared.empty())
      pragmas.push_back(declaredReduction(clause));
    directive += fmt::format(" reduction({} : {})",
                             clause.declared.empty() ? toString(clause.op) : clause.declared,
                             clause.variable.text);
  }
  if (loop.collapse > 1)
    directive += fmt::format(" collapse({})", loop.collapse);
  directive += clausesOf(loop.copies);
  if (!loop.schedule.empty() || loop.dynamic)
    directive += ' ' + (loop.schedule.empty() ? "schedule(dynamic)" : loop.schedule);
  for (const std::string& clause : loop.teamClauses)
    directive += ' ' + clause;
  pragmas.push_back(directive + (loop.nowait ? " nowait" : ""));
  return pragmas;
}

std::vector<std::string> pragmasOf(const code::TeamDirective& directive) {
  constexpr std::array names = {"parallel", "master", "barrier"};
  std::string text =
      fmt::format("#pragma omp {}", names.at(static_cast<std::size_t>(directive.kind)));
  for (const std::string& clause : directive.clauses)
    text += ' ' + clause;
  return {text};
}

std::vector<std::string> pragmasOf(const code::Instance& instance) {
  switch (instance.exclusion) {
  case code::Instance::Exclusion::Atomic:
    return {"#pragma omp atomic"};
  case code::Instance::Exclusion::Critical:
    // With a name, since the caller may hold the one without.
    return {"#pragma omp critical(espalier)"};
  default:
    return {};
  }
}

} // namespace espalier
