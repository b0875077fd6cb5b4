#include "core/load/compile_commands.h"

#include "core/load/flags.h"
#include "core/load/front_end.h"
#include "core/load/worker.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

#include <filesystem>
#include <fstream>

namespace espalier {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using Flags = std::vector<std::string>;

CompileCommand readEntry(const json& entry, const fs::path& database, const fs::path& folder,
                         const fs::path& file, const Cancel& cancel) {
  const json words = entry.contains("arguments") ? json(entry["arguments"].get<Flags>())
                                                 : json(entry.at("command").get<std::string>());
  const json line = askWorker({{"command", "readCommandLine"},
                               {"words", words},
                               {"folder", folder.string()},
                               {"cxx", languageOf(file) == SourceLanguage::Cxx}},
                              database, cancel);
  CompileCommand command{.dropped = line.at("foreign"), .files = line.at("responseFiles")};
  command.files.insert(command.files.begin(), database);
  for (const Flags& option : line.at("options").get<std::vector<Flags>>()) {
    if (const Flags allowed = allowedFlags(absoluteFlags(option, folder)); allowed.size() == 1)
      command.flags.push_back(allowed.front());
    else
      command.dropped.push_back(fmt::format("{}", fmt::join(option, " ")));
  }
  return command;
}

std::optional<CompileCommand> lookUp(const fs::path& database, const fs::path& file,
                                     const Cancel& cancel) {
  std::ifstream stream(database);
  try {
    for (const json& entry : json::parse(stream)) {
      const fs::path folder = database.parent_path() / entry.value("directory", "");
      std::error_code ignored;
      if (fs::equivalent(folder / entry.at("file").get<std::string>(), file, ignored))
        return readEntry(entry, database, folder, file, cancel);
    }
  } catch (const json::exception& failure) {
    throw InputError(fmt::format("{}: cannot read the compiler flags in it; write it again or "
                                 "remove it ({})",
                                 database.string(), failure.what()));
  }
  return std::nullopt;
}

} // namespace

std::optional<CompileCommand> findCompileCommand(const std::string& path, const Cancel& cancel) {
  std::error_code ignored;
  const fs::path file = fs::absolute(path, ignored);
  // The file may be named through a linked folder, with the database above either end of the link.
  for (const fs::path& start : {file.lexically_normal(), fs::canonical(file, ignored)})
    for (fs::path below = start; below.has_relative_path(); below = below.parent_path())
      for (const char* name : {"compile_commands.json", "build/compile_commands.json"})
        if (const fs::path database = below.parent_path() / name;
            fs::is_regular_file(database, ignored))
          if (std::optional<CompileCommand> command = lookUp(database, file, cancel))
            return command;
  return std::nullopt;
}

} // namespace espalier
