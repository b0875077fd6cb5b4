#include "core/project/profile.h"

#include "core/measure/capture.h"
#include "core/model/words.h"
#include "core/project/capturing.h"
#include "core/project/ranking.h"
#include "core/publish/sharing.h"

#include <fmt/format.h>

namespace espalier {

std::vector<std::size_t> hotNests(const Profile& profile) {
  std::vector<std::size_t> positions;
  for (std::size_t at = 0; at < profile.nests.size() && positions.size() < mostHotNests; ++at)
    if (profile.nests[at].workspace && profile.nests[at].share >= hotShare)
      positions.push_back(at);
  return positions;
}

Profiler::Profiler(Project project, const std::shared_ptr<const Executor>& here, Progress progress,
                   const Cancel& cancel)
    : project_(std::move(project)), progress_(std::move(progress)),
      copy_(project_.folder, here, here, cancel) {}

Profile Profiler::rank() {
  progress_("Building", 0);
  compilations_ = buildAndListCompilations(copy_, project_.build);
  progress_("Running", 0);
  const Samples samples = sampleRun(copy_, project_.run);
  return {rankNests(samples, compilations_, copy_, progress_), samples.total, samples.seconds};
}

void Profiler::capture(Profile& profile) {
  std::vector<Nest*> nests;
  for (const std::size_t at : hotNests(profile))
    nests.push_back(&profile.nests[at]);
  captureCalls(nests, project_, compilations_, copy_, progress_);
}

std::string describeLoading(const Nest& nest) {
  if (!nest.workspace) {
    const RejectedLoop& loop = nest.rejection;
    return fmt::format("does not load: {}{}{}", loop.reason, loop.advice.empty() ? "" : ". ",
                       loop.advice);
  }
  if (const Capture* capture = nest.workspace->settings.capture.get())
    return fmt::format("loads; captured {} of {}", capture->calls.size(),
                       counted(capture->total, "call"));
  return nest.whyNotCaptured.empty() ? "loads"
                                     : "loads; no call was captured: " + nest.whyNotCaptured;
}

std::string saveNest(const Nest& nest, std::size_t position, const std::string& folder) {
  std::string name = nest.function;
  std::ranges::replace_if(
      name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  const std::string path = fmt::format("{}/{:02}-{}.espalier", folder, position + 1, name);
  // The whole source, since headers that only the build makes are not there to complete an excerpt.
  saveWorkspace(forSharing(*nest.workspace, true), path);
  setCaptureBeside(path, nest.workspace->settings.capture.get());
  return path;
}

} // namespace espalier
