#include "core/lower/passes.h"

namespace espalier {
namespace {

using code::Block;
using code::For;

/// The variables whose own storage the block may change, as opposed to what they point to.
std::set<std::string> storedVariables(const Block& block) {
  std::set<std::string> names;
  code::forEachExpr(block, [&](const Expr& expr) {
    forEachNode(expr, [&](const Expr& node) {
      if (!node.stores() && !node.is(Operator::AddressOf))
        return;
      if (const Expr* root = rootOf(node[0]); root && root->type.isNumber())
        names.insert(root->text);
    });
  });
  return names;
}

/// Whether a function that the block calls may reach the region's variables other than through its
/// arguments. It would not see copies of them, and would break what `restrict` promises.
bool callsPastArguments(const Program& program, const Block& block) {
  const auto shared = [&](const Access& access) {
    const Array& array = program.array(access.array);
    return access.reference < 0 && program.writes(array) &&
           std::ranges::any_of(
               program.region->variables,
               [&](const Variable& variable) {
                 return variable.usedByCallee && variable.name == array.variable;
               });
  };
  return std::ranges::any_of(code::collect<code::Instance>(block), [&](const code::Instance* one) {
    return one->statement && (one->statement->touchesAnything ||
                              std::ranges::any_of(one->statement->accesses, shared));
  });
}

Type restrictPointer(Type type) {
  type.isRestrict = true;
  return type;
}

/// The variable may have no value yet. Not every byte is a _Bool, so that is read as a byte.
Expr valueAt(const Expr& pointer) {
  const bool flag = pointer.type.target().kind == Type::Kind::Bool;
  return build::unary(Operator::Dereference,
                      flag ? build::cast(Type::pointerTo(Type::integer(8, false)), pointer)
                           : pointer);
}

class Outliner {
public:
  Outliner(Lowering& lowering, Lowered& code)
      : lowering_(lowering), region_(*lowering.program.region), code_(code) {}

  void outlineThreadedBodies(Block& block) {
    for (code::Node& node : block) {
      const For* loop = node.as<For>();
      if (!loop || !loop->threads) {
        outlineThreadedBodies(node.body);
        outlineThreadedBodies(node.otherwise);
      } else if (Block& body = iterationOf(node); !loop->vector &&
                                                  !code::collect<For>(body).empty() &&
                                                  storedFreeVariables(body).empty() &&
                                                  !callsPastArguments(lowering_.program, body)) {
        outline(body, "_body", "One iteration of the parallel loop " + loop->variable.text + ".");
      }
    }
  }

  void outlineWhole() {
    // With restrict, a compiler could keep a value across a barrier.
    if (region_.threading.team || callsPastArguments(lowering_.program, code_.loops) ||
        std::ranges::any_of(code::collect<For>(code_.loops),
                            [&](const For* loop) { return namesCallersVariables(*loop); }))
      return;
    const bool addressable =
        std::ranges::all_of(storedFreeVariables(code_.loops), [&](const std::string& name) {
          const Variable* variable = regionVariable(name);
          return variable && (variable->addressable || !lowering_.options.inSource);
        });
    // In a function of its own, the guard looks at such a scalar where the caller keeps it.
    const bool exposedResult = !lowering_.options.inSource &&
                               std::ranges::any_of(region_.variables, [](const Variable& one) {
                                 return one.exposed && one.kind == Variable::Kind::Result;
                               });
    if (exposedResult || (addressable && !lowering_.original()->possibleOverlaps().empty())) {
      outline(code_.loops, "_loops",
              "The new loops. Their caller has seen that the arrays are apart.");
      code_.functions.back().inlined = true;
    }
  }

private:
  /// The body of the innermost of the loops that the node collapses.
  static Block& iterationOf(code::Node& node) {
    Block* body = &node.body;
    for (int inner = 1; inner < node.as<For>()->collapse; ++inner)
      body = &body->front().body;
    return *body;
  }

  /// Whether a clause names a variable that a function would not have, or have as a pointer.
  bool namesCallersVariables(const For& loop) const {
    const auto isAggregate = [&](const DataClause& clause) {
      const Variable* variable = regionVariable(clause.variable);
      return variable && !variable->type.isNumber();
    };
    const auto hasNames = [](const WorkShare& share) { return !share.construct.names.empty(); };
    return std::ranges::any_of(loop.copies, isAggregate) ||
           (loop.threads && std::ranges::any_of(region_.threading.shares, hasNames));
  }

  static std::set<std::string> storedFreeVariables(const Block& block) {
    const std::set<std::string> stored = storedVariables(block);
    std::set<std::string> names;
    for (const Expr& variable : code::freeVariables(block))
      if (stored.contains(variable.text))
        names.insert(variable.text);
    return names;
  }

