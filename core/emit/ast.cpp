#include "core/emit/ast.h"

#include "core/emit/emit.h"
#include "core/model/isl_context.h"
#include "core/model/isl_id.h"
#include "core/model/isl_tools.h"
#include "core/model/lower.h"
#include "core/model/names.h"

#include <isl/ast_build.h>

namespace espalier {
namespace {

/// Starts the names that are ours among isl's identifiers; no input can spell it.
constexpr char ours = '\1';

std::string ownName(std::size_t number) {
  return ours + std::to_string(number);
}

/// What isl knew when it placed a statement.
struct Site {
  isl::set instances;
  std::vector<isl::ast_expr> bindings;
  std::map<int, std::vector<isl::ast_expr>> subscripts;
};

class Builder {
public:
  Builder(const State& state, const Order& order)
      : state_(state), variables_(loopVariables(state, order)),
        taken_(namesUsedBy(*state.program)) {
    for (const auto& [loop, variable] : variables_)
      taken_.insert(variable.name);
  }

  AstBlock run() {
    const Tree marked = markBands(state_.tree, {}, 0);
    isl::id_list iterators(islContext(), 0);
    for (std::size_t depth = 0; depth < deepest_ + widest(); ++depth)
      iterators = iterators.add(idNamed(ownName(depth)));
    const isl::ast_build build =
        isl::manage(isl_ast_build_set_iterators(
                        isl::ast_build::from_context(state_.program->context).release(),
                        iterators.release()))
            .set_at_each_domain(
                [this](isl::ast_node node, isl::ast_build at) { return annotate(node, at); });
    AstBlock block;
    convert(build.node_from(lower(marked)), {parameterMeanings(*state_.program)}, block);
    return block;
  }

private:
  struct Surroundings {
    Meanings meanings;
    std::map<std::string, LoopRef> loops; ///< By isl's iterator.
  };

  std::size_t widest() const {
    std::size_t dimensions = 0;
    for (const Statement& statement : state_.program->statements)
      dimensions = std::max<std::size_t>(dimensions, statement.domain.tuple_dim());
    return dimensions;
  }

  /// Puts a mark above each band, by which the AST's loops are traced back to it.
  Tree markBands(const Tree& node, const Path& path, std::size_t depth) {
    const auto* band = node.as<Band>();
    const std::size_t below = depth + (band ? band->loops.size() : 0);
    deepest_ = std::max(deepest_, below);
    std::vector<Tree> children;
    for (int position = 0; const Tree& child : node.children())
      children.push_back(markBands(child, path + position++, below));
    Tree copy(node.content(), children);
    if (!band)
      return copy;
    bands_.emplace_back(path, depth);
    return {Mark{ownName(bands_.size() - 1)}, copy};
  }

  isl::ast_node annotate(const isl::ast_node& node, const isl::ast_build& build) {
    const isl::map schedule = build.schedule().as_map();
    Site site{schedule.domain()};
    if (const int index = state_.program->indexOf(site.instances.space()); index >= 0) {
      const Statement& statement = state_.program->statements[index];
      std::optional<isl::pw_multi_aff> instance;
      const auto here = [&](const isl::pw_aff& function) {
        if (!instance)
          instance = schedule.reverse().as_pw_multi_aff();
        return build.expr_from(function.pullback(*instance));
      };
      for (const Binding& binding : statement.bindings)
        site.bindings.push_back(here(binding.value));
      for (int position = 0; const Access& access : statement.accesses) {
        if (access.rewritten) {
          std::vector<isl::ast_expr>& subscripts = site.subscripts[position];
          const isl::pw_multi_aff element =
              access.relation.as_pw_multi_aff().gist(statement.domain);
          for (int k = 0; k < static_cast<int>(access.relation.range_tuple_dim()); ++k)
            subscripts.push_back(here(element.at(k)));
        }
        ++position;
      }
    }
    sites_.push_back(std::move(site));
    return isl::manage(isl_ast_node_set_annotation(
        node.copy(), idNamed(std::to_string(sites_.size() - 1)).release()));
  }

