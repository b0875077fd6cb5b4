#include "core/lower/lockstep_body.h"

#include "core/lower/even_choices.h"
#include "core/lower/helpers.h"
#include "core/lower/ragged_loops.h"
#include "core/lower/vector_helpers.h"

namespace espalier {
namespace {

using code::Block;
using code::Declare;
using code::For;
using code::Node;
using Kind = Expr::Kind;

/// The user's own arrays stay on the stack, with all their copies.
constexpr long mostBytesOfCopies = 16384;

void forEachPart(const Node& node, const std::function<void(const Expr&)>& visit) {
  code::forEachExpr({node}, [&](const Expr& expr) { forEachNode(expr, visit); });
}

Type elementOf(const Type& type) {
  return type.isArray() ? elementOf(type.target()) : type;
}

Type withLanes(const Type& type, long width) {
  if (type.isArray())
    return Type::arrayOf(withLanes(type.target(), width), *type.extent);
  Type vector = Type::vectorOf(type, width);
  vector.isConst = type.isConst;
  return vector;
}

/// The variables whose address the node takes, or hands on as that of an array.
std::set<std::string> escapingFrom(const Node& node) {
  std::set<std::string> names;
  forEachPart(node, [&](const Expr& part) {
    for (const Expr& operand : part.operands)
      if (const Expr* root = rootOf(operand);
          root && !root->type.isPointer() &&
          (part.is(Operator::AddressOf) || (operand.type.isArray() && part.kind != Kind::Index)))
        names.insert(root->text);
  });
  return names;
}

/// The statements of a block, as they are written. Copies of scalars come one after another, each
/// with all its statements, so that few of their values need registers at a time.
class Output {
public:
  explicit Output(const BlockShape& shape) : waiting_(shape.width == 1 ? shape.copies : 0) {}

  /// For what all copies do together.
  Block& joint() {
    for (Block& copy : waiting_)
      code::append(done_, std::exchange(copy, {}));
    return done_;
  }
  /// For what needs nothing of the copies.
  Block& ahead() { return done_; }
  Block& ofCopy(long copy) { return waiting_.empty() ? done_ : waiting_[copy]; }

private:
  Block done_;
  std::vector<Block> waiting_;
};

bool isLoad(const Expr& node) {
  return (node.kind == Kind::Index || node.is(Operator::Dereference)) &&
         (fitsLanes(node.type) || node.type.isVector());
}

/// Adds the loads that the expression makes whatever its data are.
void addCertainLoads(const Expr& expr, std::vector<Expr>& loads) {
  const Expr& node = expr.meaning();
  const bool arithmetic = node.kind == Kind::Conversion || node.kind == Kind::Cast ||
                          node.is(Operator::Negate) ||
                          (node.kind == Kind::Binary && node.op <= Operator::NotEqual);
  if (isLoad(node) && std::ranges::count(loads, node) == 0)
    loads.push_back(node);
  else if (node.kind == Kind::Select)
    addCertainLoads(node[0], loads);
  else if (arithmetic)
    for (const Expr& operand : node.operands)
      addCertainLoads(operand, loads);
}

/// The variable through which a load reaches its element.
std::string arrayOf(const Expr& load) {
  std::string name;
  forEachNode(load, [&](const Expr& part) {
    if (name.empty() && part.kind == Kind::Variable)
      name = part.text;
  });
  return name;
}

class Widener {
public:
  Widener(const Node& loop, const BlockShape& shape, Lowering& lowering, BlockNames& names)
      : loop_(loop), head_(*loop.as<For>()), shape_(shape), lowering_(lowering), names_(names) {
    const Configuration& configuration = lowering.program.region->source.configuration;
    setting_.castsScalars = !configuration.types.empty() || !configuration.macros.empty();
    setting_.program = &lowering.program;
    setting_.target = &lowering.target;
    setting_.name = [this](const std::string& wanted) {
      return name(wanted + std::to_string(++counts_[wanted]));
    };
    for (const Declare* declaration : code::collect<Declare>(loop.body))
      declaredInLoop_.insert(declaration->variable.text);
    setting_.failedRoots =
        build::variable(name("failed_roots"), Type::vectorOf(intType(), shape.width));
  }

  /// A variable is shared by all iterations until one of them is seen to give it another value.
  /// The body is then written again.
  std::optional<LockstepBody> run() {
    std::size_t known = 0;
    do {
      known = owned_.size();
      result_ = {};
      counts_.clear();
      Scope scope{Lanes(head_.variable, head_.step < 0 ? 1 - shape_.iterations() : 0, shape_.copies,
                        shape_.width,
                        {.kind = Kind::Name, .type = intType(), .text = name("lane")})};
      for (const code::ReductionClause& reduction : head_.reductions)
        reduceInParts(reduction, scope);
      result_.body = visit(loop_.body, scope);
    } while (fits_ && owned_.size() > known);
    if (result_.needs.takesRoots)
      reportRoots();
    return fits_ ? std::optional(std::move(result_)) : std::nullopt;
  }

private:
  struct Scope {
    Lanes lanes;
    std::map<std::string, const Declare*> shared;
    bool nested = false; ///< It is in a loop or under a condition of the body.
  };

