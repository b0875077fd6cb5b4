#include "core/measure/staged_check.h"

#include "core/target/connection.h"

#include <fmt/format.h>

namespace espalier {

void checkStaged(const StagedFiles& files, const BenchSetup& setup, Builder& builder,
                 TestData& data, const State& state, Measurement& result) {
  const Verdict legal;
  StateBuilds builds = builder.both(state);
  const auto differenceOf = [&](const char* name, const std::string& text) {
    builds.strict.version =
        builds.timed.version = {name, builder.cxx(name, files.prologue, text), files.failures};
    Verifier verifier(setup, builder, data, state, legal, builds);
    Measurement own;
    const Verifier::Difference difference = verifier.atAwkwardSizes(own);
    return difference ? difference : verifier.atTimedSizes(own);
  };
  // Where the user's own file does no better, the fault is in how the objects were made.
  const auto excuse = [&]() -> std::optional<std::string> {
    try {
      return differenceOf("your file", files.original);
    } catch (const ConnectionLost&) {
      throw;
    } catch (const RunError& failure) {
      return failure.what();
    }
  };
  Verifier::Difference difference;
  std::optional<std::string> reason;
  try {
    difference = differenceOf("the exported source", files.exported);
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
