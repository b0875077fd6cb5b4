#include "core/measure/bench.h"

#include "core/measure/remarks.h"
#include "core/measure/verifier.h"

#include <fmt/format.h>

namespace espalier {
namespace {

BenchSetup requireRunnable(BenchSetup setup) {
  const Program& program = *setup.original.program;
  const std::string& note = program.region->note;
  for (const Statement& statement : program.statements)
    if (!statement.body)
      throw Error(fmt::format("cannot run this region: {} has no body in C.{}{}", statement.name,
                              note.empty() ? "" : " ", note));
  return setup;
}

/// A difference may start with the name of an array, whose case must stay.
std::string asSentence(std::string difference) {
  if (difference.starts_with("the "))
    difference.front() = 'T';
  return difference + '.';
}

} // namespace

Bench::Bench(Setup setup)
    : setup_(requireRunnable(std::move(setup))),
      listener_(std::exchange(setup_.progress, std::bind_front(&Bench::report, this))),
      builder_(setup_), data_(setup_, builder_), timer_(setup_, builder_, data_) {}

Measurement Bench::measure(const State& state, const Verdict& verdict) {
  const bool timing = !setup_.settings.verifyOnly;
  preview_.clear();
  measured_.reset();
  report("Building", 0.05);
  const StateBuilds builds = builder_.both(state);
  Measurement result{.threads = builds.timed.threads, .machine = describe(builder_.target())};

  report("Verifying", 0.2);
  Verifier verifier(setup_, builder_, data_, state, verdict, builds);
  Verifier::Difference difference = verifier.atAwkwardSizes(result);
  if (!difference) {
    if (listener_ && timing && sizer().adjustable() && !sizer().workload().dependsOnData())
      preview_ = timer_.preview(builds.timed);
    report("Verifying", 0.25);
    difference = verifier.atTimedSizes(result);
  }
  result.verified = !difference;
  if (difference) {
    result.verification = asSentence(*difference);
  } else if (timing) {
    try {
      measured_.emplace(builds.timed, disassembled(builds.timed, builds.lines));
      result.remarks =
          vectorRemarks(builds.lines.shown, measured_->second.code, builds.lines.refusals);
    } catch (const RunError& error) {
      result.notes.push_back(fmt::format("The instructions were not read: {}.", error.what()));
    }
    report("Warming up", 0.6);
    preview_.clear();
    timer_.compare(builds.timed, result);
  }
  return result;
}

BuildProfile Bench::disassembled(const Runnable& code, BuildLines lines) const {
  MachineCode instructions =
      disassemble(*setup_.executor, code.version.library, lines.shownLines, setup_.cancel);
  return {.lines = std::move(lines), .code = std::move(instructions), .threads = code.threads};
}

BuildProfile Bench::profileMeasured() {
  if (!measured_)
    throw RunError("the instructions of the timed build are not known");
  BuildProfile profile = measured_->second;
  profile.samples = timer_.sample(measured_->first);
  return profile;
}

BuildProfile Bench::profileOriginal() {
  const RegionSource& source = setup_.original.program->region->source;
  Runnable code = original();
  BuildLines lines{.shownLines = builder_.linesOfOriginal()};
  int firstSourceLine = 0;
  if (lines.shownLines.empty()) {
    StateBuilds builds = builder_.both(setup_.original);
    code = builds.timed;
    lines = std::move(builds.lines);
  } else {
    for (const SourceLine& line : source.original)
      lines.shown.lines.push_back({line.text});
    const std::string& text = setup_.input.text;
    firstSourceLine =
        1 + static_cast<int>(std::count(text.begin(), text.begin() + source.span.begin, '\n'));
  }
  BuildProfile profile = disassembled(code, std::move(lines));
  profile.firstSourceLine = firstSourceLine;
  profile.samples = timer_.sample(code);
  return profile;
}

void Bench::checkExport(const StagedFiles& files, const State& state, Measurement& result) {
  report("Verifying the exported C++", 0.95);
  checkStaged(files, setup_, builder_, data_, state, result);
}

void Bench::report(const std::string& activity, double fraction) const {
  if (listener_)
    listener_(preview_.empty() ? activity : preview_ + ". " + activity, fraction);
}

} // namespace espalier
