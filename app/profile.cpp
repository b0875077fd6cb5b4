#include "core/project/profile.h"

#include "app/measuring.h"
#include "app/messages.h"
#include "app/project.h"
#include "core/target/launcher.h"

#include <CLI/CLI.hpp>

#include <filesystem>

namespace espalier::app {
namespace {

struct ProfileOptions {
  Project project;
  std::string output;
};

/// `workspaces` has the path of each nest that was saved, by its position.
void printProfile(const Profile& profile, const std::map<std::size_t, std::string>& workspaces,
                  bool asJson) {
  nlohmann::ordered_json json = {{"samples", profile.samples},
                                 {"seconds", profile.seconds},
                                 {"nests", nlohmann::ordered_json::array()}};
  std::string text = fmt::format("A run takes {}. The shares are of {} samples.\n\n",
                                 formatSeconds(profile.seconds), profile.samples);
  double rest = 1;
  for (std::size_t at = 0; const Nest& nest : profile.nests) {
    json["nests"].push_back(nestJson(nest));
    text += nestHeading(nest) + indented(describeLoading(nest));
    if (const auto saved = workspaces.find(at++); saved != workspaces.end()) {
      json["nests"].back()["workspace"] = saved->second;
      text += indented(saved->second);
    }
    rest -= nest.share;
  }
  if (asJson)
    printJson(json);
  else
    fmt::print("{}{:5.1f}%  elsewhere\n", text, 100 * std::max(rest, 0.0));
  std::fflush(stdout);
}

int profile(const ProfileOptions& own, bool json) {
  if (own.output == "-")
    throw Error("-o names a folder for workspaces here; the ranking goes to standard output");
  runInterruptibly([&](const Progress& progress, const Cancel& cancel) {
    Profiler profiler(own.project, launchExecutor("", cancel), progress, cancel);
    Profile found = profiler.rank();
    std::map<std::size_t, std::string> workspaces;
    try {
      if (!own.output.empty()) {
        if (std::error_code failure;
            !std::filesystem::create_directories(own.output, failure) && failure)
          throw Error(fmt::format("{}: cannot make the folder: {}", own.output, failure.message()));
        profiler.capture(found);
        for (const std::size_t at : hotNests(found))
          workspaces[at] = saveNest(found.nests[at], at, own.output);
      }
    } catch (const Cancelled&) {
      tell("Cancelled before the calls were captured.\n");
    }
    progress("", 1);
    printProfile(found, workspaces, json);
  });
  return Done;
}

} // namespace

Action addProfile(CLI::App& program, Options& options) {
  CLI::App* command = program.add_subcommand(
      "profile", "Build and run a copy of a project, and rank its loop nests by their time");
  const auto own = std::make_shared<ProfileOptions>();
  addProjectOptions(*command, own->project, options);
  command
      ->add_option("-o,--output", own->output,
                   "A folder for a workspace of each hot nest, with calls captured from the run")
      ->type_name("DIR");
  return [&options, own] { return profile(*own, options.json); };
}

} // namespace espalier::app
