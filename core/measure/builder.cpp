#include "core/measure/builder.h"

#include "core/measure/build_cache.h"
#include "core/measure/line_map.h"
#include "core/measure/remarks.h"

namespace espalier {
namespace {

const char* const originalName = "the original code";
const char* const transformedName = "the transformed code";

} // namespace

Builder::Builder(const BenchSetup& setup)
    : setup_(setup), target_(targetFor(setup.settings, *setup.executor)),
      plan_(setup.input, setup.original, target_) {}

const Builder::Shared& Builder::shared() {
  if (!shared_)
    buildWithShared({});
  return *shared_;
}

const Version& Builder::timedOriginal() {
  shared();
  if (!timedOriginal_)
    timedOriginal_ = {originalName, buildWithShared({originalJob(Purpose::Time)}).front().path};
  return *timedOriginal_;
}

std::vector<int> Builder::linesOfOriginal() const {
  RunCode code;
  setup_.analyse([&] { code = plan_.originalCode(); });
  return ownLinesOf(code.file, setup_.original.program->region->source.original);
}

Version Builder::trappingOriginal() {
  return {originalName, buildWithShared({originalJob(Purpose::Trap)}).front().path};
}

StateBuilds Builder::both(const State& state) {
  const RunCode code = codeOf(state);
  const std::vector<BuildJob> jobs = {plan_.generated(code, Purpose::Verify),
                                      plan_.generated(code, Purpose::Time)};
  const std::vector<Built> built = buildWithShared(jobs);
  // One thread would hide every race.
  const int racing = code.threads && code.comparableOnThreads ? std::max(target_.threads, 2) : 1;
  const std::vector<int> lines = shownLinesOf(code.file, code.shown);
  return {.strict = {{transformedName, built[0].path, code.failures}, racing},
          .timed = {{transformedName, built[1].path, code.failures}, threadsFor(code)},
          .lines = {code.shown, lines, readRefusals(built[1].messages, lines)},
          .pragmasOff = code.pragmasOff,
          .untestable = code.untestable};
}

Runnable Builder::single(const State& state, Purpose purpose) {
  const RunCode code = codeOf(state);
  return {{transformedName, buildWithShared({plan_.generated(code, purpose)}).front().path,
           code.failures},
          threadsFor(code)};
}

std::string Builder::cxx(const std::string& what, const std::string& prologue,
                         const std::string& text) {
  return buildWithShared({plan_.cxxFile(what, prologue, text)}).front().path;
}

RunCode Builder::codeOf(const State& state) const {
  RunCode code;
  setup_.analyse([&] { code = plan_.codeOf(state); });
  return code;
}

BuildJob Builder::originalJob(Purpose purpose) const {
  RunCode code;
  setup_.analyse([&] { code = plan_.originalCode(); });
  return plan_.original(code, purpose);
}

std::vector<Built> Builder::buildWithShared(const std::vector<BuildJob>& jobs) {
  if (shared_)
    return buildAll(*setup_.executor, jobs, setup_.cancel);
  std::vector<Place> places;
  setup_.analyse([&] { places = placesOf(*setup_.original.program, setup_.settings.contents); });
  std::vector<BuildJob> all = {plan_.driver(), plan_.glue(places), originalJob(Purpose::Verify)};
  all.front().selfContained = true;
  const bool timing = !setup_.settings.verifyOnly;
  if (timing)
    all.push_back(originalJob(Purpose::Time));
  all.insert(all.end(), jobs.begin(), jobs.end());
  const std::vector<Built> built = buildAll(*setup_.executor, all, setup_.cancel);
  shared_ = {built[0].path, built[1].path, {originalName, built[2].path}};
  if (timing)
    timedOriginal_ = {originalName, built[3].path};
  return {built.end() - std::ssize(jobs), built.end()};
}

} // namespace espalier
