#include "core/lower/elements.h"
#include "core/lower/isl_ast.h"
#include "core/lower/passes.h"
#include "core/lower/read_bounds.h"
#include "core/lower/unrolling.h"
#include "core/model/isl_id.h"
#include "core/model/lower.h"

#include <isl/schedule_node.h>

namespace espalier {
namespace {

/// Starts the names of the marks that lead from isl's loops back to their bands.
constexpr char bandMark = '\1';

/// What isl knew when it placed a statement.
struct Site {
  isl::set instances;
  std::vector<isl::ast_expr> bindings;
  std::map<int, std::vector<isl::ast_expr>> subscripts; ///< For each rewritten access.
};

isl::pw_multi_aff ruleAt(const Access& access, const isl::set& instances) {
  return access.relation.as_pw_multi_aff().intersect_domain(instances).coalesce();
}

/// Whether the source chooses among rules for the element, and these instances all take the same.
bool followsOneRule(const Statement& statement, const Access& access, const isl::set& instances) {
  return isPiecewise(statement, access) && ruleAt(access, instances).n_piece() == 1;
}

class Generator : public AstConverter {
public:
  /// The statements below each band in `whole` stay together in its loops.
  Generator(Lowering& lowering, std::set<Path> whole)
      : lowering_(lowering), program_(lowering.program), whole_(std::move(whole)),
        variables_(loopVariables(lowering.state, lowering.order)) {
    for (const auto& [loop, variable] : variables_)
      lowering.reserve(variable.name);
    bounds_.emplace(lowering);
  }

  code::Block run() {
    const Tree marked = markBands(lowering_.state.tree, {}, 0);
    std::size_t widest = 0;
    for (const Statement& statement : program_.statements)
      widest = std::max<std::size_t>(widest, statement.domain.tuple_dim());
    const isl::ast_build build =
        astBuild(program_.context, deepest_ + widest)
            .set_at_each_domain(
                [this](isl::ast_node node, isl::ast_build at) { return annotate(node, at); });
    const auto generate = [&](const Tree& tree) { return build.node_from(grouped(lower(tree))); };
    code::Block loops = convert(unrolledWherePossible(marked, generate),
                                bounds_->withBounds(lowering_.parameters.meanings()));
    bounds_->declare(loops);
    return loops;
  }

private:
  Tree markBands(const Tree& node, const Path& path, std::size_t depth) {
    const auto* band = node.as<Band>();
    const std::size_t below = depth + (band ? band->loops.size() : 0);
    deepest_ = std::max(deepest_, below);
    std::vector<Tree> children;
    for (int position = 0; const Tree& child : node.children())
      children.push_back(markBands(child, path + position++, below));
    Tree copy = bounds_->around(Tree(node.content(), children), path);
    if (!band)
      return copy;
    bands_.emplace_back(path, depth);
    return {Mark{bandMark + std::to_string(bands_.size() - 1)}, copy};
  }

  isl::schedule grouped(const isl::schedule& schedule) const {
    if (whole_.empty())
      return schedule;
    const auto group = [&](isl::schedule_node node) {
      const std::string name = node.isa<isl::schedule_node_mark>()
                                   ? isl::manage(isl_schedule_node_mark_get_id(node.get())).name()
                                   : "";
      if (!name.starts_with(bandMark) ||
          !whole_.contains(bands_.at(std::stoul(name.substr(1))).first) ||
          isl_schedule_node_is_subtree_anchored(node.get()) == isl_bool_true)
        return node;
      return isl::manage(isl_schedule_node_group(node.child(0).child(0).release(),
                                                 idNamed("group" + name).release()))
          .ancestor(3);
    };
    return schedule.root().map_descendant_bottom_up(group).schedule();
  }

  /// Null for one that only a grafted node knows.
  const Statement* statementOf(const isl::set& instances) const {
    const int index = program_.indexOf(instances.space());
    return index >= 0 ? &program_.statements[index] : bounds_->statementOf(instances).get();
  }

