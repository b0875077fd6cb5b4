// Matrix products, and what is shaped like one: an element of a matrix is updated along a loop k,
// from operands that each ignore one of the matrix's two loops.

#include "core/measure/workload.h"
#include "core/search/planner/block_cost.h"
#include "core/search/planner/passes.h"

#include <cmath>

namespace espalier::planner {
namespace {

struct Product {
  Tracked i; ///< Over the rows of the result.
  Tracked j; ///< Along them.
  Tracked k;
  std::vector<std::string> left;  ///< The operands that ignore j.
  std::vector<std::string> right; ///< Those that ignore i.
  bool leftByColumns = false;
  long lanes = 1;
  double operations = 0;
};

std::optional<Product> withRoles(const Draft& draft, const Placement& placement,
                                 const Access& write, const std::array<LoopRef, 3>& loops) {
  const Survey& survey = draft.survey();
  const Statement& statement = survey.statementOf(placement);
  const auto& [i, j, k] = loops;
  const auto tracked = [&](const LoopRef& loop) { return draft.track(loop, statement.name); };
  Product product{tracked(i), tracked(j), tracked(k)};
  for (const Access& access : statement.accesses) {
    const auto moves = [&](const LoopRef& loop) {
      return survey.stride(placement, access, loop) > Stride::Zero;
    };
    if (!moves(k) || moves(i) == moves(j))
      continue;
    std::vector<std::string>& side = moves(i) ? product.left : product.right;
    if (std::ranges::count(side, access.array) == 0)
      side.push_back(access.array);
    product.leftByColumns =
        product.leftByColumns || (moves(i) && survey.stride(placement, access, k) == Stride::Large);
  }
  const auto bytes = survey.state().program->array(write.array).type.bytes();
  product.lanes = std::max(draft.goal().target.vectorBytes / bytes, 1L);
  product.operations = workOf(statement).operations;
  return product.left.empty() || product.right.empty() ? std::nullopt : std::optional(product);
}

std::optional<Product> productOf(const Draft& draft, const Placement& placement,
                                 const LoopRef& top) {
  constexpr long shortest = 16;
  const Survey& survey = draft.survey();
  const std::vector<Access>& accesses = survey.statementOf(placement).accesses;
  std::vector<LoopRef> loops = Survey::loopsFrom(top, placement);
  if (loops.size() < 3 || std::ranges::count_if(accesses, &Access::writes) != 1)
    return std::nullopt;
  const Access& write = *std::ranges::find_if(accesses, &Access::writes);
  std::map<Stride, std::vector<LoopRef>> byStride;
  for (const LoopRef& loop : loops | std::views::reverse)
    if (survey.length(loop) >= shortest)
      byStride[survey.stride(placement, write, loop)].push_back(loop);
  for (const LoopRef& j : byStride[Stride::Unit])
    for (const LoopRef& k : byStride[Stride::Zero])
      for (const LoopRef& i : byStride[Stride::Large])
        if (std::optional<Product> product = withRoles(draft, placement, write, {i, j, k}))
          return product;
  return std::nullopt;
}

std::vector<Product> productsIn(const Draft& draft, const Tracked& top) {
  std::vector<Product> products;
  for (const Placement* placement : draft.survey().inside(draft.find(top)))
    if (const std::optional<Product> product = productOf(draft, *placement, draft.find(top)))
      products.push_back(*product);
  return products;
}

/// The register tiles that should be fastest, each as one number: a hundred times its rows, plus
/// its width in vectors.
std::vector<long> shapesFor(const Draft& draft, const Product& product) {
  constexpr std::size_t mostTried = 6;
  const Survey& survey = draft.survey();
  const auto terms = static_cast<double>(product.right.size());
  InnerLoop loop{.operands = {{.inLanes = true, .inRows = true, .stays = true}},
                 .latency = sumLatency,
                 .width = product.lanes,
                 .lanes = {survey.length(draft.find(product.j))},
                 .rows = {survey.length(draft.find(product.i))}};
  loop.operations = terms;
  loop.operands.insert(loop.operands.end(), product.left.size(), {.inRows = true});
  loop.operands.insert(loop.operands.end(), product.right.size(), {.inLanes = true});
  // Along a diagonal, the tiles that are not full take the longer, the wider they are.
  const long widest = survey.isRagged(draft.find(product.j), {draft.find(product.i)}) ? 2 : 4;
  std::vector<long> codes;
  for (const RegisterBlock& block : rankBlocks(loop, draft.goal().target))
    if (codes.size() < mostTried && block.rows > 1 && block.vectors <= widest)
      codes.push_back(100 * block.rows + block.vectors);
  return codes;
}

/// A size near `wanted`, a multiple of `unit`, that cuts the length into equal tiles, as many as a
/// multiple of `group`.
long evenSize(long length, long wanted, long unit, long group) {
  const auto above = [](long value, long step) { return (value + step - 1) / step; };
  const long tiles = above(above(length, wanted + wanted / 8), group) * group;
  return above(above(length, tiles), unit) * unit;
}

/// Whether it computes more than the products and their sum, as with a factor alpha.
bool isScaled(const Product& product) {
  return product.operations > static_cast<double>(product.right.size());
}

/// What is computed from an operand alone is then computed once, by the copy.
void packWithFactors(Draft& draft, const Product& product, const std::string& array,
                     const Tracked& loop, const std::vector<Tracked>& layout) {
  const std::size_t known = draft.state().program->arrays.size();
  if (!pack(draft, array, loop, layout) || !isScaled(product))
    return;
  const std::shared_ptr<const Program> packed = draft.state().program;
  for (const Array& buffer : packed->arrays | std::views::drop(known))
    draft.take("hoist-into", buffer.name);
}

/// For a perfect nest around just the product.
bool block(Draft& draft, const Tracked& top, const Product& product) {
  const auto& [i, j, k, left, right, leftByColumns, lanes, operations] = product;
  const Survey& survey = draft.survey();
  const Target& target = draft.goal().target;
  const double share = shareOf(draft, top);
  const std::vector<long> shapes = shapesFor(draft, product);
  if (shapes.empty())
    return false;
  const long code = draft.choices().pick(fmt::format("registers {}", operations), shapes, share);
  const long rows = code / 100;
  const long columns = code % 100 * lanes;
  const bool threaded = wantsThreads(draft, top);
  // A packed block of the right operands fills half of the second cache.
  const long length = survey.length(draft.find(k));
  const long depth =
      evenSize(length, draft.choices().size("product depth", 256, 32, 1024, share / 2), 8, 1);
  const long fitting = target.secondCache / 2 * lanes / target.vectorBytes / std::ssize(right) /
                       std::max(depth, 128L);
  const long width = evenSize(
      survey.length(draft.find(j)),
      draft.choices().size("product width", std::min(fitting, 256L), columns, 1024, share / 2),
      columns, threaded ? draft.goal().target.threads : 1);
  const Placement& placement = survey.mainOf(draft.find(k));
  const bool deepTiled =
      std::ranges::any_of(std::views::iota(0, placement.levelOf(draft.find(k))), [&](int level) {
        return tilesOf(placement, level, placement.levelOf(draft.find(k)));
      });

  std::vector<Tracked> order;
  for (const LoopRef& loop : Survey::loopsFrom(draft.find(top), placement))
    if (loop != draft.find(i) && loop != draft.find(j) && loop != draft.find(k))
      order.push_back(draft.track(loop));
  order.insert(order.end(), {j, k, i});
  Draft trial = draft;
  if (!trial.arrange(order) ||
      !trial.take("tile", j, deepTiled ? std::vector{width} : std::vector{width, depth}))
    return false;
  const Tracked blocks = trial.madeAround(j).front();
  const bool ragged = trial.survey().isRagged(trial.find(k), {trial.find(i), trial.find(j)});
  if (!trial.arrange({i, j, k}) || !trial.take("tile", i, rows, columns))
    return false;
  const Tracked rowTiles = trial.madeAround(i).front();
  const Tracked columnTiles = trial.madeAround(i).back();
  if (!trial.arrange({k, i, j}))
    return false;
  if (ragged) {
    trial.take("split", i);
    trial.take("merge", columnTiles);
  }
  if (!trial.take("isolate", rowTiles))
    return false;
  const std::size_t arrays = trial.state().program->arrays.size();
  if (draft.choices().whether("pack right", true, share / 8))
    for (const std::string& array : right)
      packWithFactors(trial, product, array, rowTiles, {columnTiles, k, j});
  const bool needsCopy = leftByColumns || isScaled(product);
  if (draft.choices().whether(fmt::format("pack left {}", needsCopy), needsCopy, share / 2))
    for (const std::string& array : left)
      packWithFactors(trial, product, array, columnTiles, {k, i});
  if (threaded && (order.size() == 3 || !trial.take("parallel", order.front())))
    trial.take("parallel", blocks);
  trial.note(fmt::format(
      "{} is a matrix product: it gets cache tiles{} and a block of {} × {} in registers.",
      i.statement, trial.state().program->arrays.size() > arrays ? ", packed operands," : "", rows,
      columns));
  ++trial.products;
  draft = trial;
  return true;
}

/// Detaches the updates that nothing in their tile of k waits for, and runs them after the rest.
std::optional<Tracked> detachTrailing(Draft& draft, const Product& product, const Tracked& panels,
                                      long size) {
  const auto beyond = [&](const Tracked& loop) {
    return fmt::format("{} >= {} + {}", loop.name, panels.name, size);
  };
  for (const std::string& condition :
       {beyond(product.j), beyond(product.i), beyond(product.i) + " and " + beyond(product.j)}) {
    Draft trial = draft;
    if (!trial.take("detach", product.k.statement, condition))
      continue;
    Tracked trailing = product.k.around(trial.madeStatement());
    if (trial.take("distribute", product.k, StatementGroup{trailing.statement})) {
      draft = trial;
      return trailing;
    }
  }
  return std::nullopt;
}

/// For products that other statements feed as they go, as in LU or Cholesky: in each tile of k, a
/// narrow panel is finished first, and what is left is a plain product.
void blockFactorization(Draft& draft, const Tracked& top) {
  if (draft.survey().depth(draft.find(top)) != 3 || !makePerfect(draft, top, 3))
    return;
  const std::vector<Product> products = productsIn(draft, top);
  if (products.empty())
    return;
  const Product& main = products.front();
  if (!draft.arrange({main.k, main.i, main.j}))
    return;
  const long size = draft.choices().size("panel", 48, 12, 192, shareOf(draft, main.k));
  if (!draft.take("tile", main.k, size))
    return;
  const Tracked panels = draft.madeAround(main.k).front();
  std::vector<Tracked> trailing;
  for (const Product& product : products)
    if (product.k.id == main.k.id)
      if (const std::optional<Tracked> loop = detachTrailing(draft, product, panels, size))
        trailing.push_back(*loop);
  if (trailing.empty())
    return;
  improveInnermost(draft, improveOrder(draft, main.k).back());
  for (const Tracked& loop : trailing)
    improve(draft, loop);
}

void arrangeProducts(Draft& draft, const Tracked& top, const std::vector<std::string>& scratch) {
  const std::vector<Product> products = productsIn(draft, top);
  if (products.empty())
    return;
  const LoopRef loop = draft.find(top);
  if (draft.survey().inside(loop).size() == 1 && block(draft, top, products.front()))
    return;
  const bool aroundAll = std::ranges::none_of(products, [&](const Product& product) {
    return draft.find(product.i) == loop || draft.find(product.j) == loop ||
           draft.find(product.k) == loop;
  });
  if (aroundAll) {
    for (const std::string& array : scratch)
      draft.take("contract", array, top);
    parallelize(draft, top);
    return improveAll(draft, draft.loopsIn(top));
  }
  const std::vector<Tracked> parts = distributeFully(draft, top);
  if (parts.size() == 1)
    return blockFactorization(draft, top);
  for (const Tracked& part : parts)
    improve(draft, part);
}

} // namespace

bool blockProducts(Draft& draft, const Tracked& top) {
  Draft trial = draft;
  const std::vector<std::string> scratch = expandScratch(trial, top);
  arrangeProducts(trial, top, scratch);
  if (trial.products == draft.products)
    return false;
  draft = trial;
  return true;
}

} // namespace espalier::planner
