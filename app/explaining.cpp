#include "app/explaining.h"

#include "core/explain/explanation.h"

#include <fmt/format.h>

namespace espalier::app {
namespace {

nlohmann::ordered_json accountJson(const TimeAccount& account) {
  using Object = nlohmann::ordered_json;
  const auto known = [](double value) { return value > 0 ? Object(value) : Object(); };
  Object json = {{"loops", Object::array()},
                 {"lines", Object::array()},
                 {"hot_loops", Object::array()},
                 {"samples", account.shares.samples}};
  for (const LoopShare& loop : account.shares.loops)
    json["loops"].push_back({{"loop", loop.path},
                             {"name", loop.name},
                             {"statements", loop.statements},
                             {"share", loop.share}});
  for (const auto& [line, share] : account.shares.lines)
    json["lines"].push_back({{"line", line + 1}, {"share", share}});
  for (const HotLoop& loop : account.hotLoops)
    json["hot_loops"].push_back({{"loop", loop.path},
                                 {"name", loop.name},
                                 {"share", loop.share},
                                 {"bound", toString(loop.bound)},
                                 {"why", loop.why},
                                 {"vectors", loop.vectors},
                                 {"instructions", loop.instructions},
                                 {"mca_cycles", known(loop.estimate.cycles)},
                                 {"measured_cycles", known(loop.measuredCycles)}});
  const Roofline& roofline = account.roofline;
  json["roofline"] = {{"peak_gflops", roofline.peakGflops},
                      {"bandwidth_gbs", roofline.bandwidthGbs},
                      {"bound", toString(roofline.bound)},
                      {"type", roofline.type},
                      {"threads", roofline.threads},
                      {"level", roofline.level},
                      {"gflops", roofline.gflops},
                      {"gbs", roofline.gbs},
                      {"intensity", roofline.intensity()},
                      {"headroom", roofline.headroom},
                      {"headroom_with_least_traffic", roofline.utmost}};
  for (const Traffic& traffic : roofline.traffic)
    json["roofline"]["traffic_bytes"][traffic.level] = traffic.bytes;
  return json;
}

std::string accountText(const char* heading, const TimeAccount& account, double seconds) {
  // Loops below this are left out, unless they are outermost.
  constexpr double leastShown = 0.005;
  std::string text = fmt::format("\n{}\n", heading);
  const auto addLine = [&](double share, const std::string& what) {
    text += fmt::format("{:>6} {:>9}  {}\n", formatShare(share),
                        share > 0 ? formatSeconds(share * seconds) : "", what);
  };
  for (const LoopShare& loop : account.shares.loops) {
    const auto hot = std::ranges::find(account.hotLoops, loop.path, &HotLoop::path);
    if (loop.depth == 0 || loop.share >= leastShown)
      addLine(loop.share,
              std::string(2 * static_cast<std::size_t>(loop.depth), ' ') + loop.name +
                  (hot == account.hotLoops.end() ? "" : "  <- " + toString(hot->bound)));
  }
  if (account.shares.outside >= leastShown)
    addLine(account.shares.outside, "outside the loops");
  text += fmt::format("  {}\n", describeBound(account));
  if (const HotLoop* loop = account.decisive(); loop && loop->instructions > 0)
    text += fmt::format("  {}\n", describeCycles(*loop));
  const Roofline& roofline = account.roofline;
  return text + fmt::format("  {}\n  The peaks are {:.0f} GFLOP/s, and {:.0f} GB/s from {}.\n",
                            describeHeadroom(roofline), roofline.peakGflops, roofline.bandwidthGbs,
                            roofline.level);
}

} // namespace

void addExplanation(nlohmann::ordered_json& json, const Measurement& measurement) {
  for (const char* key : {"loops", "lines", "hot_loops", "samples", "roofline", "before"})
    json[key] = nullptr;
  const Explanation* explanation = measurement.explanation.get();
  if (!explanation)
    return;
  json.update(accountJson(explanation->after));
  json["before"] = accountJson(explanation->before);
  json["before"]["lines_of"] = explanation->before.shares.inSource ? "source" : "code";
}

nlohmann::ordered_json stagesJson(const NamedPlan& plan) {
  nlohmann::ordered_json stages = nlohmann::ordered_json::array();
  for (std::size_t at = 0; const PlanStage& stage : plan.stages) {
    stages.push_back({{"title", stage.title}, {"reason", stage.reason}, {"steps", stage.steps}});
    if (stage.seconds > 0)
      stages.back()["seconds"] = stage.seconds;
    if (const double gain = plan.gainOf(at++); gain > 0)
      stages.back()["gain"] = gain;
  }
  return stages;
}

std::string annotatedCode(const Listing& code, const Measurement& measurement) {
  std::string text;
  for (int line = 0; line < std::ssize(code.lines); ++line) {
    if (measurement.explanation) {
      const std::map<int, double>& shares = measurement.explanation->after.shares.lines;
      text += fmt::format("{:>6}  ", shares.contains(line) ? formatShare(shares.at(line)) : "");
    }
    const auto remark = std::ranges::find(measurement.remarks, line, &Remark::line);
    text += fmt::format("{}{}\n", code.lines[line].text,
                        remark == measurement.remarks.end() ? "" : "  // " + remark->text);
  }
  return text;
}

std::string explanationText(const Measurement& measurement) {
  const Explanation* explanation = measurement.explanation.get();
  if (!explanation)
    return {};
  std::string text = accountText("Before", explanation->before, measurement.original.median) +
                     accountText("After", explanation->after, measurement.transformed.median);
  if (!explanation->whyNoEstimate.empty())
    text +=
        fmt::format("Note: there is no estimate of the cycles: {}.\n", explanation->whyNoEstimate);
  return text;
}

std::string stagesText(const NamedPlan& plan) {
  std::string text = fmt::format("\nThe stages of {}\n", plan.name);
  if (plan.baseline > 0)
    text += fmt::format("{:>9} {:>7}  At the start\n", formatSeconds(plan.baseline), "");
  for (std::size_t at = 0; const PlanStage& stage : plan.stages) {
    const double gain = plan.gainOf(at++);
    if (plan.baseline > 0)
      text += fmt::format("{:>9} {:>7}", stage.seconds > 0 ? formatSeconds(stage.seconds) : "",
                          gain > 0 ? fmt::format("{:.2f}×", gain) : "");
    text += fmt::format("  {}: {}{}\n", stage.title, stage.reason,
                        stage.whyUntimed.empty() ? "" : " Not timed: " + stage.whyUntimed + '.');
  }
  return text;
}

} // namespace espalier::app
