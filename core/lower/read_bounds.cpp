#include "core/lower/read_bounds.h"

#include "core/legality/data_bounds.h"
#include "core/model/control_forms.h"
#include "core/model/error.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"

#include <ranges>

namespace espalier {
namespace {

using code::Block;
using code::Node;

/// Starts the name of the mark around a loop that can be left early.
constexpr char exitMark = '\2';

/// A bound of an unsigned 64-bit type is cut off here, so that a long holds it with room to spare.
/// The reader sees to it that no valid call comes so far.
constexpr long largestBound = 1L << 62;

bool exceedsLong(const Type& type) {
  return !longType().holds(type);
}

Expr valueOf(const DataBound& bound) {
  if (!exceedsLong(bound.value.type))
    return bound.value;
  const Expr largest = build::integer(largestBound, bound.value.type);
  return build::select(build::binary(bound.value, Operator::Less, largest), bound.value, largest);
}

Expr control(const std::string& text) {
  return {.kind = Expr::Kind::Control, .pieces = {text}};
}

/// Turns each jump to the label into a `break`, where that leaves the loop with this body.
void breakInstead(Block& body, const std::string& label) {
  for (Node& node : body) {
    if (code::Instance* instance = node.as<code::Instance>())
      instance->code = rewritten(instance->code, [&](const Expr& part) -> std::optional<Expr> {
        if (form::is(part, form::exitTo(label)))
          return control("break;");
        return part.kind == Expr::Kind::Control ? std::optional(part) : std::nullopt;
      });
    if (!node.as<code::For>()) {
      breakInstead(node.body, label);
      breakInstead(node.otherwise, label);
    }
  }
}

bool jumpsTo(const Block& block, const std::string& label) {
  bool found = false;
  code::forEachExpr(block, [&](const Expr& expr) {
    forEachNode(expr,
                [&](const Expr& node) { found = found || form::is(node, form::exitTo(label)); });
  });
  return found;
}

/// The variables that the block reads bounds into, outside its loops.
void findAssigned(const Block& block, std::vector<Expr>& variables) {
  for (const Node& node : block) {
    if (const code::Instance* instance = node.as<code::Instance>();
        instance && instance->made && std::ranges::count(variables, instance->code[0]) == 0)
      variables.push_back(instance->code[0]);
    if (!node.as<code::For>()) {
      findAssigned(node.body, variables);
      findAssigned(node.otherwise, variables);
    }
  }
}

/// Declares the variable in the innermost block of conditions that holds all its uses.
void declareIn(Block& block, const Expr& variable) {
  const auto uses = [&](const Block& part) {
    bool found = false;
    code::forEachExpr(part, [&](const Expr& expr) { found |= mentions(expr, variable.text); });
    return found;
  };
  const auto user = [&](const Node& node) { return uses({node}); };
  const auto first = std::ranges::find_if(block, user);
  if (first->as<code::If>() && std::ranges::count_if(block, user) == 1 && !uses({{first->head}}) &&
      !uses(first->otherwise))
    declareIn(first->body, variable);
  else
    block.insert(first, {code::Declare{variable}});
}

void declareInLoops(Block& block, bool isBody) {
  for (Node& node : block) {
    declareInLoops(node.body, node.as<code::For>() != nullptr);
    declareInLoops(node.otherwise, false);
  }
  std::vector<Expr> variables;
  if (isBody)
    findAssigned(block, variables);
  for (const Expr& variable : variables)
    declareIn(block, variable);
}

} // namespace

BoundReader::BoundReader(Lowering& lowering) : lowering_(lowering) {
  const Program& program = lowering.program;
  if (const std::optional<Violation> violation = misplacedBound(lowering.state, lowering.order))
    throw Error("no code can be generated: " + violation->reason);
  std::set<std::string> left;
  for (int index = 0; const Statement& statement : program.statements) {
    for (const std::string& name : statement.exits)
      if (const auto place =
              left.insert(name).second ? placeOfExit(program, lowering.order, name) : std::nullopt)
        exits_.emplace(*place, name);
    for (const Placement& placement : lowering.order.of(index++)) {
      const std::vector<std::size_t> levels = levelsOfBounds(statement, placement);
      isl::set instances = placement.instances;
      for (std::size_t at = 0; at < levels.size(); ++at) {
        const DataBound& bound = statement.bounds[at];
        if (bound.kind != DataBound::Kind::Exit)
          addRead(statement, bound, instances, placement.values(levels[at]),
                  placeAfter(placement, levels[at]));
        instances = withinBound(instances, bound);
      }
    }
  }
}

const Expr& BoundReader::variableFor(const DataBound& bound) {
  auto known = variables_.find(parameterOf(bound));
  if (known == variables_.end()) {
    const Type& type = bound.value.type;
    const Expr variable = build::variable(lowering_.freshName(bound.name),
                                          intType().holds(type) ? intType() : longType());
    const Range values = exceedsLong(type) ? Range{0, largestBound} : Range::of(type);
    known = variables_.emplace(parameterOf(bound), Affine::of(variable, values)).first;
  }
  return *known->second.leaf;
}

/// The statements of one loop share a read, which runs wherever any of them needs it.
void BoundReader::addRead(const Statement& statement, const DataBound& bound,
                          const isl::set& instances, const isl::map& outer, const LoopRef& place) {
  std::vector<Read>& reads = reads_[place];
  auto read = std::ranges::find(reads, parameterOf(bound), &Read::parameter);
  const bool shared = read != reads.end();
  const std::string name = shared ? read->statement->name : '\2' + std::to_string(count_++);
  // { Read[values of the outer loops] -> Statement[] }
  const isl::map served =
      isl::manage(isl_map_set_tuple_name(outer.intersect_domain(instances)
                                             .intersect_params(lowering_.program.context)
                                             .reverse()
                                             .release(),
                                         isl_dim_in, name.c_str()));
  Statement made{{.name = name,
                  .lines = statement.lines,
                  .body = std::make_shared<const Expr>(
                      build::assign(Expr(variableFor(bound)), valueOf(bound)))},
                 served.domain().coalesce()};
  for (Binding argument : argumentsOf(statement, bound)) {
    argument.value = served.apply_range(argument.value.as_map()).as_pw_multi_aff().at(0);
    made.bindings.push_back(argument);
  }
  for (Access access : readsOf(statement, bound)) {
    access.relation = served.apply_range(access.relation);
    if (access.lifetime)
      access.lifetime = served.apply_range(*access.lifetime);
    made.accesses.push_back(access);
  }
  const isl::set all = instances.space().universe_set();
  if (!shared) {
    reads.push_back({std::make_shared<const Statement>(std::move(made)), parameterOf(bound),
                     withinBound(all, bound), all});
    return;
  }
  Statement joint = *read->statement;
  const isl::set more = made.domain.subtract(joint.domain);
  if (!more.is_empty()) {
    joint.domain = joint.domain.unite(more).coalesce();
    for (std::size_t at = 0; at < joint.bindings.size(); ++at)
      joint.bindings[at].value =
          joint.bindings[at].value.union_add(made.bindings.at(at).value.intersect_domain(more));
    for (std::size_t at = 0; at < std::min(joint.accesses.size(), made.accesses.size()); ++at) {
      Access& access = joint.accesses[at];
      access.relation = access.relation.unite(made.accesses[at].relation);
      if (access.lifetime && made.accesses[at].lifetime)
        access.lifetime = access.lifetime->unite(*made.accesses[at].lifetime);
    }
    read->statement = std::make_shared<const Statement>(std::move(joint));
  }
  read->within = read->within.unite(withinBound(all, bound));
  read->bounded = read->bounded.unite(all);
}

Tree BoundReader::before(const LoopRef& place, Tree tree) const {
  if (const auto reads = reads_.find(place); reads != reads_.end()) {
    const isl::union_set all = instancesAt(lowering_.state.tree, place.band).universe();
    for (const Read& read : reads->second | std::views::reverse) {
      const isl::set& runs = read.statement->domain;
      const isl::map added =
          isl::manage(isl_map_reset_tuple_id(runs.identity().release(), isl_dim_in));
      const isl::set any = added.space().domain().add_param(idNamed(read.parameter)).universe_set();
      tree = Tree(Filter{all.subtract(read.bounded).unite(read.within)}, tree);
      tree = Tree(Sequence{}, {Tree(Filter{runs.space().universe_set()}, Tree()),
                               Tree(Filter{all}, Tree(Context{any}, tree))});
      tree = Tree(Extension{added}, tree);
    }
  }
  for (auto [exit, end] = exits_.equal_range(place); exit != end; ++exit)
    tree = Tree(Mark{exitMark + exit->second}, tree);
  return tree;
}

Tree BoundReader::around(const Tree& node, const Path& path) const {
  const Band* band = node.as<Band>();
  if (!band)
    return before({path}, node);
  Band rest = *band;
  Tree below = node.child();
  for (auto member = static_cast<int>(rest.loops.size()); --member > 0;) {
    const LoopRef place{path, member};
    if (!reads_.contains(place) && !exits_.contains(place))
      continue;
    const Band inner{{rest.loops.begin() + member, rest.loops.end()}};
    rest.loops.erase(rest.loops.begin() + member, rest.loops.end());
    rest.isolated.reset();
    below = before(place, Tree(inner, below));
  }
  return before({path}, Tree(rest, below));
}

std::shared_ptr<const Statement> BoundReader::statementOf(const isl::set& instances) const {
  for (const auto& [place, reads] : reads_)
    for (const Read& read : reads)
      if (read.statement->name == tupleName(instances))
        return read.statement;
  return nullptr;
}

Meanings BoundReader::withBounds(Meanings meanings) const {
  meanings.insert(variables_.begin(), variables_.end());
  return meanings;
}

void BoundReader::declare(Block& loops) const {
  if (!reads_.empty())
    declareInLoops(loops, true);
}

void BoundReader::closeExit(const std::string& mark, Block& block) {
  if (!mark.starts_with(exitMark) || block.empty())
    return;
  const std::string label = mark.substr(1);
  if (block.back().as<code::For>())
    breakInstead(block.back().body, label);
  if (!jumpsTo(block, label))
    return;
  // A local label, as the code may stand several times in one function.
  Node scope{code::If{}, {{code::Evaluate{control("__label__ " + label + ";")}}}};
  scope.body.push_back(block.size() == 1 ? std::move(block.front())
                                         : Node{code::If{}, std::move(block)});
  scope.body.push_back({code::Evaluate{control(label + ":;")}});
  block = {std::move(scope)};
}

} // namespace espalier
