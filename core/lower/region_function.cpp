#include "core/lower/region_function.h"

namespace espalier {
namespace {

/// A larger struct is not copied.
constexpr long mostBytesCopied = 1024;

bool isLargeRecord(const Variable& variable) {
  return variable.type.kind == Type::Kind::Record && variable.type.bytes() > mostBytesCopied;
}

Expr parameterFor(const RegionDescription& region, const Variable& variable) {
  if (isPassedByAddress(variable)) {
    const bool result = variable.kind == Variable::Kind::Result || variable.moved;
    Type object = variable.type;
    object.isConst = !result;
    Type pointer = Type::pointerTo(object);
    pointer.isRestrict = !variable.exposed;
    return build::variable(variable.name + (result ? "_result" : "_at"), pointer);
  }
  Expr parameter =
      build::variable(variable.name + (variable.usedByCallee ? "_in" : ""), variable.type);
  const auto isOwn = [&](const ArrayInfo& array) { return array.variable == variable.name; };
  const auto isShared = [&](const ArrayInfo& array) {
    return array.pointer && (isOwn(array) || array.derived ||
                             std::ranges::any_of(region.arrays, [&](const ArrayInfo& other) {
                               return isOwn(other) && other.exposed;
                             }));
  };
  parameter.type.isRestrict = variable.type.isPointer() &&
                              std::ranges::any_of(region.arrays, isOwn) &&
                              std::ranges::none_of(region.arrays, isShared);
  return parameter;
}

/// A called function names the global variable itself, so the region works on that, too. These
/// statements fill it from the parameter before, and give back what became of it afterwards.
void shareWithCallees(const RegionDescription& region, const Variable& variable,
                      code::Block& before, code::Block& after) {
  const Expr parameter = parameterFor(region, variable);
  const Expr global = build::variable(variable.name, variable.type);
  const auto array = std::ranges::find(region.arrays, variable.name, &ArrayInfo::variable);
  if (variable.kind == Variable::Kind::Memory && array == region.arrays.end())
    return;
  if (variable.kind != Variable::Kind::Memory || !rootOf(array->element)->type.isArray()) {
    const Expr value =
        isPassedByAddress(variable) ? build::unary(Operator::Dereference, parameter) : parameter;
    before.push_back({code::Evaluate{build::assign(global, value)}});
    if (variable.kind == Variable::Kind::Result)
      after.push_back({code::Evaluate{build::assign(value, global)}});
    return;
  }
  const Expr size{.kind = Expr::Kind::Opaque, .pieces = {"sizeof " + variable.name}};
  before.push_back(
      {code::Evaluate{build::call("__builtin_memcpy", {global, parameter, size}, {})}});
  const auto writes = [&](const AccessDescription& access) {
    return access.kind != AccessKind::Read &&
           std::ranges::find(region.arrays, access.array, &ArrayInfo::name)->variable ==
               variable.name;
  };
  if (std::ranges::any_of(region.statements, [&](const StatementDescription& statement) {
        return std::ranges::any_of(statement.accesses, writes);
      }))
    after.push_back(
        {code::Evaluate{build::call("__builtin_memcpy", {parameter, global, size}, {})}});
}

/// The user's text cannot be rewritten, so there a macro leads a struct's name to where it is.
code::Node definition(const std::string& directive) {
  return {code::Verbatim{{{directive, true}}}};
}

} // namespace

bool isPassedByAddress(const Variable& variable) {
  return variable.kind == Variable::Kind::Result || variable.moved || isLargeRecord(variable);
}

std::vector<Expr> parametersOf(const RegionDescription& region) {
  std::vector<Expr> parameters;
  for (const Variable& variable : region.variables)
    parameters.push_back(parameterFor(region, variable));
  return parameters;
}

Expr regionCall(const RegionDescription& region, const std::string& name) {
  Expr call = build::call(name, {}, {});
  for (const Variable& variable : region.variables) {
    const Expr own = build::variable(variable.name, variable.type);
    call.operands.push_back(isPassedByAddress(variable) ? build::unary(Operator::AddressOf, own)
                                                        : own);
  }
  return call;
}

code::Function regionFunction(const RegionDescription& region, const std::string& name,
                              code::Block body, bool inPlace) {
  code::Function function{.name = name, .parameters = parametersOf(region), .isStatic = false};
  const bool verbatim = !code::collect<code::Verbatim>(body).empty();
  code::Block after;
  for (const Variable& variable : region.variables) {
    if (variable.usedByCallee)
      shareWithCallees(region, variable, function.body, after);
    if (variable.usedByCallee || !isPassedByAddress(variable))
      continue;
    const Expr pointer = parameterFor(region, variable);
    const Expr outside = build::unary(Operator::Dereference, pointer);
    const Expr copy = build::variable(variable.name, variable.type);
    if (isLargeRecord(variable) && verbatim) {
      function.body.push_back(definition("#define " + variable.name + " (*" + pointer.text + ")"));
      after.push_back(definition("#undef " + variable.name));
    } else if (isLargeRecord(variable) || (inPlace && variable.exposed)) {
      code::rewriteAll(body, [&](const Expr& node) -> std::optional<Expr> {
        const Expr& object = node.is(Operator::AddressOf) ? node[0] : node;
        if (object.kind != Expr::Kind::Variable || object.text != variable.name)
          return std::nullopt;
        return node.is(Operator::AddressOf) ? pointer : outside;
      });
    } else {
      function.body.push_back({code::Declare{copy, outside}});
      after.push_back({code::Evaluate{build::assign(outside, copy)}});
    }
  }
  for (const LocalDeclaration& local : region.source.declarations)
    if (std::ranges::count(region.variables, local.variable.text, &Variable::name) == 0)
      function.body.push_back({code::Declare{local.variable}});
  // The body may declare variables that hide the parameters.
  if (!function.body.empty())
    body = {{code::If{}, std::move(body)}};
  code::append(function.body, std::move(body));
  code::append(function.body, std::move(after));
  return function;
}

LowerOptions sourceOptions(const RegionDescription& region) {
  // The name of a C++ function may have qualifiers, or be an operator's.
  std::string name = region.function.substr(region.function.rfind(':') + 1);
  std::erase_if(name, [](unsigned char letter) {
    return letter < 128 && !std::isalnum(letter) && letter != '_';
  });
  return {.functionStem = "espalier_" + name, .inSource = true};
}

code::Block expandedOriginal(const RegionDescription& region) {
  code::Block block;
  for (const Expr& statement : region.source.expanded->operands)
    block.push_back({code::Evaluate{statement}});
  return block;
}

code::Block regeneratedOriginal(const State& original, const Target& target) {
  const auto program = std::make_shared<Program>(*original.program);
  program->context = program->known;
  code::Block loops =
      lower({program, original.tree}, target, {.loopsOnly = true, .unguarded = true}).loops;
  for (code::Instance* instance : code::collect<code::Instance>(loops))
    instance->statement = nullptr;
  for (code::Declare* declaration : code::collect<code::Declare>(loops))
    declaration->array = nullptr;
  for (code::For* loop : code::collect<code::For>(loops))
    loop->number = -1;
  return loops;
}

} // namespace espalier