  void convert(const isl::ast_node& node, const Surroundings& around, AstBlock& block) {
    if (node.isa<isl::ast_node_block>()) {
      node.as<isl::ast_node_block>().children().foreach (
          [&](isl::ast_node child) { convert(child, around, block); });
    } else if (node.isa<isl::ast_node_mark>()) {
      convertMark(node.as<isl::ast_node_mark>(), around, block);
    } else if (node.isa<isl::ast_node_for>()) {
      convertLoop(node.as<isl::ast_node_for>(), around, block);
    } else if (node.isa<isl::ast_node_if>()) {
      const auto branch = node.as<isl::ast_node_if>();
      AstNode result{fromIsl(branch.cond(), around.meanings)};
      convert(branch.then_node(), around, result.body);
      if (branch.has_else_node())
        convert(branch.else_node(), around, result.otherwise);
      block.nodes.push_back(std::move(result));
    } else {
      block.nodes.push_back({convertCall(node.as<isl::ast_node_user>(), around.meanings)});
    }
  }

  void convertMark(const isl::ast_node_mark& mark, Surroundings around, AstBlock& block) {
    if (const std::string name = mark.id().name(); name.starts_with(ours)) {
      const auto& [path, depth] = bands_.at(std::stoul(name.substr(1)));
      for (int member = 0; member < std::ssize(state_.tree.at(path).as<Band>()->loops); ++member)
        around.loops[ownName(depth + member)] = {path, member};
    }
    convert(mark.node(), around, block);
  }

  void convertLoop(const isl::ast_node_for& node, Surroundings around, AstBlock& block) {
    const std::string iterator = node.iterator().as<isl::ast_expr_id>().id().name();
    const Expr init = fromIsl(node.init(), around.meanings);
    if (node.is_degenerate()) {
      around.meanings[iterator] = init;
      return convert(node.body(), around, block);
    }
    AstLoop loop;
    if (const auto known = around.loops.find(iterator); known != around.loops.end())
      loop.origin = known->second;
    const LoopVariable variable = loop.origin
                                      ? variables_.at(*loop.origin)
                                      : LoopVariable{unusedName(taken_, "c" + iterator.substr(1))};
    const long sign = variable.negated ? -1 : 1;
    loop.variable = variable.name;
    loop.source = variable.source;
    loop.type = variable.type == "int" && (variable.exactType || !init.isLong()) ? "int" : "long";
    loop.first = sign * init;
    loop.step = sign * fromIsl(node.inc(), {}).constant;
    around.meanings[iterator] = sign * Expr::named(loop.variable, loop.type == "long");
    loop.condition = fromIsl(node.cond(), around.meanings);
    if (loop.condition.op == Expr::Op::AtLeastZero)
      if (const Expr bound = loop.condition.operands.front() + around.meanings[iterator];
          !bound.mentions({loop.variable}))
        loop.last = sign * bound;
    AstNode result{std::move(loop)};
    convert(node.body(), around, result.body);
    block.nodes.push_back(std::move(result));
  }

  AstCall convertCall(const isl::ast_node_user& node, const Meanings& meanings) const {
    const Site& site =
        sites_.at(std::stoul(isl::manage(isl_ast_node_get_annotation(node.get())).name()));
    const int index = state_.program->indexOf(site.instances.space());
    const auto expr = node.expr().as<isl::ast_expr_op>();
    AstCall call{index < 0 ? nullptr : &state_.program->statements[index], expr.arg(0).to_C_str(),
                 site.instances};
    for (int i = 1; i < static_cast<int>(expr.n_arg()); ++i)
      call.iterators.push_back(fromIsl(expr.arg(i), meanings));
    for (const isl::ast_expr& binding : site.bindings)
      call.bindings.push_back(fromIsl(binding, meanings));
    for (const auto& [access, subscripts] : site.subscripts) {
      std::vector<Expr>& converted = call.subscripts[access];
      for (const isl::ast_expr& subscript : subscripts)
        converted.push_back(fromIsl(subscript, meanings));
    }
    return call;
  }

  const State& state_;
  std::map<LoopRef, LoopVariable> variables_;
  std::set<std::string> taken_;
  std::vector<std::pair<Path, std::size_t>> bands_; ///< With the number of loops above each.
  std::size_t deepest_ = 0;
  std::vector<Site> sites_;
};

} // namespace

AstBlock buildAst(const State& state, const Order& order) {
  return Builder(state, order).run();
}

std::string emitIslAst(const State& state) {
  return isl::ast_build(islContext()).node_from(lower(state.tree)).to_C_str();
}

} // namespace espalier
