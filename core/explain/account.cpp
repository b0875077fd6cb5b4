#include "core/explain/account.h"

#include "core/explain/working_set.h"
#include "core/search/planner/traffic.h"

#include <fmt/format.h>

#include <deque>

namespace espalier {
namespace {

using planner::StatementShape;

/// Loops below this share get no verdict, unless there is no larger one.
constexpr double leastHotShare = 0.04;
constexpr std::size_t mostHotLoops = 6;

bool computesInFloat(const Program& program, const Statement& statement) {
  return std::ranges::none_of(statement.accesses, [&](const Access& access) {
    const Type& type = program.array(access.array).type;
    return type.isFloating() && type.bytes() > 4;
  });
}

double lengthOf(const Box::value_type& range) {
  const auto& [first, last] = range;
  return static_cast<double>(std::max(last + 1 - first, 0L));
}

double bytesIn(const Box& box, const Array& array) {
  auto bytes = static_cast<double>(array.type.bytes());
  for (const auto& range : box)
    bytes *= lengthOf(range);
  return bytes;
}

StatementShape keptWithin(StatementShape shape, const std::map<std::string, Box>& boxes) {
  for (planner::AccessShape& access : shape.accesses)
    if (const auto box = boxes.find(access.access->array);
        box != boxes.end() && box->second.size() == access.subscripts.size())
      for (std::size_t at = 0; planner::AccessShape::Subscript& subscript : access.subscripts)
        subscript.most = std::min(subscript.most, lengthOf(box->second[at++]));
  return shape;
}

Bound prevailingBound(const std::vector<HotLoop>& loops, Bound otherwise) {
  std::map<Bound, double> shares;
  for (const HotLoop& loop : loops)
    shares[loop.bound] += loop.share;
  const auto most =
      std::ranges::max_element(shares, {}, [](const auto& entry) { return entry.second; });
  return most == shares.end() ? otherwise : most->first;
}

} // namespace

Accountant::Accountant(const planner::Survey& survey, const BuildProfile& profile,
                       MemoryLevels levels, const std::map<std::string, Box>& boxes)
    : survey_(survey), profile_(profile), levels_(std::move(levels)),
      attribution_(attribute(survey, profile)) {
  const Program& program = *survey.state().program;
  std::set<std::string> arrays;
  double floatsOverDoubles = 0;
  for (const Placement* placement : survey.order().below({})) {
    const Statement& statement = survey.statementOf(*placement);
    const double instances = survey.shape(*placement).instances;
    floatsOverDoubles +=
        instances * statement.flops * (computesInFloat(program, statement) ? 1 : -1);
    for (const Access& access : statement.accesses)
      if (instances > 0 && arrays.insert(access.array).second)
        footprint_ += boxes.contains(access.array)
                          ? bytesIn(boxes.at(access.array), program.array(access.array))
                          : survey.bytesOf(program.array(access.array));
  }
  single_ = floatsOverDoubles > 0;
  findTraffic(boxes);
  findGroups();
}

void Accountant::findTraffic(const std::map<std::string, Box>& boxes) {
  std::vector<const Placement*> placements = survey_.order().below({});
  std::erase_if(placements,
                [&](const Placement* one) { return survey_.shape(*one).loops.empty(); });
  std::deque<StatementShape> bounded;
  std::vector<const StatementShape*> shapes;
  for (const Placement* placement : placements) {
    shapes.push_back(&bounded.emplace_back(keptWithin(survey_.shape(*placement), boxes)));
    traffic_[placement].resize(levels_.size());
  }
  // What fills one level comes from the next. At one "cycle" for each byte, cycles are bytes.
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    const std::vector<double> bytes = planner::fillingCycles(
        shapes, {.bytes = levels_[level - 1].bytes, .lineCycles = planner::lineBytes},
        planner::Charged::First);
    for (std::size_t at = 0; at < placements.size(); ++at)
      traffic_[placements[at]][level] = bytes[at];
  }
}

int Accountant::machineLoopOf(const Placement& placement) const {
  const std::vector<LoopRef> loops = loopsAround(placement);
  std::map<int, double> shares;
  for (std::size_t at = 0; const Instruction& one : profile_.code.instructions) {
    const double share = attribution_.instructions[at++];
    if (share == 0)
      continue;
    const LineRole& role = attribution_.roles[one.line];
    if (role.placement ? role.placement == &placement : role.loops == loops)
      shares[one.loop] += share;
  }
  const auto most =
      std::ranges::max_element(shares, {}, [](const auto& entry) { return entry.second; });
  return most == shares.end() ? -1 : most->first;
}

