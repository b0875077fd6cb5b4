#pragma once

// Where the time of a run goes, and what bounds it. Plain data. A share is a part of one version's
// time, from 0 to 1.

#include <map>
#include <string>
#include <vector>

namespace espalier {

enum class Bound { Compute, Memory, Latency };

struct LoopShare {
  std::string path; ///< As in TreeRow.
  std::string name; ///< "k", or "S1:k" where there are several.
  std::vector<std::string> statements;
  int depth = 0;    ///< The number of loops around it.
  double share = 0; ///< With all that is inside it.
};

struct Shares {
  long samples = 0;
  std::vector<LoopShare> loops;             ///< All of the tree, in its order.
  std::map<std::string, double> statements; ///< Each with its part of the loops around it.
  /// By line, from 0: of the source file if `inSource`, and else of the generated code.
  std::map<int, double> lines;
  bool inSource = false;
  double outside = 0; ///< In no loop or statement: the guard, and allocating buffers.
};

/// What llvm-mca expects of one iteration of a loop of instructions, if all its data are in L1.
struct CycleEstimate {
  double cycles = 0;     ///< 0 if there is no estimate.
  double throughput = 0; ///< The cycles that it would take if no instruction waited for another.

  bool waits() const { return cycles > 1.5 * throughput && cycles > throughput + 0.75; }
};

/// A loop of instructions that takes a good part of the time.
struct HotLoop {
  std::string path; ///< Of the tree's loop that it runs.
  std::string name;
  std::vector<std::string> statements;
  double share = 0;
  Bound bound = Bound::Compute;
  std::string why;     ///< A sentence.
  std::string vectors; ///< As in Remark::text.
  int instructions = 0;
  CycleEstimate estimate;
  double measuredCycles = 0; ///< For one iteration; 0 if the iterations cannot be counted.
};

/// The bytes that come from one level of the memory during a run, by the planner's model.
struct Traffic {
  std::string level; ///< "L2", "L3", "memory"
  double bytes = 0;
};

struct Roofline {
  std::string type; ///< "float" or "double"
  int threads = 1;
  double peakGflops = 0;
  std::string level;       ///< The nearest that holds all the original's data.
  double bandwidthGbs = 0; ///< Of that level.
  double gflops = 0;       ///< 0 if there are no floating-point operations to count.
  double gbs = 0;          ///< What the code takes from that level.
  Bound bound = Bound::Compute;
  double headroom = 1; ///< The most that it could gain with its present traffic, as a factor.
  double utmost = 1;   ///< The same if each byte came just once.
  std::vector<Traffic> traffic;

  /// Operations for each byte.
  double intensity() const { return gbs > 0 ? gflops / gbs : 0; }
};

/// Of one version.
struct TimeAccount {
  Shares shares;
  std::vector<HotLoop> hotLoops; ///< The hottest first.
  Roofline roofline;

  /// The hottest of the loops that have the bound of the whole, or null.
  const HotLoop* decisive() const;
};

struct AssemblyLine {
  std::string address; ///< In hexadecimal, as jumps name it.
  std::string text;
  int line = -1; ///< As in Instruction.
  double share = 0;
  int hotLoop = -1; ///< The position of the one that it is a part of, or -1.
};

struct Explanation {
  TimeAccount before; ///< The original.
  TimeAccount after;
  std::vector<AssemblyLine> assembly; ///< Of the new loops. A workspace does not keep it.
  std::string whyNoEstimate;          ///< If llvm-mca could not be asked.

  /// The share of the original's time that went to these statements.
  double shareBefore(const std::vector<std::string>& statements) const;
};

std::string toString(Bound bound); ///< "compute", "memory", "latency"
/// "37%", "0.4%"
std::string formatShare(double share);
/// "Bound by latency. Loop k takes 97% of the time. Each iteration waits ..."
std::string describeBound(const TimeAccount& account);
/// "61 GFLOP/s is 48% of the peak for double on 1 thread. At most 2.1× is left to gain."
std::string describeHeadroom(const Roofline& roofline);
/// "37 instructions, not vectorised. llvm-mca expects 12.0 cycles ..."
std::string describeCycles(const HotLoop& loop);

} // namespace espalier
