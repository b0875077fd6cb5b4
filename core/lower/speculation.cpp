#include "core/lower/speculation.h"

namespace espalier {

bool canAlwaysBeRead(const Program& program, const Access& read) {
  if (!read.exact || read.writes() || read.lifetime)
    return false;
  isl::set doubtful = read.relation.range().intersect_params(program.context);
  for (const Statement& statement : program.statements) {
    // Such a call might free the array, or never return.
    if (statement.touchesAnything || !statement.unknownCalls.empty())
      return false;
    for (const Access& access : statement.accesses)
      if (access.array == read.array && access.exact && !access.conditional &&
          statement.bounds.empty() && statement.strides.empty() && statement.share < 0)
        doubtful = doubtful.subtract(access.relation.range());
  }
  return doubtful.is_empty();
}

} // namespace espalier
