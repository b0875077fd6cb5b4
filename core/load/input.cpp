#include "core/load/input.h"

#include "core/load/compile_commands.h"
#include "core/load/files.h"
#include "core/load/flags.h"
#include "core/load/moved_line.h"
#include "core/model/error.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace espalier {
namespace {

constexpr long mostMegabytes = 64;
constexpr long mostBytes = mostMegabytes << 20;

void checkSize(const std::string& path, long bytes) {
  if (bytes > mostBytes)
    throw InputError(fmt::format("{}: the file is larger than the limit of {} MB; move the loops "
                                 "into a file of their own",
                                 path, mostMegabytes));
}

/// Puts the flags of the file's compile_commands.json before the given ones.
void addDatabaseFlags(Input& input, const Cancel& cancel) {
  std::optional<CompileCommand> command = findCompileCommand(input.path, cancel);
  if (!command)
    return;
  // A file is loaded again with the flags that were in force, and they must not pile up.
  const auto given = [&](const std::string& flag) { return std::ranges::count(input.flags, flag); };
  std::erase_if(command->flags, given);
  std::erase_if(command->dropped, given);
  input.flags.insert(input.flags.begin(), command->flags.begin(), command->flags.end());
  input.sources.insert(input.sources.end(), command->files.begin(), command->files.end());
  if (!command->dropped.empty())
    input.notes.push_back(
        fmt::format("{}: these flags were left out, and may change what {} means: "
                    "{}. Give those that you need after --",
                    command->files.front(), input.path, fmt::join(command->dropped, " ")));
}

void addGivenFlags(Input& input, const std::vector<std::string>& given) {
  input.flags = absoluteFlags(given, ".");
  for (const std::string& flag : input.flags)
    if (flag.starts_with('@'))
      throw InputError(
          fmt::format("{}: cannot read compiler flags from this file", flag.substr(1)));
  for (const std::string& flag : given)
    if (flag.starts_with('@'))
      input.sources.push_back(flag.substr(1));
}

/// Removes each -fopenmp that a later -fno-openmp undoes, so that one which is there is in force.
void settleOpenMp(std::vector<std::string>& flags) {
  const auto end = std::find(flags.rbegin(), flags.rend(), "-fno-openmp").base();
  flags.erase(std::remove(flags.begin(), end, "-fopenmp"), end);
}

} // namespace

std::shared_ptr<const Input> load(const LoadRequest& request, const Cancel& cancel) {
  auto input = std::make_shared<Input>();
  input->path = request.path;
  input->text = request.text ? *request.text : readFile(request.path, mostMegabytes);
  checkSize(request.path, static_cast<long>(input->text.size()));
  if (input->text.starts_with("\xFF\xFE") || input->text.starts_with("\xFE\xFF"))
    throw InputError(fmt::format("{}: the file is in UTF-16; save it as UTF-8", request.path));
  const FrontEnd& frontEnd = frontEndFor(request.path, request.viaIr);
  input->kind = frontEnd.kind;
  input->viaIr = request.viaIr;
  input->line = request.before ? lineAfterEdit(*request.before, input->text) : request.line;
  if (input->line != 0 && !frontEnd.hasOriginalCode())
    throw InputError(fmt::format("{}: isl text is one region; leave out --line", request.path));
  if (isCompiled(request.path)) {
    addGivenFlags(*input, request.flags);
    if (!request.stored)
      addDatabaseFlags(*input, cancel);
    settleOpenMp(input->flags);
  } else if (languageOf(request.path) == SourceLanguage::Fortran) {
    addGivenFlags(*input, request.flags);
  }
  if (request.stored)
    input->omissions = request.stored->omissions;
  try {
    frontEnd.read(*input, request.stored.get(), cancel);
  } catch (const InputError& failure) {
    throw InputError(withNotes(failure.what(), *input), failure.diagnostics());
  }
  return input;
}

std::shared_ptr<const Input> loadAgain(const Input& stored, std::string text,
                                       const Cancel& cancel) {
  return load({stored.path, std::move(text), stored.flags, stored.viaIr,
               std::make_shared<Input>(stored), stored.line},
              cancel);
}

std::string withNotes(std::string message, const Input& input) {
  for (const std::string& note : input.notes)
    message += '\n' + note;
  return message;
}

} // namespace espalier