void Accountant::findGroups() {
  for (const Placement* placement : survey_.order().below({})) {
    const auto share = attribution_.placements.find(placement);
    if (!traffic_.contains(placement))
      continue;
    const int machineLoop = machineLoopOf(*placement);
    // A statement without samples of its own still does a part of its loop's work.
    auto group = std::ranges::find_if(groups_, [&](const Group& other) {
      return (machineLoop >= 0 && other.machineLoop == machineLoop) ||
             loopsAround(*other.placements.front()) == loopsAround(*placement);
    });
    if (group == groups_.end())
      group = groups_.insert(group, {.traffic = std::vector<double>(levels_.size(), 0)});
    const double own = share == attribution_.placements.end() ? 0 : share->second;
    const bool hottest = group->placements.empty() || own > group->inMachineLoop;
    group->placements.insert(hottest ? group->placements.begin() : group->placements.end(),
                             placement);
    if (hottest) {
      group->machineLoop = machineLoop;
      group->inMachineLoop = own;
    }
    group->loop.share += own;
  }
  std::ranges::sort(groups_, {}, [](const Group& group) { return -group.loop.share; });
  const auto hot = std::ranges::count_if(
      groups_, [](const Group& group) { return group.loop.share >= leastHotShare; });
  const bool any = !groups_.empty() && groups_.front().loop.share > 0;
  groups_.resize(std::clamp<std::size_t>(hot, any ? 1 : 0, mostHotLoops));
  for (Group& group : groups_)
    describe(group);
}

/// The loops inside the one whose jump closes the loop of instructions have been unrolled. A
/// compiler may give that jump the line of an outer loop, but it does not unroll that much.
LoopRef Accountant::treeLoopOf(const Group& group) const {
  constexpr double mostUnrolled = 512;
  const std::vector<planner::LoopShape>& loops = survey_.shape(*group.placements.front()).loops;
  const MachineCode& code = profile_.code;
  const int line =
      group.machineLoop < 0 ? -1 : code.instructions[code.loops[group.machineLoop].last].line;
  std::size_t depth = loops.size() - 1;
  const std::size_t closed = line < 0 ? loops.size() : attribution_.roles[line].loops.size();
  double unrolled = loops[depth].trips;
  while (depth > 0 && depth >= closed && unrolled <= mostUnrolled)
    unrolled *= loops[--depth].trips;
  return loops[depth].place;
}

void Accountant::describe(Group& group) const {
  const State& state = survey_.state();
  const LoopRef place = treeLoopOf(group);
  const std::size_t depth = loopsAround(state.tree, place).size();
  BoundEvidence& evidence = group.evidence;
  group.loop.path = toString(place);
  group.loop.name = loopAt(state.tree, place).name();
  if (readableName(state, place) != group.loop.name)
    group.loop.name += " around " + survey_.statementOf(*group.placements.front()).name;

  double widestJump = -1;
  for (const Placement* placement : group.placements) {
    const StatementShape& shape = survey_.shape(*placement);
    group.loop.statements.push_back(shape.statement->name);
    group.flops += shape.instances * shape.statement->flops;
    for (std::size_t level = 0; level < levels_.size(); ++level)
      group.traffic[level] += traffic_.at(placement)[level];
    for (const planner::AccessShape& access : shape.accesses) {
      if (access.subscripts.empty() || placement->levelOf(place) < 0)
        continue;
      const AccessPattern pattern =
          patternOf(*state.program, *shape.statement, access, shape.loops[depth]);
      if (access.access->writes() && pattern.kind == AccessPattern::Kind::Contiguous)
        group.storedBytes += shape.instances * access.elementBytes;
      const bool byData = pattern.kind == AccessPattern::Kind::ByData;
      if ((byData || pattern.kind == AccessPattern::Kind::Strided) &&
          std::abs(pattern.stride) > widestJump) {
        widestJump = std::abs(pattern.stride);
        evidence.jumper = pattern.text;
        evidence.jump = byData ? "as the data say" : "by " + pattern.strideText();
        evidence.jumpsByData = byData;
      }
    }
  }
  std::ranges::sort(group.loop.statements);

  group.inMachineLoop = 0;
  InstructionMix elsewhere;
  for (std::size_t at = 0; const Instruction& one : profile_.code.instructions) {
    const double share = attribution_.instructions[at++];
    if (group.machineLoop >= 0 && one.loop == group.machineLoop) {
      evidence.mix.add(one);
      group.inMachineLoop += share;
    } else if (share > 0 && attribution_.roles[one.line].placement == group.placements.front()) {
      elsewhere.add(one);
    }
  }
  evidence.leftOver = !evidence.mix.vectorised() && elsewhere.packed > 0 && elsewhere.lanes > 2;
  group.loop.instructions = evidence.mix.instructions;
  group.loop.vectors = evidence.mix.verdict();
  evidence.carries = survey_.carriesBackward(place);
  const std::optional<LoopRef> parallel =
      parallelAmong(state.tree, loopsAround(*group.placements.front()));
  group.parallel = parallel && profile_.threads > 1;
  if (const auto idle =
          group.parallel ? attribution_.idle.find(*parallel) : attribution_.idle.end();
      idle != attribution_.idle.end())
    evidence.idle = idle->second;
}

