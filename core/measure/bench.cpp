#include "core/measure/bench.h"

#include "core/emit/emit.h"
#include "core/measure/machine.h"
#include "core/measure/remarks.h"
#include "core/model/isl_context.h"

#include <fmt/format.h>

#include <cmath>

namespace espalier {
namespace {

const char* const transformedName = "the transformed code";

void requireRunnable(const Program& program) {
  const std::string& note = program.region->note;
  for (const Statement& statement : program.statements)
    if (statement.expanded.empty())
      throw Error(fmt::format("cannot run this region: {} has no body in C.{}{}", statement.name,
                              note.empty() ? "" : " ", note));
}

} // namespace

Bench::Bench(Setup setup)
    : setup_(std::move(setup)),
      plan_(setup_.input, *setup_.original.program->region, setup_.settings) {
  requireRunnable(*setup_.original.program);
  analyse([&] {
    sizer_.emplace(setup_.original.program, *setup_.assumed, setup_.settings.sizes);
    places_ = placesOf(*setup_.original.program, setup_.settings.contents);
  });
  if (!sizer_->adjustable())
    requireRoom(trialAt(proposedSizes(), 0));
}

Measurement Bench::measure(const State& state, const Verdict& verdict) {
  report("Generating code", 0);
  const Listing code = codeOf(state);
  report("Building", 0.05);
  const bool timing = !setup_.settings.verifyOnly;
  std::vector<BuildJob> jobs = {plan_.generated(code, Purpose::Verify)};
  if (timing)
    jobs.push_back(plan_.generated(code, Purpose::Time));
  const std::vector<Built> built = buildWith(jobs);

  Measurement result;
  result.machine = machine_;
  result.threads = threadsFor(code);
  glimpse_ = [this, version = Version{transformedName, built.back().path},
              threads = result.threads] {
    return setup_.progress && !setup_.settings.verifyOnly && sizer_->adjustable()
               ? firstTiming(version, threads)
               : "";
  };
  // One thread would hide every race.
  const int racing = code.parallel ? std::max(result.threads, 2) : 1;
  result.verified = verify(state, verdict, {transformedName, built.front().path}, racing, result);
  if (result.verified && timing) {
    result.remarks = readRemarks(jobs.back(), built.back().messages, code);
    time({transformedName, built.back().path}, result);
  }
  return result;
}

std::optional<double> Bench::quickTime(const State& state, int runs, double limit) {
  return quickTime(buildForTiming(state), runs, limit);
}

Bench::Runnable Bench::buildForTiming(const State& state) {
  const Listing code = codeOf(state);
  return {{transformedName, buildWith({plan_.generated(code, Purpose::Time)}).front().path},
          threadsFor(code)};
}

std::optional<double> Bench::quickTime(const Runnable& code, int runs, double limit) {
  timedSizes();
  // The limit is for the run alone, and the driver first restores the input.
  const double patience = limit + 0.05 + timedTrial().footprints.bytes / 1e9;
  double best = HUGE_VAL;
  try {
    const bool loaded = std::exchange(holdsTimedData_, false);
    for (int run = 0; run < runs && (run == 0 || best <= limit); ++run)
      best = std::min(best, run == 0 && !loaded
                                ? loadTimedData(code, patience)
                                : driver_->run(code.version, code.threads, 1, patience));
  } catch (const Hung&) {
    return {};
  }
  holdsTimedData_ = true;
  return best <= limit ? std::optional(best) : std::nullopt;
}

Sizes Bench::timedSizes() {
  if (!driver_)
    buildWith({});
  return timedTrial().sizes;
}

Bench::Trial Bench::trialAt(const Sizes& sizes, int seed) const {
  // Far more than any statement takes, even on a busy machine.
  constexpr double leastLimit = 10;
  constexpr double secondsPerInstance = 2e-7;
  Trial trial{.sizes = sizes, .limit = setup_.settings.patience, .seed = seed};
  analyse([&] {
    trial.footprints = sizer_->workload().footprints(sizes);
    if (trial.limit <= 0)
      trial.limit = leastLimit + secondsPerInstance * sizer_->workload().instances(sizes);
  });
  return trial;
}

void Bench::requireRoom(const Trial& trial) {
  // The driver holds the data for a run, the input, and the expected results.
  const double needed = 3 * trial.footprints.bytes;
  if (needed > usableMemory())
    throw Error(
        fmt::format("cannot run{}: that needs {} of memory, and this machine has {} to give. "
                    "Choose smaller sizes",
                    atSizes(trial.sizes), formatBytes(needed), formatBytes(usableMemory())));
}

void Bench::prepare(const Trial& trial) {
  requireRoom(trial);
  holdsTimedData_ = false;
  driver_->prepare(places_, trial.sizes, trial.footprints, trial.flavour, trial.seed);
}

void Bench::analyse(const std::function<void()>& work) const {
  runLimited(setup_.cancel, setup_.timeLimit, work);
}

void Bench::report(const std::string& activity, double fraction) const {
  if (setup_.progress)
    setup_.progress(shownTiming_.empty() ? activity : shownTiming_ + ". " + activity, fraction);
}

Listing Bench::codeOf(const State& state) const {
  Listing code;
  analyse([&] { code = emitCode(state, {.keepMacros = setup_.input.kind == InputKind::C}); });
  return code;
}

/// The first call also builds all that the states share, at the same time as `jobs`.
std::vector<Built> Bench::buildWith(const std::vector<BuildJob>& jobs) {
  if (driver_)
    return build(jobs, setup_.cancel);
  std::vector<BuildJob> all = {plan_.driver(), plan_.glue(places_), originalJob(Purpose::Verify)};
  if (!setup_.settings.verifyOnly || sizer_->adjustable())
    all.push_back(originalJob(Purpose::Time));
  const auto shared = std::ssize(all);
  all.insert(all.end(), jobs.begin(), jobs.end());
  const std::vector<Built> built = build(all, setup_.cancel);
  strictOriginal_ = {all[2].what, built[2].path};
  fastOriginal_ = {all[2].what, built[shared - 1].path};
  machine_ = processorName() + ", " + plan_.toolchain();
  driver_.emplace(built[0].path, built[1].path, setup_.cancel);
  return {built.begin() + shared, built.end()};
}

BuildJob Bench::originalJob(Purpose purpose) const {
  if (setup_.input.kind != InputKind::Isl)
    return plan_.original(purpose);
  BuildJob job = plan_.generated(codeOf(setup_.original), purpose);
  job.what = "the original code";
  return job;
}

int Bench::threadsFor(const Listing& code) const {
  return !code.parallel ? 1 : setup_.settings.threads > 0 ? setup_.settings.threads : coreCount();
}

} // namespace espalier
