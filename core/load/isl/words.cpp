#include "core/load/isl/words.h"

#include "core/model/math_functions.h"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <cstdlib>
#include <regex>

namespace espalier::isltext {
namespace {

using Words = std::set<std::string_view>;

const std::map<std::string_view, std::string> typeNames = {{"_Bool", "_Bool"},
                                                           {"_Float16", "_Float16"},
                                                           {"bool", "_Bool"},
                                                           {"float_t", "float"},
                                                           {"double_t", "double"},
                                                           {"size_t", "unsigned long"},
                                                           {"ptrdiff_t", "long"},
                                                           {"int8_t", "signed char"},
                                                           {"uint8_t", "unsigned char"},
                                                           {"int16_t", "short"},
                                                           {"uint16_t", "unsigned short"},
                                                           {"int32_t", "int"},
                                                           {"uint32_t", "unsigned int"},
                                                           {"int64_t", "long"},
                                                           {"uint64_t", "unsigned long"}};

Expr integerOf(const Token& token, const std::string& suffix) {
  const std::string text(token.text);
  const bool binary = text.starts_with("0b") || text.starts_with("0B");
  errno = 0;
  const unsigned long value =
      std::strtoul(text.c_str() + (binary ? 2 : 0), nullptr, binary ? 2 : 0);
  if (errno == ERANGE)
    throw SyntaxError{token.span.begin, text + " is too large for any integer type"};
  // Octal and hexadecimal constants take an unsigned type where the signed one is too small.
  const bool isUnsigned = suffix.find_first_of("uU") != std::string::npos;
  const bool wide = suffix.find_first_of("lL") != std::string::npos ||
                    value > (isUnsigned || text[0] == '0' ? UINT_MAX : INT_MAX);
  const unsigned long largest = wide ? LONG_MAX : INT_MAX;
  Expr result = build::integer(static_cast<long>(value),
                               Type::integer(wide ? 64 : 32, !isUnsigned && value <= largest));
  result.text = text;
  return result;
}

} // namespace

Expr literalOf(const Token& token) {
  const std::string text(token.text);
  if (token.kind == Token::Kind::Quoted)
    return build::literal(text, text[0] == '"' ? Type::pointerTo(*Type::named("char")) : intType());
  const std::size_t digits = text.find_last_not_of("uUlL") + 1;
  const bool hexadecimal = text.starts_with("0x") || text.starts_with("0X");
  if (text.find_first_of(hexadecimal ? ".pP" : ".eE") == std::string::npos) {
    const bool binary = text.starts_with("0b") || text.starts_with("0B");
    const std::size_t first = hexadecimal || binary ? 2 : 0;
    const char* allowed = hexadecimal      ? "0123456789abcdefABCDEF"
                          : binary         ? "01"
                          : text[0] == '0' ? "01234567"
                                           : "0123456789";
    if (first < digits && text.find_first_not_of(allowed, first) >= digits)
      return integerOf(token, text.substr(digits));
  } else {
    // Only the form counts, so that the locale's decimal point does not.
    static const std::regex real(R"(((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|0x[\da-f.]+p[-+]?\d+)([fl]?))",
                                 std::regex::icase);
    constexpr std::size_t longest = 1000;
    if (std::smatch parts; text.size() < longest && std::regex_match(text, parts, real))
      return build::literal(text, *Type::named(parts.length(4) == 0 ? "double"
                                               : text.back() == 'f' || text.back() == 'F'
                                                   ? "float"
                                                   : "long double"));
  }
  throw SyntaxError{token.span.begin, text + " is not a number"};
}

std::optional<Expr> constantNamed(std::string_view name) {
  const std::string text(name);
  if (name == "INFINITY" || name == "NAN" || name == "HUGE_VALF")
    return build::literal(text, *Type::named("float"));
  constexpr std::array constants = {"M_E",        "M_LOG2E", "M_LOG10E",  "M_LN2",   "M_LN10",
                                    "M_PI",       "M_PI_2",  "M_PI_4",    "M_1_PI",  "M_2_PI",
                                    "M_2_SQRTPI", "M_SQRT2", "M_SQRT1_2", "HUGE_VAL"};
  if (std::ranges::count(constants, name) > 0)
    return build::literal(text, doubleType());
  if (!name.starts_with("DBL_") && !name.starts_with("FLT_"))
    return {};
  if (!name.ends_with("_MIN") && !name.ends_with("_MAX") && !name.ends_with("_EPSILON"))
    return build::literal(text, intType());
  return build::literal(text, *Type::named(name.starts_with("DBL_") ? "double" : "float"));
}

bool isTypeWord(std::string_view word) {
  static const Words keywords = {"void",   "char",   "short",    "int",     "long",     "float",
                                 "double", "signed", "unsigned", "const",   "volatile", "register",
                                 "static", "auto",   "_Complex", "__int128"};
  return keywords.contains(word) || typeNames.contains(word);
}

Type typeOf(const std::vector<std::string_view>& words) {
  const auto count = [&](std::string_view word) { return std::ranges::count(words, word); };
  for (const std::string_view word : words) {
    if (const auto known = typeNames.find(word); known != typeNames.end())
      return *Type::named(known->second);
    if (!isTypeWord(word))
      return doubleType();
  }
  if (count("void") > 0)
    return {};
  if (count("float") + count("double") > 0)
    return *Type::named(fmt::format("{}{}", count("_Complex") > 0 ? "_Complex " : "",
                                    count("float") > 0  ? "float"
                                    : count("long") > 0 ? "long double"
                                                        : "double"));
  if (count("char") > 0 && count("signed") + count("unsigned") == 0)
    return *Type::named("char");
  if (count("long") > 1)
    return *Type::named(count("unsigned") > 0 ? "unsigned long long" : "long long");
  return Type::integer(count("__int128") > 0 ? 128
                       : count("char") > 0   ? 8
                       : count("short") > 0  ? 16
                       : count("long") > 0   ? 64
                                             : 32,
                       count("unsigned") == 0);
}

Expr callOf(const std::string& function, std::vector<Expr> arguments) {
  static const Words tests = {"isnan",   "isinf",       "isfinite",      "isnormal",
                              "signbit", "fpclassify",  "isgreater",     "isgreaterequal",
                              "isless",  "islessequal", "islessgreater", "isunordered"};
  const std::optional<MathFunction> known = mathFunctionNamed(function);
  if (!known)
    return build::call(function, arguments, tests.contains(function) ? intType() : doubleType());
  for (std::size_t at = 0; at < std::min(arguments.size(), known->arguments.size()); ++at)
    arguments[at] = build::conversion(known->arguments[at], arguments[at]);
  return build::call(function, arguments, known->result);
}

} // namespace espalier::isltext