double Accountant::peakOf(const Peaks& peaks) const {
  return single_ ? peaks.floatGflops : peaks.doubleGflops;
}

HotLoop Accountant::judge(const Group& group, double seconds,
                          const AccountedMachine& machine) const {
  const int threads = group.parallel ? profile_.threads : 1;
  const Peaks peaks = machine.peaks(threads);
  const double nanoseconds = 1e9 * seconds * group.loop.share;
  HotLoop loop = group.loop;
  BoundEvidence evidence = group.evidence;
  evidence.ofPeak = group.flops / peakOf(peaks) / nanoseconds;
  double most = 0;
  for (std::size_t level = 1; level < levels_.size(); ++level) {
    // A level's bandwidth includes the way through the nearer ones.
    const double passing = level + 1 < levels_.size() ? group.traffic[level + 1] : 0;
    const double used =
        std::max(group.traffic[level] - passing, 0.0) / peaks.gbs[level] / nanoseconds;
    evidence.ofBandwidth += used;
    if (used > most) {
      most = used;
      evidence.level = levels_[level].name;
    }
  }
  if (group.machineLoop >= 0 && evidence.mix.callee.empty()) {
    evidence.estimate = loop.estimate = machine.estimate(profile_.code, group.machineLoop);
    // Its iterations can be counted by their operations or their stores, if it does nearly all the
    // work. A compiler merges some of both, so the lower count is nearer.
    constexpr double nearlyAll = 0.7;
    const InstructionMix& mix = evidence.mix;
    const auto count = [](double all, int each) {
      return all > 0 && each > 0 ? all / each : HUGE_VAL;
    };
    const double iterations =
        std::min(count(group.flops, mix.flops),
                 count(group.storedBytes, mix.vectorStores * mix.vectorBytes));
    if (std::isfinite(iterations) && group.inMachineLoop > nearlyAll * loop.share) {
      loop.measuredCycles =
          nanoseconds * peaks.gigahertz * threads * (1 - evidence.idle) / iterations;
      evidence.ofCycles = loop.estimate.cycles / loop.measuredCycles;
    }
  }
  std::tie(loop.bound, loop.why) = judgeBound(evidence);
  // Its statements also have a part of the loops around it, which the tree shows for those.
  loop.share = std::min(
      loop.share, std::ranges::find(attribution_.shares.loops, loop.path, &LoopShare::path)->share);
  return loop;
}

TimeAccount Accountant::account(const Timing& timing, std::size_t level,
                                const AccountedMachine& machine) const {
  TimeAccount result{attribution_.shares};
  for (const Group& group : groups_)
    result.hotLoops.push_back(judge(group, timing.median * (1 - profile_.lostToOthers()), machine));

  const Peaks peaks = machine.peaks(profile_.threads);
  Roofline& roofline = result.roofline = {.type = single_ ? "float" : "double",
                                          .threads = profile_.threads,
                                          .peakGflops = peakOf(peaks),
                                          .level = levels_[level].name,
                                          .bandwidthGbs = peaks.gbs[level],
                                          .gflops = timing.gflops};
  double bytes = std::max(footprint_, 1.0);
  for (std::size_t from = 1; from < levels_.size(); ++from) {
    roofline.traffic.push_back({levels_[from].name});
    for (const auto& [placement, traffic] : traffic_)
      roofline.traffic.back().bytes += traffic[from];
    if (from == level)
      bytes = std::max(bytes, roofline.traffic.back().bytes);
  }
  roofline.gbs = 1e-9 * bytes / timing.median;
  const double ofPeak = roofline.gflops / roofline.peakGflops;
  const double ofBandwidth = roofline.gbs / roofline.bandwidthGbs;
  const auto gainAt = [&](double traffic) { return std::max(1 / std::max(ofPeak, traffic), 1.0); };
  roofline.headroom = gainAt(ofBandwidth);
  roofline.utmost = gainAt(ofBandwidth * std::max(footprint_, 1.0) / bytes);
  roofline.bound =
      prevailingBound(result.hotLoops, ofBandwidth > ofPeak ? Bound::Memory : Bound::Compute);
  return result;
}

std::vector<AssemblyLine> Accountant::assembly() const {
  std::vector<AssemblyLine> lines;
  for (std::size_t at = 0; const Instruction& one : profile_.code.instructions) {
    const double share = attribution_.instructions[at++];
    if (one.line < 0)
      continue;
    const auto group = std::ranges::find(groups_, one.loop, &Group::machineLoop);
    lines.push_back(
        {fmt::format("{:x}", one.address), one.text, one.line, share,
         one.loop < 0 || group == groups_.end() ? -1 : static_cast<int>(group - groups_.begin())});
  }
  return lines;
}

} // namespace espalier
