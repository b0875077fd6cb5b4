#include "core/measure/staged_check.h"

#include "core/target/connection.h"

#include <fmt/format.h>

namespace espalier {

void checkStaged(const StagedFiles& files, const BenchSetup& setup, Builder& builder,
                 TestData& data, const State& state, Measurement& result) {
  const Verdict legal;
  StateBuilds builds = builder.both(state);
  const auto built = [&](const char* name, const std::string& text) {
    return Version{name, builder.cxx(name, files.prologue, text), files.failures};
  };
  std::optional<Version> ownFile;
  const auto control = [&] {
    if (!ownFile)
      ownFile = built("your file", files.original);
    return *ownFile;
  };
  const auto differenceOf = [&](const Version& version) {
    builds.strict.version = builds.timed.version = version;
    Verifier verifier(setup, builder, data, state, legal, builds);
    // Real objects cannot overlap in every way: a global array, for one, has its own memory.
    verifier.setControl(control);
    Measurement own;
    const Verifier::Difference difference = verifier.atAwkwardSizes(own);
    return difference ? difference : verifier.atTimedSizes(own);
  };
  // Where the user's own file does no better, the fault is in how the objects were made.
  const auto excuse = [&]() -> std::optional<std::string> {
    try {
      return differenceOf(control());
    } catch (const ConnectionLost&) {
      throw;
    } catch (const RunError& failure) {
      return failure.what();
    }
  };
  Verifier::Difference difference;
  std::optional<std::string> reason;
  try {
    difference = differenceOf(built("the exported source", files.exported));
    reason = difference ? excuse() : std::nullopt;
  } catch (const RunError&) {
    reason = excuse();
    if (!reason)
      throw;
  }
  if (reason) {
    result.notes.push_back(fmt::format(
        "Only the loops' translation into C was run. Your own C++ could not be called on made-up "
        "objects, so neither was its export: {}",
        reason->substr(0, reason->find("\n\n"))));
  } else if (difference) {
    result = {.verification = fmt::format("In the exported C++, {}.", *difference),
              .sizes = result.sizes,
              .threads = result.threads,
              .machine = result.machine};
  } else {
    result.notes.emplace_back(
        "The exported C++ was built and called too, and gives the same results. Times are those of "
        "the loops' translation into C.");
  }
}

} // namespace espalier
