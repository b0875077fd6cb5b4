#include "core/publish/documents.h"

#include "core/engine/figures.h"
#include "core/export/report.h"
#include "core/publish/report_plans.h"
#include "core/publish/state_views.h"

#include <fmt/format.h>

#include <filesystem>

namespace espalier {
namespace {

Scene spaceOf(const Trace& trace, bool transformed) {
  return spaceScene(trace, defaultView(trace, transformed));
}

std::optional<Report::Source> regionSource(const Engine& engine) {
  const Input& input = engine.input();
  if (!input.frontEnd().regionsInText)
    return {};
  const Span span = engine.region().source.span;
  const std::size_t lineStart = input.text.find_last_not_of(" \t", span.begin - 1) + 1;
  return Report::Source{input.text.substr(lineStart, span.end - lineStart),
                        1 + std::ranges::count(input.text.substr(0, lineStart), '\n')};
}

std::string codeIn(const Report::View& view) {
  return view.whyNoCode.empty() ? view.code.text() : view.whyNoCode;
}

void addFigures(Report& report, Engine& engine, const Steps& steps, const Cancel& cancel) {
  const Scene tree = treeScene(engine.tree(steps, cancel));
  const std::optional<Trace>& before = report.views.front().trace;
  const Scene after = spaceOf(*report.views.back().trace, true);
  if (steps.empty()) {
    report.figures = {{"Schedule tree", {{"", tree}}}, {"Iteration space", {{"", after}}}};
    return;
  }
  report.figures = {
      {"Schedule tree", {{"Before", treeScene(engine.tree({}, cancel))}, {"After", tree}}},
      {"Iteration space", {{"Before", spaceOf(*before, true)}, {"After", after}}}};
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
  report.views = viewsAlong(engine, steps, request, cancel);
  report.source = regionSource(engine);
  report.code = {{"Original", report.source ? report.source->text : codeIn(report.views.front())},
                 {"Generated", codeIn(report.views.back())}};
  addFigures(report, engine, steps, cancel);
  return exportReport(report);
}

} // namespace espalier
