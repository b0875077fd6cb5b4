#include "core/lesson/handout.h"

#include "app/messages.h"
#include "app/options.h"
#include "core/load/files.h"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace espalier::app {
namespace {

struct HandoutRequest {
  std::string lesson;
  std::string output;
  bool noHints = false;
  bool noRepairs = false;
};

int writeHandout(const HandoutRequest& request) {
  const Handout handout =
      makeHandout(readLesson(request.lesson), {!request.noHints, !request.noRepairs});
  if (isStandardOutput(request.output))
    fmt::print("{}", handout.text);
  else if (isSameFile(request.output, request.lesson))
    throw Error(fmt::format("{}: this would replace the lesson and lose its solutions; name "
                            "another file",
                            request.output));
  else
    writeAtomically(request.output, handout.text);
  if (!handout.leftOut.empty())
    tell("Also left out, since they give a solution or an answer away: {}.\n",
         fmt::join(handout.leftOut, ", "));
  return Done;
}

} // namespace

Action addHandout(CLI::App& program, Options&) {
  const auto request = std::make_shared<HandoutRequest>();
  CLI::App* command = program.add_subcommand(
      "handout", "Write the student's copy of a lesson, without solutions and answers");
  command->add_option("LESSON", request->lesson, "The teacher's .lesson file")->required();
  command->add_option("-o", request->output, outputHelp)->type_name("FILE");
  command->add_flag("--no-repairs", request->noRepairs,
                    "Offer the student no repairs, suggestions or automatic steps");
  command->add_flag("--no-hints", request->noHints, "Leave out all hints");
  return [request] { return writeHandout(*request); };
}

} // namespace espalier::app