  const Variable* regionVariable(const std::string& name) const {
    const auto found = std::ranges::find(region_.variables, name, &Variable::name);
    return found == region_.variables.end() ? nullptr : &*found;
  }

  /// In the order of the region's variables, which is the user's, and then of the loops.
  std::vector<Expr> parametersFor(Block block) const {
    std::vector<Expr> used = code::freeVariables(block);
    // An array is passed as a pointer, which does not need its length.
    code::rewriteAll(block, [&](const Expr& node) {
      return node.kind == Expr::Kind::Variable && node.type.isArray() &&
                     std::ranges::count(used, node) > 0
                 ? std::optional(build::variable(node.text, node.type.decayed()))
                 : std::nullopt;
    });
    const std::vector<Expr> needed = code::freeVariables(block);
    std::erase_if(used, [&](const Expr& one) {
      return std::ranges::count(needed, one.text, &Expr::text) == 0;
    });
    std::vector<Expr> variables;
    for (const Variable& variable : region_.variables)
      if (const auto own = std::ranges::find(used, variable.name, &Expr::text); own != used.end())
        variables.push_back(*own);
    std::ranges::copy_if(used, std::back_inserter(variables),
                         [&](const Expr& variable) { return !regionVariable(variable.text); });
    return variables;
  }

  /// In another build the arguments may have other types. The call is then never reached, but it
  /// must compile.
  Expr passed(const Expr& pointer) const {
    const Configuration& configuration = region_.source.configuration;
    const bool fixed = configuration.types.empty() && configuration.macros.empty() &&
                       configuration.constants.empty();
    const Expr* root = rootOf(pointer.is(Operator::AddressOf) ? pointer[0] : pointer);
    return fixed || !lowering_.options.inSource || !regionVariable(root->text)
               ? pointer
               : build::cast(Type::pointerTo({}), pointer);
  }

  bool isLiveOut(const std::string& name) const {
    return std::ranges::none_of(lowering_.program.arrays, [&](const Array& array) {
      return array.variable == name && !array.liveOut;
    });
  }

  /// Replaces the block by a call. A struct is passed by address. So is a scalar that the block
  /// changes, and the function works on a copy of that.
  void outline(Block& block, const std::string& suffix, const std::string& comment) {
    code::Function function{.name = lowering_.freshName(lowering_.options.functionStem + suffix),
                            .comment = comment};
    const std::set<std::string> stored = storedFreeVariables(block);
    Expr call = build::call(function.name, {}, {});
    Block after;
    for (const Expr& variable : parametersFor(block)) {
      const Type type = variable.type.decayed().unqualified();
      const Expr address = build::unary(Operator::AddressOf, variable);
      if (type.isPointer()) {
        function.parameters.push_back(build::variable(variable.text, restrictPointer(type)));
        call.operands.push_back(passed(variable));
      } else if (type.kind == Type::Kind::Record) {
        const Expr pointer = build::variable(variable.text, restrictPointer(address.type));
        code::rewriteAll(block, [&](const Expr& node) {
          return node.kind == Expr::Kind::Variable && node.text == variable.text
                     ? std::optional(build::unary(Operator::Dereference, pointer))
                     : std::nullopt;
        });
        function.parameters.push_back(pointer);
        call.operands.push_back(passed(address));
      } else if (stored.contains(variable.text)) {
        const Expr pointer =
            build::variable(lowering_.freshName(variable.text + "_at"), Type::pointerTo(type));
        const Expr outside = build::unary(Operator::Dereference, pointer);
        function.body.push_back({code::Declare{variable, valueAt(pointer)}});
        after.push_back({code::Evaluate{isLiveOut(variable.text) ? build::assign(outside, variable)
                                                                 : build::cast({}, variable)}});
        function.parameters.push_back(pointer);
        call.operands.push_back(passed(address));
      } else {
        function.parameters.push_back(build::variable(variable.text, type));
        call.operands.push_back(variable);
      }
    }
    // What the block declares may hide a parameter or a copy.
    const bool hides = std::ranges::any_of(block, [&](const code::Node& node) {
      const auto* declaration = node.as<code::Declare>();
      return declaration && regionVariable(declaration->variable.text);
    });
    code::append(function.body, hides ? Block{{code::If{}, std::move(block)}} : std::move(block));
    code::append(function.body, std::move(after));
    code_.functions.push_back(std::move(function));
    block = {{code::Evaluate{call}}};
  }

  Lowering& lowering_;
  const RegionDescription& region_;
  Lowered& code_;
};

} // namespace

void outlineLoops(Lowering& lowering, Lowered& code) {
  if (!lowering.options.outline ||
      (lowering.options.inSource && !lowering.program.region->source.movable))
    return;
  Outliner outliner(lowering, code);
  outliner.outlineThreadedBodies(code.loops);
  outliner.outlineWhole();
}

} // namespace espalier
