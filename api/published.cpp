#include "api/published.h"

#include "core/engine/figures.h"
#include "core/model/state.h"
#include "core/search/step_table.h"

#include <array>

namespace espalier {
namespace {

api::Verdict::Kind publishedKind(Verdict::Kind kind) {
  switch (kind) {
  case Verdict::Kind::Legal:
    return api::Verdict::Kind::Legal;
  case Verdict::Kind::Illegal:
    return api::Verdict::Kind::Illegal;
  case Verdict::Kind::Unchecked:
    return api::Verdict::Kind::Unchecked;
  case Verdict::Kind::Unknown:
    break;
  }
  return api::Verdict::Kind::Unknown;
}

api::Witness publishedWitness(const Witness& witness) {
  const auto instance = [](const Instance& one) {
    return api::Instance{one.statement, one.iterators, one.iteration, one.line};
  };
  return {.cause = toString(witness.cause),
          .kind = toString(witness.kind),
          .array = witness.array,
          .element = witness.element,
          .params = {witness.params.begin(), witness.params.end()},
          .source = instance(witness.source),
          .sink = instance(witness.sink),
          .loop = witness.loop};
}

/// `loopNames` are by path.
api::TreeNode publishedNode(const TreeRow& row,
                            const std::map<std::string, std::string>& loopNames) {
  api::TreeNode node{.type = row.nodeType.empty() ? "instances" : row.nodeType,
                     .target = row.target,
                     .path = row.path,
                     .text = row.text,
                     .isl = row.detail,
                     .line = row.lines.first,
                     .statements = row.statements,
                     .canBeParallel = row.canBeParallel,
                     .tileable = row.tileable,
                     .reduction = row.reduction,
                     .marks = row.marks};
  if (row.kind == TreeRow::Kind::Loop) {
    node.type = "loop";
    node.name = loopNames.at(row.path);
  } else if (row.kind == TreeRow::Kind::Statement) {
    node.type = "statement";
    node.name = row.statements.front();
  }
  for (const TreeRow& child : row.children)
    node.children.push_back(publishedNode(child, loopNames));
  return node;
}

TreeRow rowOf(const api::TreeNode& node) {
  TreeRow row{.kind = node.type == "loop"        ? TreeRow::Kind::Loop
                      : node.type == "statement" ? TreeRow::Kind::Statement
                                                 : TreeRow::Kind::Node,
              .text = node.text,
              .detail = node.isl,
              .target = node.target,
              .path = node.path,
              .statements = node.statements,
              .canBeParallel = node.canBeParallel,
              .tileable = node.tileable,
              .reduction = node.reduction,
              .marks = node.marks};
  for (const api::TreeNode& child : node.children)
    row.children.push_back(rowOf(child));
  return row;
}

const char* argumentKindName(ArgumentKind kind) {
  switch (kind) {
  case ArgumentKind::Loop:
    return "loop";
  case ArgumentKind::Statement:
    return "statement";
  case ArgumentKind::LoopOrStatement:
    return "loop-or-statement";
  case ArgumentKind::Node:
  case ArgumentKind::StatementOrPath:
    return "node";
  case ArgumentKind::Array:
    return "array";
  case ArgumentKind::Group:
    return "group";
  case ArgumentKind::Integer:
    return "integer";
  case ArgumentKind::Switch:
    return "switch";
  case ArgumentKind::Choice:
    return "choice";
  case ArgumentKind::Word:
    return "word";
  case ArgumentKind::Expression:
  case ArgumentKind::LoopExpression:
    return "expression";
  case ArgumentKind::Condition:
  case ArgumentKind::LoopCondition:
    return "condition";
  case ArgumentKind::IslText:
    return "isl";
  case ArgumentKind::Text:
    break;
  }
  return "text";
}

} // namespace

api::Verdict published(const Verdict& verdict) {
  api::Verdict result{publishedKind(verdict.kind), verdict.reason, verdict.legalWhen};
  if (verdict.witness)
    result.witness = publishedWitness(*verdict.witness);
  return result;
}

api::Measurement published(const Measurement& result) {
  return {.verified = result.verified,
          .verification = result.verification,
          .sizes = result.sizes,
          .threads = result.threads,
          .machine = result.machine,
          .originalSeconds = result.original.median,
          .transformedSeconds = result.transformed.median,
          .speedup = result.speedup,
          .speedupLow = result.speedupLow,
          .speedupHigh = result.speedupHigh,
          .gflops = result.transformed.gflops,
          .notes = result.notes};
}

api::Trial published(const TuneTrial& trial) {
  return {trial.steps, trial.at, trial.speedup};
}

api::TuneProgress published(const TuneProgress& progress) {
  api::TuneProgress result{progress.activity, progress.fraction, published(progress.trials)};
  if (progress.best >= 0)
    result.best = result.trials.at(progress.best);
  return result;
}

api::Tuning published(const TuneResult& result) {
  return {result.recipe, published(result.measurement), published(result.trials), result.summary,
          published(result.elsewhere)};
}

api::Region published(const RegionDescription& region) {
  return {.function = region.function,
          .line = region.lines.first,
          .lastLine = region.lines.last,
          .loops = region.loops,
          .depth = region.depth,
          .statements = static_cast<int>(region.statements.size()),
          .note = region.note};
}

api::FileContents published(const FileDescription& file) {
  api::FileContents contents{published(file.regions)};
  for (const RejectedLoop& loop : file.rejected)
    contents.rejected.push_back({loop.function, loop.line, loop.cause, loop.reason, loop.advice});
  return contents;
}

api::Model published(const ModelView& model) {
  api::Model result{.parameters = model.parameters, .assumptions = model.assumptions};
  for (const ModelView::StatementRow& row : model.statements)
    result.statements.push_back({row.name, row.iterators, row.text, row.lines.first, row.domain,
                                 row.reads, row.writes, row.reduction});
  for (const ModelView::ArrayRow& row : model.arrays)
    result.arrays.push_back({row.name, row.rank, row.shape, row.note});
  return result;
}

api::Dependence published(const DependenceRow& row) {
  return {toString(row.kind), row.array,     row.source, row.sink,    row.loops,
          row.distance,       row.carriedBy, row.broken, row.relation};
}

api::Suggestion published(const Suggestion& suggestion) {
  return {suggestion.steps, suggestion.reason, suggestion.gain};
}

api::TreeNode publishedTree(Engine& engine, const Steps& steps, bool raw, const Cancel& cancel) {
  const TreeView view = engine.tree(steps, cancel);
  const Tree& tree = engine.state(steps, cancel).tree;
  std::map<std::string, std::string> loopNames;
  for (const LoopRef& loop : allLoops(tree))
    loopNames[toString(loop)] = loopAt(tree, loop).name();
  if (raw)
    return publishedNode(view.raw, loopNames);
  TreeRow root = view.raw;
  root.nodeType = "region";
  root.text = engine.region().function.empty() ? "region" : engine.region().function;
  root.lines = engine.region().lines;
  root.children = view.loops;
  return publishedNode(root, loopNames);
}

std::string api::draw(const TreeNode& node) {
  TreeView view;
  view.raw = rowOf(node);
  view.loops = {view.raw};
  return toSvg(treeScene(view));
}

std::vector<api::StepInfo> api::catalog() {
  std::vector<StepInfo> steps;
  for (const StepSignature* step : stepTable()) {
    StepInfo info{step->verb, step->usage(), step->group, step->help, step->traits.automatic};
    for (const ArgumentSpec& spec : step->arguments)
      info.arguments.push_back(
          {spec.name, argumentKindName(spec.kind), spec.required(), spec.repeats(), spec.choices});
    steps.push_back(std::move(info));
  }
  return steps;
}

std::string api::version() {
  return ESPALIER_VERSION;
}

} // namespace espalier
