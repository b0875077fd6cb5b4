#pragma once

#include "core/measure/builder.h"
#include "core/measure/replay.h"
#include "core/measure/sizer.h"

namespace espalier {

/// One set of sizes, with the data that suits it.
struct Trial {
  Sizes sizes;
  Footprints footprints;
  double limit = 0; ///< For one run.
  Flavour flavour = Flavour::Signed;
  int seed = 0;
  Census census;
  OddCall oddity;
  Replayed replayed; ///< What it takes from a captured call, in place of random data.
};

/// The input on which versions run: it chooses the sizes and the kind of data, and puts that data
/// into the driver. Verifying and timing share one, so that what is timed is what was compared.
class TestData {
public:
  /// Runs nothing yet. Throws Error if the settings do not fit the region or the machine.
  TestData(const BenchSetup& setup, Builder& builder);

  const Sizer& sizer() const { return *sizer_; }
  const std::vector<Place>& places() const { return places_; }
  /// Sizes that are set, and estimates for the others. Builds and runs nothing.
  Sizes proposedSizes() const;
  Trial trialAt(const Sizes& sizes, int seed) const;
  /// About this many instances, on the kind of data that is likely to suit.
  Trial trialOf(double instances) const;
  /// The trial that is timed. If some sizes are open, the first call runs the original to choose.
  Trial& timedTrial();

  /// Decides which places are compared, since steps may have moved a dead array, and OpenMP
  /// may give each thread its own copy of one.
  void setRolesFor(const Program& program);
  Flavour likelyFlavour() const { return likelyFlavour_; }
  Indices firstIndices() const { return firstIndices_; }
  /// Makes later trials start with this kind of data.
  void setLikelyFlavour(Flavour flavour) { likelyFlavour_ = flavour; }

  /// Makes the trial's input in the driver.
  void load(const Trial& trial);
  /// Makes the input, and takes the results of the original's strict build as the expected ones.
  /// Arrays of unknown size grow until they hold all that it reaches.
  void loadWithResults(Trial& trial);
  /// The same, trying the kinds of data from the trial's own on until the results are ordinary
  /// numbers. Failing that it takes the best kind, and throws Crashed if every one crashed.
  /// With `wantsResults`, data on which the original changes nothing does not suit either.
  void loadSuitable(Trial& trial, bool wantsResults = false);
  /// Runs the original as it is timed, with its own directives, which the strict build ignores.
  /// Throws Crashed if that build does not survive the trial.
  void tryTimedOriginal(const Trial& trial);
  bool crashesTimedOriginal(const Trial& trial);
  /// Counts the calls of `load`, which tells a user whether its input is still there.
  long loads() const { return loads_; }

  Driver& driver();

private:
  void requireRoom(const Trial& trial) const;
  bool suitsAsCaptured(Trial& trial, bool wantsResults);
  void grow(Trial& trial, const Outgrown& overrun) const;
  std::optional<Trial> bestFlavour(const Trial& trial, bool wantsResults, std::string& crash);
  long calibrate();
  long calibrateByTrying();

  const BenchSetup& setup_;
  Builder& builder_;
  double usableMemory_;
  std::optional<Sizer> sizer_;
  std::vector<Place> places_;
  std::optional<Driver> driver_;
  std::optional<Trial> timed_;
  Flavour likelyFlavour_ = Flavour::Signed;
  Indices firstIndices_ = Indices::All; ///< A later kind, if the original hangs on the others.
  long loads_ = 0;
};

/// How many results prove nothing or distort a time: those that are not finite, and subnormal ones
/// if there are many, since they carry few digits and are slow.
long unsuitable(const Census& census);

} // namespace espalier