  std::string name(const std::string& wanted) {
    const auto [known, added] = names_.try_emplace(wanted);
    if (added)
      known->second = lowering_.freshName(wanted);
    return known->second;
  }

  /// A variable for each copy in the place of `variable`.
  std::vector<Expr> copiesOf(const Expr& variable) {
    const Type element = elementOf(variable.type);
    fits_ = fits_ && (shape_.width == 1 || fitsLanes(element));
    result_.needs.widestBits = std::max(result_.needs.widestBits, element.bits);
    std::vector<Expr> copies;
    for (long copy = 0; copy < shape_.copies; ++copy)
      copies.push_back(build::variable(
          name(variable.text + "_" + head_.variable.text + std::to_string(copy)),
          shape_.width > 1 && fits_ ? withLanes(variable.type, shape_.width) : variable.type));
    return copies;
  }

  /// For a sum, or the least or greatest of integers.
  void reduceInParts(const code::ReductionClause& reduction, Scope& scope) {
    const Expr& total = reduction.variable;
    const bool adds = reduction.op == Reduction::Op::Sum;
    const std::vector<Expr> parts = copiesOf(total);
    scope.lanes.own(total.text, parts);
    // Only -0 changes no floating-point number.
    const Expr start = !adds ? total
                       : total.type.isFloating()
                           ? build::cast(total.type, build::literal("-0.0", doubleType()))
                           : build::integer(0);
    for (long copy = 0; fits_ && copy < shape_.copies; ++copy) {
      const Expr& part = parts[copy];
      result_.before.push_back(
          {Declare{part, shape_.width > 1 ? broadcast(part.type, start) : start}});
      const Expr own = scope.lanes.inLane(total, copy);
      const char* extreme = reduction.op == Reduction::Op::Min ? helper::min : helper::max;
      const Node add{code::Evaluate{
          adds ? build::assign(total, own, Operator::Add)
               : build::assign(total, build::call(extreme, {total, own}, total.type))}};
      result_.after.push_back(shape_.width > 1 ? overLanes(scope.lanes, {add}) : add);
    }
  }

  /// Threads each need a mask of their own.
  void reportRoots() {
    const Expr& failed = setting_.failedRoots;
    Block& before = head_.threads ? result_.body : result_.before;
    before.insert(before.begin(), {Declare{failed, broadcast(failed.type, build::integer(0))}});
    (head_.threads ? result_.body : result_.after)
        .push_back({code::Evaluate{build::call(helper::reportRoots, {failed}, {})}});
  }

  Block visit(const Block& block, Scope scope) {
    Output out(shape_);
    for (const Node& node : block) {
      if (!fits_)
        break;
      if (const auto* declaration = node.as<Declare>())
        declare(*declaration, scope, out);
      else if (node.as<code::Comment>())
        out.joint().push_back(node);
      else if (node.as<For>() || node.as<code::If>())
        control(node, scope, out);
      else
        statement(node, scope, out);
    }
    return std::move(out.joint());
  }

  void declare(const Declare& declaration, Scope& scope, Output& out) {
    const Expr& variable = declaration.variable;
    const bool varies = declaration.value && scope.lanes.varies(*declaration.value);
    const std::optional<long> stride = varies && variable.type.isConst && variable.type.isInteger()
                                           ? scope.lanes.strideOf(*declaration.value, false)
                                           : std::nullopt;
    if (stride || (!varies && !owned_.contains(&declaration))) {
      scope.lanes.follow(variable.text, stride.value_or(0));
      scope.shared[variable.text] = &declaration;
      out.joint().push_back({declaration});
      return;
    }
    const bool users = declaration.array && declaration.array->localDepth > 0;
    fits_ = fits_ && !(users && variable.type.isArray() &&
                       (variable.type.bits == 0 ||
                        variable.type.bytes() * shape_.iterations() > mostBytesOfCopies));
    const std::vector<Expr> copies = copiesOf(variable);
    const Lanes before = scope.lanes;
    scope.lanes.own(variable.text, copies);
    scope.shared.erase(variable.text);
    for (long copy = 0; fits_ && copy < shape_.copies; ++copy) {
      Declare own = declaration;
      own.variable = copies[copy];
      if (own.value && shape_.width == 1)
        own.value = before.inCopy(*own.value, copy);
      else if (own.value)
        own.value = valueInVectors(build::conversion(variable.type, *own.value), before, copy,
                                   setting_, result_.needs, out.ofCopy(copy));
      out.ofCopy(copy).push_back({std::move(own)});
    }
  }

