#include "core/measure/user_unit.h"

#include <fmt/format.h>

#include <algorithm>

namespace espalier {

std::string userUnit(const Input& input, const RegionSource& source, const std::string& code) {
  std::map<int, std::string> insertions;
  // Such a definition is only for inlining, so no code is made for it unless something calls it.
  for (const ExternalFunction& function : input.file.functions)
    if (std::ranges::count(source.callees, function.name) == 0)
      insertions[function.at] = fmt::format("{}__inline__ __attribute__((__gnu_inline__)) ",
                                            function.saysExtern ? "" : "extern ");

  std::string restored;
  std::string later;
  for (const auto& [name, definition] : source.changedMacros) {
    insertions[source.span.end] += fmt::format(R"--( _Pragma("push_macro(\"{}\")") )--", name);
    restored += fmt::format("#pragma pop_macro(\"{}\")\n", name);
    later += fmt::format("#undef {}\n", name);
    if (!definition.empty())
      later += fmt::format("#define {}\n", definition);
  }
  const std::string& file = input.text;
  const auto line = std::count(file.begin(), file.begin() + source.function.end, '\n') + 1;
  insertions[source.function.end].insert(0,
                                         fmt::format("\n{}{}{}{}#line {} \"input.c\"\n", restored,
                                                     source.localDeclarations, code, later, line));

  std::string unit;
  int done = 0;
  for (const auto& [at, text] : insertions) {
    unit += file.substr(done, at - done) + text;
    done = at;
  }
  return unit + file.substr(done);
}

} // namespace espalier
