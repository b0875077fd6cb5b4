#include "core/project/changes.h"

#include "core/engine/engine.h"
#include "core/export/source.h"
#include "core/load/files.h"
#include "core/model/isl_context.h"
#include "core/publish/patch.h"

#include <fmt/format.h>

#include <list>

namespace espalier {
namespace {

std::string changedSource(const std::vector<const Nest*>& nests, const Cancel& cancel) {
  const Input& input = *nests.front()->workspace->input;
  std::list<Engine> engines;
  std::vector<TransformedRegion> regions;
  for (const Nest* nest : nests) {
    const Workspace& workspace = *nest->workspace;
    if (workspace.input->text != input.text)
      throw Error(fmt::format("{} and {} were changed in different versions of their file; make "
                              "the same edit in both, or in neither",
                              nests.front()->place(), nest->place()));
    for (const auto& [region, history] : workspace.histories) {
      const Steps steps = history.steps();
      if (steps.empty())
        continue;
      Engine& engine = engines.emplace_back(workspace.input, region, analysisSeconds);
      if (engine.verdict(steps, cancel).refused())
        throw Error(fmt::format(
            "{}: its schedule is not known to be legal; undo or mend that first", nest->place()));
      regions.push_back({engine.state({}, cancel), engine.state(steps, cancel), steps,
                         targetFor(workspace.settings)});
    }
  }
  std::string text = input.text;
  if (!regions.empty())
    runLimited(cancel, analysisSeconds * static_cast<double>(regions.size()),
               [&] { text = exportSource(input, regions); });
  return text;
}

} // namespace

std::string whyNotPatchable(const Nest& nest, const std::string& folder) {
  if (!nest.workspace)
    return "it does not load: " + nest.rejection.reason;
  if (!nest.workspace->input->frontEnd().regionsInText)
    return "only C and C++ can be written back as source";
  return readIfPresent(folder + '/' + nest.file) ? "" : "the build makes its file";
}

Sources changedSources(const std::vector<Nest>& nests, const Cancel& cancel) {
  std::map<std::string, std::vector<const Nest*>> byFile;
  for (const Nest& nest : nests)
    byFile[nest.file].push_back(&nest);
  Sources sources;
  for (const auto& [file, inFile] : byFile)
    sources[file] = changedSource(inFile, cancel);
  return sources;
}

std::string patchOf(const Sources& originals, const Sources& changed) {
  std::string patch;
  for (const auto& [file, text] : changed)
    patch += unifiedDiff(file, originals.at(file), text);
  return patch;
}

} // namespace espalier