  void control(const Node& node, const Scope& scope, Output& out) {
    const For* loop = node.as<For>();
    Scope inside = scope;
    inside.nested = true;
    if (loop) {
      inside.lanes.follow(loop->variable.text, 0);
      inside.shared.erase(loop->variable.text);
    }
    const auto nameOfBound = [this](const std::string& wanted) {
      return setting_.name(wanted + "_for_" + head_.variable.text);
    };
    if (loop && varies({node.head}, inside))
      if (const std::optional<RaggedLoop> parts = splitRagged(node, scope.lanes, nameOfBound))
        return ragged(*parts, scope, out);
    if (varies({node.head}, inside) || (loop && loop->vector)) {
      result_.needs.branchesByLane = true;
      return oneByOne(node, scope, out);
    }
    out.joint().push_back({node.head, visit(node.body, inside), visit(node.otherwise, inside)});
  }

  void ragged(const RaggedLoop& parts, const Scope& scope, Output& out) {
    code::append(out.joint(), parts.bounds);
    if (parts.head)
      oneByOne(*parts.head, scope, out);
    control(parts.common, scope, out);
    if (parts.tail)
      oneByOne(*parts.tail, scope, out);
  }

  /// Takes the statement apart where its parts, or its test, can serve all copies at once.
  bool inParts(const code::Instance& instance, const Scope& scope, Output& out) {
    const Expr& whole = instance.code.meaning();
    const auto part = [&](std::size_t position) {
      code::Instance one = instance;
      one.code = position < whole.operands.size() ? whole[position] : build::block({});
      return Node{std::move(one)};
    };
    if (whole.kind == Kind::Block) {
      for (std::size_t position = 0; position < whole.operands.size(); ++position)
        statement(part(position), scope, out);
      return true;
    }
    if (whole.kind == Kind::If && !anyNode(whole[0], &Expr::stores) &&
        !scope.lanes.varies(whole[0])) {
      control({code::If{{whole[0]}}, {part(1)}, {part(2)}}, scope, out);
      return true;
    }
    const std::optional<EvenChoice> choice =
        shape_.width > 1 ? evenChoiceIn(whole, scope.lanes) : std::nullopt;
    if (!choice)
      return false;
    Scope inside = scope;
    inside.nested = true;
    Output mixed(shape_);
    inLanes({instance}, inside, mixed);
    code::Instance chosen = instance;
    chosen.code = choice->code;
    Block alike = visit({{chosen}}, inside);
    out.joint().push_back(
        {code::If{choice->conditions}, std::move(alike), std::move(mixed.joint())});
    return true;
  }

  /// Gives a variable to each load that is the same in all iterations. None of them writes that
  /// element, or they would depend on each other; a compiler cannot know that.
  void shareLoads(Expr& value, const Scope& scope, Output& out) {
    std::vector<Expr> loads;
    addCertainLoads(value, loads);
    for (const Expr& load : loads) {
      const bool early = !scope.nested && !head_.threads &&
                         std::ranges::none_of(variablesIn(load), [&](const Expr& variable) {
                           return declaredInLoop_.contains(variable.text);
                         });
      bool plain = true;
      forEachNode(load, [&](const Expr& part) {
        plain = plain && !part.stores() && part.kind != Kind::Opaque && part.kind != Kind::Name;
      });
      if (!plain || scope.lanes.varies(load) || declaredInLoop_.contains(arrayOf(load)) ||
          (!early && shape_.copies == 1))
        continue;
      Expr variable = build::variable(setting_.name(arrayOf(load) + "_for_" + head_.variable.text),
                                      load.type.unqualified());
      variable.type.isConst = true;
      (early ? result_.before : out.ahead()).push_back({Declare{variable, load}});
      value = rewritten(value, [&](const Expr& part) {
        return isLoad(part) && part == load ? std::optional(variable) : std::nullopt;
      });
    }
  }

  void statement(Node node, const Scope& scope, Output& out) {
    if (!varies(node, scope) && storesOnlyShared(node, scope)) {
      out.joint().push_back(node);
      return;
    }
    auto* instance = node.as<code::Instance>();
    if (instance && inParts(*instance, scope, out))
      return;
    if (instance && instance->code.kind == Kind::Assign)
      shareLoads(instance->code.operands[1], scope, out);
    if (shape_.width == 1)
      oneByOne(node, scope, out);
    else
      inLanes(node, scope, out);
  }

