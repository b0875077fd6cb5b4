#include "core/frontend/ir/statements.h"

#include "core/frontend/ir/debug_info.h"
#include "core/frontend/ir/operations.h"
#include "core/model/expr_text.h"

namespace espalier::ir {
namespace {

/// The number of loops around all statements that touch the scalar. Every value is written before
/// it is read, so none outlives an iteration of those, but for a phi that its own loop carries.
int depthOf(const polly::ScopArrayInfo* scalar, const Nest& nest) {
  std::optional<std::vector<const Loop*>> common;
  for (const NestStatement& statement : nest.statements()) {
    if (none_of(statement.scalars, [&](const polly::MemoryAccess* access) {
          return access->getScopArrayInfo() == scalar;
        }))
      continue;
    if (!common)
      common = statement.loops;
    common->erase(std::ranges::mismatch(*common, statement.loops).in1, common->end());
  }
  const BasicBlock* block = cast<Instruction>(scalar->getBasePtr())->getParent();
  return common->size() -
         (scalar->isPHIKind() && !common->empty() && common->back()->getHeader() == block);
}

void describeScalars(Vocabulary& vocabulary, RegionDescription& region) {
  const Nest& nest = vocabulary.spaces.nest();
  for (const NestStatement& statement : nest.statements())
    for (const polly::MemoryAccess* access : statement.scalars) {
      const polly::ScopArrayInfo* scalar = access->getScopArrayInfo();
      if (vocabulary.scalars.contains(scalar))
        continue;
      const Instruction* original =
          nest.outline().originalOf(cast<Instruction>(scalar->getBasePtr()));
      const std::string label =
          original && (!isa<LoadInst>(original) || variableOf(original)) ? labelOf(original) : "";
      const std::string name =
          label.empty() ? vocabulary.names.invent("suvw") : vocabulary.names.claim(label);
      vocabulary.scalars[scalar] = name;
      const Type type = scalar->getElementType()->isPointerTy()
                            ? Type::pointerTo({})
                            : numberType(scalar->getElementType());
      region.arrays.push_back({{.name = name,
                                .label = name,
                                .element = build::variable(name, type),
                                .type = type,
                                .liveOut = false,
                                .localDepth = depthOf(scalar, nest)}});
    }
}

class StatementDescriber {
public:
  StatementDescriber(int position, Vocabulary& vocabulary, const Places& places)
      : position_(position), vocabulary_(vocabulary), places_(places), spaces_(vocabulary.spaces),
        nest_(spaces_.nest()), statement_(nest_.statements()[position]) {}

  StatementDescription describe() {
    result_.name = fmt::format("S{}", position_);
    for (const Loop* loop : statement_.loops)
      result_.iterators.push_back(spaces_.iteratorOf(loop));
    for (const Instruction* instruction : instructionsOf(*statement_.polly))
      result_.flops += flopsOf(*instruction);
    const std::vector<Touch> touches = findTouches();
    for (const Touch& touch : touches)
      result_.accesses.push_back(touch.element ? accessOf(*touch.element)
                                               : accessOf(*touch.scalar));
    if (const std::optional<Body> body = liftBody(position_, touches, vocabulary_))
      setBody(*body);
    setText();
    return result_;
  }

private:
  std::vector<Touch> findTouches() const {
    std::vector<Touch> touches;
    for (const Element& element : vocabulary_.arrays.elements)
      if (element.statement == position_)
        touches.push_back({.element = &element});
    for (polly::MemoryAccess* scalar : statement_.scalars)
      touches.push_back({.scalar = scalar});
    return touches;
  }

  AccessDescription accessOf(const Element& element) const {
    const ArrayModel& array = vocabulary_.arrays.all[element.array];
    const auto [relation, exact] = relationOf(element, array, spaces_);
    const bool conditional = nest_.isConditional(element.reference->instruction);
    const AccessKind write = exact && !conditional ? AccessKind::Write : AccessKind::MayWrite;
    return {{element.reference->writes ? write : AccessKind::Read, array.description.name, exact,
             conditional},
            polly::stringFromIslObj(relation)};
  }

  AccessDescription accessOf(const polly::MemoryAccess& scalar) const {
    const std::string& name = vocabulary_.scalars.at(scalar.getScopArrayInfo());
    const AccessKind kind = scalar.isRead()        ? AccessKind::Read
                            : scalar.isMustWrite() ? AccessKind::Write
                                                   : AccessKind::MayWrite;
    return {{kind, name}, fmt::format("{{ {} -> {}[] }}", instanceOf(result_), name)};
  }

  void setBody(const Body& body) {
    result_.body = std::make_shared<const Expr>(body.tree);
    for (const auto [reference, touches] : enumerate(body.touches))
      for (const int touch : touches) {
        const bool again = result_.accesses[touch].reference >= 0;
        AccessDescription& access =
            again ? result_.accesses.emplace_back(AccessDescription(result_.accesses[touch]))
                  : result_.accesses[touch];
        access.reference = reference;
      }
  }

  /// The source's own words, if the statement does what they say and no more.
  void setText() {
    std::set<Place> effects;
    std::set<Place> all;
    for (const Instruction* instruction : instructionsOf(*statement_.polly)) {
      const Instruction* original = nest_.outline().originalOf(instruction);
      const Place place = original ? places_.of(*original) : Place();
      const bool writes = !isa<LoadInst>(instruction) &&
                          !addressesOf(const_cast<Instruction&>(*instruction)).empty();
      if (place.line == 0 || nest_.facts().isRecomputable(instruction, statement_.scope()))
        continue;
      if (!instruction->isTerminator())
        all.insert(place);
      if (writes || conditionOf(*instruction))
        effects.insert(place);
    }
    for (const Place& place : effects.empty() || !places_.source() ? all : effects)
      include(result_.lines, place.line);
    const bool passesValues = any_of(
        statement_.scalars, [](const polly::MemoryAccess* access) { return access->isWrite(); });
    const auto quote = places_.source() && !effects.empty()
                           ? places_.source()->quote(*effects.begin(), *effects.rbegin())
                           : std::nullopt;
    if (quote)
      result_.lines = quote->lines;
    if (quote && (!result_.body || !passesValues))
      result_.text = quote->text;
    else
      result_.text = result_.body ? toCStatement(*result_.body)
                                  : fmt::format("{}({});", result_.name, iteratorList(result_));
  }

  int position_;
  Vocabulary& vocabulary_;
  const Places& places_;
  Spaces& spaces_;
  Nest& nest_;
  const NestStatement& statement_;
  StatementDescription result_;
};

} // namespace

std::string iteratorList(const StatementInfo& statement) {
  return join(map_range(statement.iterators,
                        [](const Iterator& iterator) { return StringRef(iterator.name); }),
              ", ");
}

std::string instanceOf(const StatementInfo& statement) {
  return fmt::format("{}[{}]", statement.name, iteratorList(statement));
}

void describeStatements(Vocabulary& vocabulary, const Places& places, RegionDescription& region) {
  describeScalars(vocabulary, region);
  for (size_t position = 0; position < vocabulary.spaces.nest().statements().size(); ++position)
    region.statements.push_back(StatementDescriber(position, vocabulary, places).describe());
}

} // namespace espalier::ir
