#include "core/frontend/ir/names.h"

#include "core/frontend/ir/normalize.h"
#include "core/frontend/isl_keywords.h"

#include <llvm/Support/Regex.h>

namespace espalier::ir {
namespace {

bool isReserved(const std::string& name) {
  static const Regex c("^(auto|break|case|char|const|continue|default|do|double|else|enum|extern|"
                       "float|for|goto|if|inline|int|"
                       "long|register|restrict|return|short|signed|sizeof|static|struct|switch|"
                       "typedef|union|unsigned|void|"
                       "volatile|while|asm|typeof|bool|linux|unix|errno|NULL|M_[A-Z0-9_]+|memset|"
                       "memcpy|memmove|malloc|free|S[0-9]+)$");
  return isIslKeyword(name) || c.match(name) || isMathName(name);
}

std::string identifier(const std::string& label) {
  std::string name;
  for (const char letter : label)
    if (isAlnum(letter) || letter == '_')
      name += letter;
    else if (!name.empty() && name.back() != '_')
      name += '_';
  if (!label.empty() && label.back() != '_')
    name = StringRef(name).rtrim('_');
  if (name.empty() || isDigit(name.front()) || name.starts_with("__"))
    name.insert(0, "v");
  return isReserved(name) ? name + "_" : name;
}

} // namespace

std::string Names::claim(const std::string& label) {
  const std::string stem = identifier(label);
  std::string name = stem;
  for (int number = 2; !taken_.insert(name).second; ++number)
    name = fmt::format("{}_{}", stem, number);
  return name;
}

std::string Names::invent(const std::string& letters) {
  const auto free = find_if(letters, [&](char letter) { return !taken_.contains({letter}); });
  return claim({free == letters.end() ? letters.front() : *free});
}

} // namespace espalier::ir
