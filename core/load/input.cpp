#include "core/load/input.h"

#include "core/load/compile_commands.h"
#include "core/load/files.h"
#include "core/load/flags.h"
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
  input.sources = command->files;
  if (!command->dropped.empty())
    input.notes.push_back(
        fmt::format("{}: these flags were left out, and may change what {} means: "
                    "{}. Give those that you need after --",
                    command->files.front(), input.path, fmt::join(command->dropped, " ")));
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
  if (isCompiled(request.path)) {
    input->flags = absoluteFlags(request.flags, ".");
    if (!request.stored)
      addDatabaseFlags(*input, cancel);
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
  return load(
      {stored.path, std::move(text), stored.flags, stored.viaIr, std::make_shared<Input>(stored)},
      cancel);
}

std::string withNotes(std::string message, const Input& input) {
  for (const std::string& note : input.notes)
    message += '\n' + note;
  return message;
}

} // namespace espalier
