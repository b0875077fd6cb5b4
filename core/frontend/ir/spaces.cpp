#include "core/frontend/ir/spaces.h"

#include "core/frontend/ir/debug_info.h"

#include <isl/aff.h>
#include <isl/set.h>

namespace espalier::ir {
namespace {

isl::val number(const isl::ctx& context, int64_t value) {
  return isl::val(context, static_cast<long>(value));
}

/// The operand of an extension from at most 16 bits, if only sums and products lead to it. Its low
/// bits are then those of the exact result, where Polly would assume that no others are set.
const SCEV* narrowOperand(const SCEV* formula) {
  constexpr unsigned narrowBits = 16;
  if (!isa<SCEVZeroExtendExpr, SCEVSignExtendExpr>(formula))
    return nullptr;
  const SCEV* operand = formula->operands().front();
  const bool ring = !SCEVExprContains(operand, [](const SCEV* part) {
    const auto* unknown = dyn_cast<SCEVUnknown>(part);
    return unknown ? !isa<Argument>(unknown->getValue())
                   : !isa<SCEVConstant, SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr, SCEVTruncateExpr>(
                         part);
  });
  return ring && operand->getType()->getIntegerBitWidth() <= narrowBits ? operand : nullptr;
}

/// i mod 256 is i, if the domain says so.
isl::aff withoutRemainders(const isl::aff& function, const isl::set& domain) {
  if (!isl_aff_involves_locals(function.get()))
    return function;
  const isl::aff aligned =
      isl::manage(isl_aff_align_params(function.copy(), domain.get_space().release()));
  return aligned.gist(domain.align_params(isl::manage(isl_aff_get_space(aligned.get()))));
}

} // namespace

isl::pw_aff dimensionOn(const isl::space& space, int position) {
  return isl::aff::var_on_domain(isl::local_space(space), isl::dim::set, position);
}

isl::pw_aff constantOn(const isl::space& space, int64_t value) {
  return isl::aff(isl::local_space(space), number(space.ctx(), value));
}

Spaces::Spaces(Nest& nest, Names& names)
    : nest_(nest), invalid_(nest.scop().getIslCtx(), "{ : false }") {
  namePorts(names);
  nameIterators(names);
  for (const NestStatement& statement : nest.statements())
    addStatement(statement);
  for (const RangeAssumption& range : nest.ranges())
    assume(range);
}

void Spaces::assume(const RangeAssumption& range) {
  polly::Scop& scop = nest_.scop();
  Loop* scope = nest_.analyses().loops.getLoopFor(range.block);
  const SCEV* formula = nest_.facts().evolution().getSCEVAtScope(range.value, scope);
  if (!nest_.facts().isAffine(formula, scope))
    throw Unsupported("a narrow counter starts from a value that depends on data",
                      "count with an int", "bound");
  const isl::set runs = scop.getDomainConditions(range.block);
  const isl::pw_aff value = scop.getPwAffOnly(formula, range.block);
  const isl::space space = value.domain().get_space();
  const isl::set outside = value.lt_set(constantOn(space, range.least))
                               .unite(value.gt_set(constantOn(space, range.most)));
  invalid_ = invalid_.unite(renamed(outside.intersect(runs).params()));
}

void Spaces::namePorts(Names& names) {
  const std::vector<Port>& ports = nest_.outline().ports;
  // The value that an iterator starts from may go by the iterator's name.
  std::set<std::string> iterators;
  for (const Loop* loop : nest_.analyses().loops.getLoopsInPreorder())
    iterators.insert(nest_.facts().inductionOf(loop).label);
  for (const Port& port : ports)
    if (const std::string label = labelOf(port.value); !label.empty())
      ports_[port.copy] = names.claim(label + (port.kind == Port::Kind::Output ? "_out"
                                               : iterators.contains(label)     ? "_start"
                                                                               : ""));
  for (const Port& port : ports)
    if (!ports_.contains(port.copy))
      ports_[port.copy] = names.invent(port.kind == Port::Kind::Memory       ? "ABCDEFGH"
                                       : port.copy->getType()->isIntegerTy() ? "nmpqr"
                                       : port.kind == Port::Kind::Number     ? "abdefgh"
                                                                             : "suvw");
}

void Spaces::nameIterators(Names& names) {
  // Loops that are not nested in each other may share a name.
  std::map<const Loop*, Names> scopes = {{nullptr, names}};
  for (const Loop* loop : nest_.analyses().loops.getLoopsInPreorder()) {
    const Induction& induction = nest_.facts().inductionOf(loop);
    Names& scope = scopes[loop] = scopes.at(loop->getParentLoop());
    const std::string label =
        induction.label.empty() ? fmt::format("c{}", loop->getLoopDepth() - 1) : induction.label;
    const unsigned bits = induction.phi ? induction.phi->getType()->getIntegerBitWidth() : 64;
    iterators_[loop] = {scope.claim(label),
                        bits <= 32 && !induction.mayWrap ? intType() : longType()};
    names.avoid(scope);
  }
}

isl::id Spaces::idOf(const std::string& name) const {
  return isl::id::alloc(nest_.scop().getIslCtx(), name, nullptr);
}

isl::id Spaces::idOf(const isl::id& parameter) const {
  const auto* unknown = dyn_cast<SCEVUnknown>(static_cast<const SCEV*>(parameter.get_user()));
  if (!unknown || !unknown->getType()->isIntegerTy() || !ports_.contains(unknown->getValue()))
    throw Unsupported("a bound or condition compares pointers, or is not affine in the sizes",
                      "count with an integer, to a bound that is computed before the loops",
                      "bound");
  return idOf(nameOf(unknown->getValue()));
}

isl::set Spaces::renamed(isl::set set) const {
  set = isl::manage(isl_set_drop_unused_params(set.release()));
  for (unsigned at = 0; at < unsignedFromIslSize(set.dim(isl::dim::param)); ++at)
    set = set.set_dim_id(isl::dim::param, at, idOf(set.get_dim_id(isl::dim::param, at)));
  return set;
}

isl::pw_aff Spaces::renamed(isl::pw_aff function) const {
  function = isl::manage(isl_pw_aff_drop_unused_params(function.release()));
  for (int at = 0; at < isl_pw_aff_dim(function.get(), isl_dim_param); ++at) {
    isl::id id = idOf(function.get_dim_id(isl::dim::param, at));
    function =
        isl::manage(isl_pw_aff_set_dim_id(function.release(), isl_dim_param, at, id.release()));
  }
  return function;
}

polly::PWACtx Spaces::overCounts(const SCEV* formula, const NestStatement& statement) const {
  const auto [value, invalid] = nest_.scop().getPwAff(formula, statement.polly->getEntryBlock());
  return {renamed(value), renamed(invalid)};
}

void Spaces::addStatement(const NestStatement& statement) {
  const unsigned depth = statement.loops.size();
  const isl::ctx context = nest_.scop().getIslCtx();
  const isl::set counted = renamed(statement.polly->getDomain().reset_tuple_id());
  isl::space space = isl::space(context, 0, depth)
                         .set_tuple_id(isl::dim::set, idOf(fmt::format("S{}", domains_.size())));
  for (const auto [position, loop] : enumerate(statement.loops))
    space = space.set_dim_id(isl::dim::set, position, idOf(iteratorOf(loop).name));

  isl::pw_multi_aff counts =
      isl::multi_aff::zero(space.map_from_domain_and_range(isl::space(context, 0, depth)));
  isl::set reached = isl::set::universe(space);
  for (const auto [position, loop] : enumerate(statement.loops)) {
    const Induction& induction = nest_.facts().inductionOf(loop);
    isl::pw_aff count = dimensionOn(space, position);
    if (induction.phi) {
      const auto [start, invalid] = overCounts(induction.start, statement);
      invalid_ = invalid_.unite(invalid.intersect(counted).params());
      count = count.sub(start.pullback(counts)).sub(constantOn(space, induction.offset));
      if (induction.step < 0)
        count = count.neg();
      const isl::val stride = number(context, std::abs(induction.step));
      reached = reached.intersect(count.mod(stride).eq_set(constantOn(space, 0)));
      count = count.scale_down(stride).floor();
    }
    counts = isl::manage(isl_pw_multi_aff_set_pw_aff(counts.release(), position, count.release()));
  }
  domains_.push_back(reached.intersect(counted.preimage(counts)).coalesce());
  counts_.push_back(counts);
}

std::optional<isl::pw_aff> Spaces::valueOf(const SCEV* formula, int statement) {
  const NestStatement& source = nest_.statements()[statement];
  if (!nest_.facts().isAffine(formula, source.scope()))
    return {};
  const isl::space space = domain(statement).get_space();
  if (const SCEV* operand = narrowOperand(formula)) {
    const int64_t modulus = int64_t{1} << operand->getType()->getIntegerBitWidth();
    const isl::pw_aff bias = constantOn(space, isa<SCEVSignExtendExpr>(formula) ? modulus / 2 : 0);
    const isl::pw_aff exact =
        overCounts(operand, source).first.pullback(counts(statement)).add(bias);
    const bool stays = domain(statement).is_subset(
        exact.ge_set(constantOn(space, 0)).intersect(exact.lt_set(constantOn(space, modulus))));
    return (stays ? exact : exact.mod(number(space.ctx(), modulus))).sub(bias);
  }
  const auto [value, invalid] = overCounts(formula, source);
  const isl::set broken = invalid.preimage(counts(statement)).intersect(domain(statement)).params();
  if (domain(statement).params().is_subset(broken))
    return {};
  invalid_ = invalid_.unite(broken).coalesce();
  return value.pullback(counts(statement));
}

std::optional<isl::pw_aff> Spaces::valueOf(int symbol, int statement) {
  const Symbol meaning = nest_.addresses().symbol(symbol);
  const isl::set all = isl::set::universe(domain(statement).get_space());
  switch (meaning.kind) {
  case Symbol::Kind::Iterator:
    return dimensionOn(all.get_space(), meaning.loop->getLoopDepth() - 1);
  case Symbol::Kind::Count:
    return counts(statement).at(meaning.loop->getLoopDepth() - 1);
  case Symbol::Kind::Parameter:
    return isl::manage(
        isl_pw_aff_param_on_domain_id(all.copy(), idOf(nameOf(meaning.value)).release()));
  case Symbol::Kind::Other:
    break;
  }
  return meaning.formula ? valueOf(meaning.formula, statement) : std::nullopt;
}

std::optional<Polynomial> Spaces::linear(const isl::pw_aff& function, int statement) {
  std::vector<isl::aff> pieces;
  function.foreach_piece([&](const isl::set& where, const isl::aff& piece) {
    if (!where.intersect(domain(statement)).is_empty())
      pieces.push_back(withoutRemainders(piece, domain(statement)));
    return isl::stat::ok();
  });
  if (pieces.size() != 1)
    return {};
  isl_aff* piece = pieces.front().get();
  if (isl_aff_involves_locals(piece) || !pieces.front().get_denominator_val().is_one())
    return {};
  bool fits = true;
  const auto integer = [&](isl_val* raw) {
    const isl::val value = isl::manage(raw);
    fits = fits && value.abs().lt(number(value.ctx(), INT64_MAX));
    return fits ? value.get_num_si() : 0;
  };
  Addresses& addresses = nest_.addresses();
  Polynomial result = integer(isl_aff_get_constant_val(piece));
  for (const auto [position, loop] : enumerate(nest_.statements()[statement].loops))
    result = result + addresses.polynomial({Symbol::Kind::Iterator, loop}) *
                          integer(isl_aff_get_coefficient_val(piece, isl_dim_in, position));
  for (const Port& port : nest_.outline().ports)
    if (const int at = isl_aff_find_dim_by_name(piece, isl_dim_param, nameOf(port.copy).c_str());
        at >= 0)
      result =
          result + addresses.polynomial({.kind = Symbol::Kind::Parameter, .value = port.copy}) *
                       integer(isl_aff_get_coefficient_val(piece, isl_dim_param, at));
  return fits ? std::optional(result) : std::nullopt;
}

Polynomial Spaces::simplified(const Polynomial& value, int statement) {
  Polynomial result = value;
  for (const int symbol : value.symbols()) {
    if (is_contained({Symbol::Kind::Iterator, Symbol::Kind::Parameter},
                     nest_.addresses().symbol(symbol).kind))
      continue;
    if (const std::optional<isl::pw_aff> function = valueOf(symbol, statement))
      if (const std::optional<Polynomial> plain = linear(*function, statement))
        result = result.substituted(symbol, *plain);
  }
  return result;
}

std::optional<isl::pw_aff> Spaces::affine(const Polynomial& value, int statement) {
  if (value.degree() > 1)
    return {};
  const isl::space space = domain(statement).get_space();
  isl::pw_aff sum = constantOn(space, value.constant());
  for (const int symbol : value.symbols()) {
    const std::optional<isl::pw_aff> term = valueOf(symbol, statement);
    if (!term)
      return {};
    sum = sum.add(term->scale(number(space.ctx(), value.coefficientOf(symbol).constant())));
  }
  return sum;
}

isl::pw_aff Spaces::ofParameters(const Polynomial& value) const {
  const isl::set all(nest_.scop().getIslCtx(), "{ : }");
  isl::pw_aff sum = constantOn(all.get_space(), value.constant());
  for (const int symbol : value.symbols()) {
    isl::id id = idOf(nameOf(nest_.addresses().symbol(symbol).value));
    sum = sum.add(isl::manage(isl_pw_aff_param_on_domain_id(all.copy(), id.release()))
                      .scale(number(all.ctx(), value.coefficientOf(symbol).constant())));
  }
  return sum;
}

bool Spaces::hasLowerBounds() const {
  return isFortran(*nest_.outline().source->getParent());
}

bool Spaces::isParameter(int symbol) const {
  return nest_.addresses().symbol(symbol).kind == Symbol::Kind::Parameter;
}

} // namespace espalier::ir