  isl::ast_node annotate(const isl::ast_node& node, const isl::ast_build& build) {
    const isl::map schedule = build.schedule().as_map();
    Site site{schedule.domain()};
    if (const Statement* known = statementOf(site.instances)) {
      const Statement& statement = *known;
      std::optional<isl::pw_multi_aff> instance;
      const auto here = [&](const isl::pw_aff& function) {
        if (!instance)
          instance = schedule.reverse().as_pw_multi_aff();
        return build.expr_from(function.pullback(*instance));
      };
      for (const Binding& binding : statement.bindings)
        site.bindings.push_back(here(binding.value));
      for (int position = 0; const Access& access : statement.accesses) {
        if (access.rewritten || followsOneRule(statement, access, site.instances)) {
          std::vector<isl::ast_expr>& subscripts = site.subscripts[position];
          const isl::pw_multi_aff element =
              access.rewritten ? access.relation.as_pw_multi_aff().gist(statement.domain)
                               : ruleAt(access, site.instances);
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

  void enterMark(const std::string& name, Origins& origins) override {
    if (!name.starts_with(bandMark))
      return;
    const auto& [path, depth] = bands_.at(std::stoul(name.substr(1)));
    const Band& band = *lowering_.state.tree.at(path).as<Band>();
    for (int member = 0; member < std::ssize(band.loops); ++member)
      origins[depth + member] = {path, member};
  }

  void leaveMark(const std::string& name, code::Block& block) override {
    BoundReader::closeExit(name, block);
  }

  LoopVariable variableFor(std::size_t depth, const std::optional<LoopRef>& origin) override {
    if (origin)
      return variables_.at(*origin);
    std::string& name = unscheduled_[depth];
    if (name.empty())
      name = lowering_.freshName("c" + std::to_string(depth));
    return {name};
  }

  code::Block statement(const isl::ast_node_user& node, const Meanings& meanings) override {
    const Site& site =
        sites_.at(std::stoul(isl::manage(isl_ast_node_get_annotation(node.get())).name()));
    const Statement* statement = statementOf(site.instances);
    code::Instance instance{statement, node.expr().as<isl::ast_expr_op>().arg(0).to_C_str(),
                            site.instances};
    instance.made = bounds_->statementOf(site.instances);
    if (instance.made)
      instance.name.clear();
    const std::vector<Affine> coordinates = coordinatesOf(node, meanings);
    if (!statement || !statement->body) {
      instance.code = build::call(instance.name, {}, {});
      std::ranges::transform(coordinates, std::back_inserter(instance.code.operands), toExpr);
      return {{std::move(instance)}};
    }
    instance.code = withRewrittenAccesses(*statement, site, meanings);
    // An inner iterator hides an outer one of its name.
    for (std::size_t i = 0; !statement->generated && i < statement->iterators.size(); ++i)
      instance.values[statement->iterators[i].name] = coordinates.at(i);
    for (std::size_t i = 0; i < statement->bindings.size(); ++i)
      instance.values[statement->bindings[i].name] = fromIsl(site.bindings[i], meanings);
    return {{std::move(instance)}};
  }

  Expr withRewrittenAccesses(const Statement& statement, const Site& site,
                             const Meanings& meanings) const {
    std::map<int, Expr> elements;
    for (const auto& [position, subscripts] : site.subscripts) {
      std::vector<Expr> values;
      for (const isl::ast_expr& subscript : subscripts)
        values.push_back(toExpr(fromIsl(subscript, meanings)));
      const Access& access = statement.accesses[position];
      Expr element = elementAt(pathOf(program_.array(access.array), lowering_.parameters), values);
      element.reference = access.reference;
      elements[access.reference] = std::move(element);
    }
    return withReferences(*statement.body, elements);
  }

  Lowering& lowering_;
  const Program& program_;
  std::set<Path> whole_;
  std::map<LoopRef, LoopVariable> variables_;
  std::map<std::size_t, std::string> unscheduled_;  ///< The loops that no band names, by depth.
  std::vector<std::pair<Path, std::size_t>> bands_; ///< With the number of loops above each.
  std::size_t deepest_ = 0;
  std::optional<BoundReader> bounds_; ///< Made once the loops' variables have their names.
  std::vector<Site> sites_;
};

} // namespace

code::Block generateLoops(Lowering& lowering) {
  code::Block loops = Generator(lowering, {}).run();
  // isl moves what runs only in the last iteration, such as the copying out of a private array,
  // after the loop. The iterations would then have to share that array, and could not be parallel.
  if ((std::ranges::none_of(lowering.program.statements, &Statement::generated) &&
       lowering.program.region->threading.shares.empty()) ||
      std::ranges::none_of(allLoops(lowering.state.tree), [&](const LoopRef& loop) {
        return loopAt(lowering.state.tree, loop).parallel;
      }))
    return loops;
  Lowering trial(lowering.state, lowering.target, lowering.options);
  Lowered declared{loops};
  declareTemporaries(trial, declared);
  std::set<Path> whole;
  for (const code::For* loop : code::collect<code::For>(declared.loops))
    if (loop->sharesLocals && loopAt(lowering.state.tree, *loop->origin).parallel)
      whole.insert(loop->origin->band);
  return whole.empty() ? loops : Generator(lowering, whole).run();
}

} // namespace espalier
