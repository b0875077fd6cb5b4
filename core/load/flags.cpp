#include "core/load/flags.h"

#include "core/model/error.h"

#include <QRegularExpression>
#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>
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

/// Splits a command as a POSIX shell does, and expands nothing.
Flags shellWords(const std::string& command) {
  Flags words;
  bool inWord = false;
  char quote = 0;
  for (size_t at = 0; at < command.size(); ++at) {
    const char letter = command[at];
    if (!quote && std::isspace(static_cast<unsigned char>(letter))) {
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    if (letter == '\\' && quote != '\'' && at + 1 < command.size())
      words.back() += command[++at];
    else if (quote ? letter == quote : letter == '"' || letter == '\'')
      quote = quote ? '\0' : letter;
    else
      words.back() += letter;
  }
  return words;
}

std::optional<Flags> lookUp(const fs::path& database, const fs::path& file) {
  std::ifstream stream(database);
  try {
    for (const nlohmann::json& entry : nlohmann::json::parse(stream)) {
      const fs::path folder = database.parent_path() / entry.value("directory", "");
      std::error_code ignored;
      if (!fs::equivalent(folder / entry.at("file").get<std::string>(), file, ignored))
        continue;
      const Flags words = entry.contains("arguments") ? entry["arguments"].get<Flags>()
                                                      : shellWords(entry.at("command"));
      return absoluteFlags(allowedFlags(words), folder);
    }
  } catch (const nlohmann::json::exception& failure) {
    throw InputError(fmt::format("{}: cannot read the compiler flags in it; write it again or "
                                 "remove it ({})",
                                 database.string(), failure.what()));
  }
  return std::nullopt;
}

} // namespace

Flags absoluteFlags(const Flags& flags, const std::string& folder) {
  Flags result;
  for (const Flags& option : options(flags)) {
    Flags words = joined(option);
    for (const std::string_view name : pathOptions) {
      if (words.size() > 1 || !words[0].starts_with(name) || words[0] == name)
        continue;
      const fs::path path = (folder / fs::path(words[0].substr(name.size()))).lexically_normal();
      // A header that is not there is looked for on the include path.
      std::error_code ignored;
      if ((name != "-include" && name != "-imacros") || fs::exists(path, ignored))
        words[0] = std::string(name) + path.string();
    }
    result.insert(result.end(), words.begin(), words.end());
  }
  return result;
}

Flags allowedFlags(const Flags& flags) {
  static const QRegularExpression allowed(QRegularExpression::anchoredPattern(
      "-[DU][A-Za-z_].*|-(I|isystem|iquote|idirafter|include|imacros)[^-].*|"
      "-std=[a-z0-9+:]+|-ansi|-pthread|-march=[a-z0-9_-]+|-m(no-)?(sse|ssse|avx|fma|bmi)[a-z0-9.]*|"
      "-f(no-)?(openmp|openmp-simd|signed-char|unsigned-char|wrapv|short-enums|ms-extensions|"
      "gnu89-inline|strict-aliasing|math-errno|common)"));
  Flags result;
  for (const Flags& option : options(flags)) {
    const Flags words = joined(option);
    if (words.size() == 1 && allowed.match(QString::fromStdString(words[0])).hasMatch())
      result.push_back(words[0]);
  }
  return result;
}

Flags allowedBuildFlags(const Flags& flags) {
  static const QRegularExpression optimising(QRegularExpression::anchoredPattern(
      "-O([0-3sgz]|fast)?|-g[0-3]?|-w|-m(tune|cpu|prefer-vector-width)=[a-z0-9_-]+|"
      "-ffp-contract=[a-z]+|-f(no-)?(fast-math|unsafe-math-optimizations|associative-math|"
      "reciprocal-math|finite-math-only|signed-zeros|trapping-math|unroll-loops|vectorize|"
      "slp-vectorize|tree-vectorize|tree-loop-vectorize|tree-slp-vectorize|loop-interchange|"
      "loop-unroll-and-jam|omit-frame-pointer|inline|builtin)"));
  Flags result;
  for (const Flags& option : options(flags)) {
    const bool optimises = optimising.match(QString::fromStdString(option[0])).hasMatch();
    std::ranges::copy(optimises ? option : allowedFlags(option), std::back_inserter(result));
  }
  return result;
}

Flags flagsFromDatabase(const std::string& path) {
  std::error_code ignored;
  const fs::path file = fs::absolute(path, ignored).lexically_normal();
  for (fs::path below = file; below.has_relative_path(); below = below.parent_path())
    for (const char* name : {"compile_commands.json", "build/compile_commands.json"})
      if (const fs::path database = below.parent_path() / name;
          fs::is_regular_file(database, ignored))
        if (const std::optional<Flags> flags = lookUp(database, file))
          return *flags;
  return {};
}

Flags flagsInForce(const std::string& path, const Flags& given) {
  std::error_code ignored;
  const Flags own = absoluteFlags(given, fs::current_path(ignored));
  Flags result = flagsFromDatabase(path);
  // A file is loaded again with the flags that were in force, and they must not pile up.
  std::erase_if(result, [&](const std::string& flag) { return std::ranges::count(own, flag); });
  result.insert(result.end(), own.begin(), own.end());
  return result;
}

} // namespace espalier
