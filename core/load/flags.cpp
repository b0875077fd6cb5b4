#include "core/load/flags.h"

#include "core/load/worker.h"
#include "core/model/error.h"

#include <QRegularExpression>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

constexpr std::array<std::string_view, 6> pathOptions = {"-I",         "-isystem", "-iquote",
                                                         "-idirafter", "-include", "-imacros"};

/// Options whose value may be the next word, which must then not be taken for a flag.
bool takesValue(const std::string& word) {
  static const QRegularExpression others(
      "^-([DUxo]|M[FTQJ]|X.*|mllvm|include-pch|isystem-after|target|arch)$");
  return std::ranges::count(pathOptions, word) || others.match(word.c_str()).hasMatch();
}

/// An option, with its value if that is a word of its own.
std::vector<Flags> options(const Flags& flags) {
  std::vector<Flags> result;
  for (size_t at = 0; at < flags.size(); ++at) {
    result.push_back({flags[at]});
    if (takesValue(flags[at]) && at + 1 < flags.size())
      result.back().push_back(flags[++at]);
  }
  return result;
}

/// "-I", "dir" as "-Idir", and likewise for macros.
Flags joined(const Flags& option) {
  const bool joins =
      option.size() == 2 && !option[1].empty() &&
      (option[0] == "-D" || option[0] == "-U" || std::ranges::count(pathOptions, option[0]));
  return joins ? Flags{option[0] + option[1]} : option;
}

/// The options that are one word, once joined, which matches the pattern.
Flags matching(const Flags& flags, const QRegularExpression& pattern) {
  Flags result;
  for (const Flags& option : options(flags)) {
    const Flags words = joined(option);
    if (words.size() == 1 && pattern.match(QString::fromLatin1(words[0].c_str())).hasMatch())
      result.push_back(words[0]);
  }
  return result;
}

const QString meaningOptions =
    "-[DU][A-Za-z_].*|-(I|isystem|iquote|idirafter|include|imacros)[^-@].*|"
    "-std=[a-z0-9+:]+|-ansi|-pthread|-march=[a-z0-9_-]+|-m(no-)?(sse|ssse|avx|fma|bmi)[a-z0-9.]*|"
    "-f(no-)?(openmp|openmp-simd|signed-char|unsigned-char|wrapv|short-enums|ms-extensions|"
    "gnu89-inline|strict-aliasing|math-errno|common)|"
    "-(no)?cpp|-f(fixed|free)-form|-ffixed-line-length=[a-z0-9]+|-fdefault-(real|integer|double)-8";

const QString optimisingOptions =
    "-O([0-3sgz]|fast)?|-g[0-3]?|-w|-m(tune|cpu|prefer-vector-width)=[a-z0-9_-]+|"
    "-ffp-contract=[a-z]+|-f(no-)?(fast-math|unsafe-math-optimizations|associative-math|"
    "reciprocal-math|finite-math-only|signed-zeros|trapping-math|unroll-loops|vectorize|"
    "slp-vectorize|tree-vectorize|tree-loop-vectorize|tree-slp-vectorize|loop-interchange|"
    "loop-unroll-and-jam|omit-frame-pointer|inline|builtin)";

/// The option with which a joined flag starts, if its value is a path.
std::optional<std::string_view> pathOptionOf(const std::string& flag) {
  for (const std::string_view name : pathOptions)
    if (flag.starts_with(name) && flag != name && flag[name.size()] != '-')
      return name;
  return std::nullopt;
}

/// The path without "." and "..". From a linked folder, ".." leads above the link's target.
fs::path withoutDots(const fs::path& absolute) {
  fs::path result;
  for (const fs::path& part : absolute) {
    std::error_code failure;
    if (part == ".." && fs::is_symlink(result, failure))
      if (const fs::path target = fs::canonical(result, failure); !failure)
        result = target;
    if (part == "..")
      result = result.parent_path();
    else if (part != "." && !part.empty())
      result /= part;
  }
  return result;
}

/// The flags with @file expanded, and with -Wp,-DN, --define-macro N and their like as -DN.
Flags inUsualSpelling(const Flags& flags, const std::string& folder) {
  static const QRegularExpression unusual("^(@|--|-Wp,|-Xclang|-Xpreprocessor|-fopenmp=)");
  if (std::ranges::none_of(
          flags, [](const std::string& flag) { return unusual.match(flag.c_str()).hasMatch(); }))
    return flags;
  // Without a compiler's name, the worker leaves no option out.
  Flags words = {""};
  words.insert(words.end(), flags.begin(), flags.end());
  const nlohmann::json line = askWorker({{"command", "readCommandLine"},
                                         {"words", words},
                                         {"folder", fs::absolute(folder / fs::path(".")).string()},
                                         {"cxx", false}},
                                        "the compiler flags", {});
  if (const Flags unfinished = line.at("foreign"); !unfinished.empty())
    throw InputError("the compiler flag " + unfinished.front() + " needs a value");
  Flags result;
  for (const Flags& option : line.at("options").get<std::vector<Flags>>())
    result.insert(result.end(), option.begin(), option.end());
  return result;
}

} // namespace

Flags withPaths(const Flags& flags,
                const std::function<std::string(const std::string&, bool)>& change) {
  Flags result;
  for (const Flags& option : options(flags)) {
    Flags words = joined(option);
    if (const auto name = pathOptionOf(words[0]); name && words.size() == 1)
      words[0] = std::string(*name) +
                 change(words[0].substr(name->size()), name == "-include" || name == "-imacros");
    result.insert(result.end(), words.begin(), words.end());
  }
  return result;
}

bool namesPath(const std::string& flag) {
  return pathOptionOf(flag).has_value();
}

Flags absoluteFlags(const Flags& flags, const std::string& folder) {
  return withPaths(inUsualSpelling(flags, folder), [&](const std::string& given, bool isHeader) {
    std::error_code ignored;
    const fs::path path = withoutDots(fs::absolute(folder / fs::path(given), ignored));
    // A header that is not there is looked for on the include path.
    return isHeader && !fs::exists(path, ignored) ? given : path.string();
  });
}

Flags allowedFlags(const Flags& flags) {
  static const QRegularExpression allowed(QRegularExpression::anchoredPattern(meaningOptions));
  return matching(flags, allowed);
}

Flags allowedBuildFlags(const Flags& flags) {
  static const QRegularExpression allowed(
      QRegularExpression::anchoredPattern(meaningOptions + '|' + optimisingOptions));
  return matching(flags, allowed);
}

} // namespace espalier
