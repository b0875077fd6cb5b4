// The flags that a compile_commands.json gives for a file.

#include "core/load/flags.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <optional>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using Flags = std::vector<std::string>;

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
