#include "core/publish/documents.h"

#include "core/engine/figures.h"
#include "core/export/report.h"
#include "core/publish/report_plans.h"

#include <fmt/format.h>

#include <filesystem>

namespace espalier {
namespace {

Scene spaceOf(const Trace& trace, bool transformed) {
  return spaceScene(trace, defaultView(trace, transformed));
}

Scene figureOf(Engine& engine, const Steps& steps, const ExportRequest& request,
               const Cancel& cancel) {
  const std::string& figure = request.figure;
  if (figure == "tree" || figure == "raw-tree")
    return treeScene(engine.tree(steps, cancel), figure == "raw-tree");
  if (figure == "cache")
    return cacheScene(compareCaches(engine, steps, cancel));
  if (!figure.empty() && figure != "space" && figure != "original" && figure != "memory")
    throw Error(fmt::format(
        "there is no figure '{}'; there are: space, original, tree, raw-tree, memory, cache",
        figure));
  const Trace trace = traceState(engine, steps, {request.sizes}, cancel);
  return figure == "memory" ? memoryScene(trace, trace.ticks / 2)
                            : spaceOf(trace, figure != "original");
}

/// The region's own text, where the input has C for it.
std::string originalCode(Engine& engine, const Cancel& cancel) {
  const Input& input = engine.input();
  const Span span = engine.region().source.span;
  if (!input.frontEnd().regionsInText)
    return engine.code({}, cancel).text();
  const std::size_t lineStart = input.text.find_last_not_of(" \t", span.begin - 1) + 1;
  return input.text.substr(lineStart, span.end - lineStart);
}

void addFigures(Report& report, Engine& engine, const Steps& steps, const Sizes& sizes,
                const Cancel& cancel) {
  const Trace after = traceState(engine, steps, {sizes}, cancel);
  const Scene tree = treeScene(engine.tree(steps, cancel));
  if (steps.empty()) {
    report.figures = {{"Schedule tree", {{"", tree}}},
                      {"Iteration space", {{"", spaceOf(after, true)}}}};
    return;
  }
  const Trace before = traceState(engine, {}, {after.sizes}, cancel);
  report.figures = {
      {"Schedule tree", {{"Before", treeScene(engine.tree({}, cancel))}, {"After", tree}}},
      {"Iteration space", {{"Before", spaceOf(before, true)}, {"After", spaceOf(after, true)}}}};
  if (const CacheComparison caches = compareCaches(engine, steps, cancel);
      !caches.rows.empty() && caches.whyMisleading.empty())
    report.figures.push_back({"Simulated cache", {{"", cacheScene(caches)}}});
}

} // namespace

int positionOf(const Engine& engine) {
  const std::vector<RegionDescription>& regions = engine.input().file.regions;
  return static_cast<int>(&engine.region() - regions.data());
}

Workspace workspaceAt(Engine& engine, const Steps& steps, const ExportRequest& request,
                      const Cancel& cancel) {
  Workspace workspace = request.workspace.value_or(Workspace());
  if (!workspace.input)
    workspace.input = std::make_shared<Input>(engine.input());
  workspace.region = positionOf(engine);

  History& history = workspace.history();
  int state = History::original;
  for (const std::string& step : steps) {
    const StepResult result = engine.apply(history.stepsTo(state), step, cancel);
    state = history.extend(state, result.step, result.verdict);
  }
  history.goTo(state);
  return workspace;
}

std::string figureDocument(Engine& engine, const Steps& steps, const ExportRequest& request,
                           const std::string& warning, const Cancel& cancel) {
  Scene scene = figureOf(engine, steps, request, cancel);
  if (!warning.empty()) {
    scene.title = warning + " " + scene.title;
    scene.addHeading(
        {.text = warning.substr(0, warning.find('.') + 1), .paint = {Role::Broken}, .bold = true});
  }
  return toSvg(scene);
}

std::string reportDocument(Engine& engine, const Steps& steps, const ExportRequest& request,
                           const std::string& warning, const Cancel& cancel) {
  const std::string file = std::filesystem::path(engine.input().path).filename();
  const std::string& function = engine.region().function;
  Report report{function.empty() ? file : function + " in " + file, warning};
  const Workspace workspace = workspaceAt(engine, steps, request, cancel);
  const History& history = workspace.history();
  for (const int state : history.pathTo(history.current()))
    report.states.push_back(
        {history.at(state).step, history.at(state).verdict, history.at(state).measurements});
  addPlans(report, history);
  report.assumptions = engine.model(steps, cancel).assumptions;
  report.code = {{"Original", originalCode(engine, cancel)},
                 {"Generated", engine.code(steps, cancel).text()}};
  addFigures(report, engine, steps, request.sizes, cancel);
  return exportReport(report);
}

} // namespace espalier
