#pragma once

// Puts samples, the model of the traffic and the machine's peaks together, for one version.

#include "core/explain/bound.h"
#include "core/explain/peaks.h"
#include "core/explain/shares.h"
#include "core/measure/footprints.h"

namespace espalier {

struct AccountedMachine {
  std::function<Peaks(int threads)> peaks;
  /// Gives no cycles if it cannot tell.
  std::function<CycleEstimate(const MachineCode& code, int loop)> estimate;
};

/// Works with isl when it is made, and with the machine afterwards.
class Accountant {
public:
  /// The first two must outlive it. `boxes` has what the run allocated of each array, which counts
  /// where only data tell how far the loops reach.
  Accountant(const planner::Survey& survey, const BuildProfile& profile, MemoryLevels levels,
             const std::map<std::string, Box>& boxes = {});

  /// Of all the data that the version touches.
  double footprint() const { return footprint_; }
  const std::vector<double>& instructionShares() const { return attribution_.instructions; }
  /// The roofline has the bandwidth of the level at that position.
  TimeAccount account(const Timing& timing, std::size_t level,
                      const AccountedMachine& machine) const;
  /// The instructions that belong to the loops.
  std::vector<AssemblyLine> assembly() const;

private:
  /// Statements that spend their time in the same loop of instructions.
  struct Group {
    int machineLoop = -1;
    std::vector<const Placement*> placements;
    HotLoop loop;
    BoundEvidence evidence;
    double flops = 0;
    double storedBytes = 0;      ///< To elements that change with its loop.
    std::vector<double> traffic; ///< From each level.
    bool parallel = false;
    double inMachineLoop = 0; ///< That loop's own share.
  };

  void findTraffic(const std::map<std::string, Box>& boxes);
  void findGroups();
  int machineLoopOf(const Placement& placement) const;
  LoopRef treeLoopOf(const Group& group) const;
  void describe(Group& group) const;
  HotLoop judge(const Group& group, double seconds, const AccountedMachine& machine) const;
  double peakOf(const Peaks& peaks) const;

  const planner::Survey& survey_;
  const BuildProfile& profile_;
  MemoryLevels levels_;
  Attribution attribution_;
  std::map<const Placement*, std::vector<double>> traffic_; ///< From each level.
  std::vector<Group> groups_;                               ///< The hottest first.
  double footprint_ = 0;
  bool single_ = false; ///< Most operations are in float.
};

} // namespace espalier
