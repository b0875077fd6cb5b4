#include "core/print/pragmas.h"

#include <fmt/format.h>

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

} // namespace

std::vector<std::string> pragmasOf(const code::For& loop) {
  if (!loop.concurrent())
    return {};
  std::vector<std::string> pragmas;
  std::string directive = fmt::format("#pragma omp{}{}", loop.threads ? " parallel for" : "",
                                      loop.vector ? " simd" : "");
  for (const code::ReductionClause& clause : loop.reductions) {
    if (!clause.declared.empty())
      pragmas.push_back(declaredReduction(clause));
    directive += fmt::format(" reduction({} : {})",
                             clause.declared.empty() ? toString(clause.op) : clause.declared,
                             clause.variable.text);
  }
  pragmas.push_back(directive + (loop.dynamic ? " schedule(dynamic)" : ""));
  return pragmas;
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