  void inLanes(const Node& node, const Scope& scope, Output& out) {
    claim(node, scope);
    const auto* evaluation = node.as<code::Evaluate>();
    const code::Instance instance =
        evaluation ? code::Instance{.code = evaluation->expr} : *node.as<code::Instance>();
    Block all;
    for (long copy = 0; fits_ && copy < shape_.copies; ++copy) {
      std::optional<Block> part = inVectors(instance, scope.lanes, copy, setting_, result_.needs);
      if (!part) {
        result_.needs.branchesByLane = true;
        return oneByOne(node, scope, out);
      }
      code::append(all, std::move(*part));
    }
    code::append(out.joint(), std::move(all));
  }

  /// Runs the whole node for one iteration after another.
  void oneByOne(const Node& node, const Scope& scope, Output& out) {
    claim(node, scope);
    const Block whole = {node};
    for (const For* loop : code::collect<For>(whole))
      fits_ = fits_ && !scope.lanes.knows(loop->variable.text) && loop->reductions.empty();
    for (const Declare* declaration : code::collect<Declare>(whole))
      fits_ = fits_ && !scope.lanes.knows(declaration->variable.text);
    for (long copy = 0; fits_ && copy < shape_.copies; ++copy) {
      Block one = whole;
      // What passes know of a loop's ends holds for the block's first iteration alone.
      for (For* loop : code::collect<For>(one))
        if (varies({*loop}, scope))
          loop->last.reset();
      code::rewriteAll(one, [&](const Expr& expr) { return scope.lanes.inLane(expr, copy); });
      if (shape_.width > 1)
        one = {overLanes(scope.lanes, std::move(one))};
      code::append(out.ofCopy(copy), std::move(one));
    }
  }

  /// Gives each iteration its own copy of the variables that the node may change.
  void claim(const Node& node, const Scope& scope) {
    std::set<std::string> changed = escapingFrom(node);
    for (const std::string& name : changed)
      fits_ = fits_ && (shape_.width == 1 || !scope.lanes.knows(name));
    forEachPart(node, [&](const Expr& part) {
      if (const Expr* root = part.stores() ? rootOf(part[0]) : nullptr)
        changed.insert(root->text);
      // Iterations that share a variable from outside must take turns.
      if (part.stores() && part[0].meaning().kind == Kind::Variable)
        fits_ = fits_ &&
                (scope.lanes.varies(part[0]) || declaredInLoop_.contains(part[0].meaning().text));
    });
    for (const std::string& name : changed)
      if (const auto shared = scope.shared.find(name); shared != scope.shared.end())
        owned_.insert(shared->second);
  }

  static bool varies(const Node& node, const Scope& scope) {
    bool found = false;
    code::forEachExpr({node}, [&](const Expr& expr) { found = found || scope.lanes.varies(expr); });
    return found;
  }

  static bool storesOnlyShared(const Node& node, const Scope& scope) {
    bool any = false;
    bool all = escapingFrom(node).empty();
    forEachPart(node, [&](const Expr& part) {
      const Expr* root = part.stores() ? rootOf(part[0]) : nullptr;
      any = any || part.stores();
      all = all && (!part.stores() ||
                    (root && !root->type.isPointer() && scope.shared.contains(root->text)));
    });
    return any && all;
  }

  const Node& loop_;
  const For& head_;
  BlockShape shape_;
  Lowering& lowering_;
  BlockNames& names_;
  VectorSetting setting_;
  std::set<std::string> declaredInLoop_;
  std::set<const Declare*> owned_;
  std::map<std::string, int> counts_;
  LockstepBody result_;
  bool fits_ = true;
};

} // namespace

bool canRunInLockstep(const Block& body) {
  return std::ranges::all_of(body, [](const Node& node) {
    if (const auto* instance = node.as<code::Instance>()) {
      const bool jumps =
          anyNode(instance->code, [](const Expr& part) { return part.kind == Kind::Control; });
      return !jumps && instance->exclusion == code::Instance::Exclusion::None &&
             instance->statement && instance->statement->body &&
             instance->statement->unknownCalls.empty();
    }
    if (const auto* evaluation = node.as<code::Evaluate>())
      return !evaluation->expr.isStatement();
    if (const For* loop = node.as<For>(); loop ? !loop->threads : node.as<code::If>() != nullptr)
      return canRunInLockstep(node.body) && canRunInLockstep(node.otherwise);
    return node.as<Declare>() || node.as<code::Comment>();
  });
}

std::optional<LockstepBody> inLockstep(const Node& loop, const BlockShape& shape,
                                       Lowering& lowering, BlockNames& names) {
  return Widener(loop, shape, lowering, names).run();
}

} // namespace espalier
