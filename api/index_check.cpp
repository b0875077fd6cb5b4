#include "api/index_check.h"

#include "core/lower/region_function.h"
#include "core/model/expr_text.h"
#include "core/print/assembly.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstring>

namespace espalier {
namespace {

/// The same as espalier_limits below.
struct RehearsalLimits {
  const CallFrame::Memory* memory = nullptr;
  long count = 0;
  long access = -1; ///< Becomes the slot of the array that was left, or `count` for any other.
  long index = 0;
  void* stack = nullptr;
  void* jump = nullptr;
};

const char* const rehearsalHelpers = R"(
#include <setjmp.h>

struct espalier_memory { unsigned long begin, end; long slot; };
struct espalier_limits {
  const struct espalier_memory *memory;
  long count, access, index;
  void *stack;
  jmp_buf *jump;
};
extern char __ehdr_start[] __attribute__((visibility("hidden")));
extern char _end[] __attribute__((visibility("hidden")));

__attribute__((noinline)) static unsigned long espalier_stack(void) {
  return (unsigned long)__builtin_frame_address(0);
}

__attribute__((noinline, noreturn))
static void espalier_leave(struct espalier_limits *limits, long access, long index) {
  limits->access = access;
  limits->index = index;
  longjmp(*limits->jump, 1);
}

static inline long espalier_below(struct espalier_limits *limits, long slot, long at, long length) {
  if (at < 0 || at >= length)
    espalier_leave(limits, slot < 0 ? limits->count : slot, at);
  return at;
}

/* With a slot, the address must be in that argument. Else it may be in any, on the stack, or in
   one of the file's tables. */
static inline void *espalier_inside(struct espalier_limits *limits, long slot, const void *element,
                                    long bytes) {
  const unsigned long at = (unsigned long)element;
  for (long one = slot < 0 ? 0 : slot; one < limits->count; one++) {
    const struct espalier_memory *memory = &limits->memory[one];
    if ((slot < 0 || memory->slot == slot) && at >= memory->begin && at < memory->end)
      return (void *)element;
  }
  if (slot >= 0)
    espalier_leave(limits, slot, (long)(at - limits->memory[slot].begin) / bytes);
  if (!(at >= espalier_stack() && at < (unsigned long)limits->stack) &&
      !(at >= (unsigned long)__ehdr_start && at < (unsigned long)_end))
    espalier_leave(limits, limits->count, 0);
  return (void *)element;
}

)";

Expr limitsVariable() {
  return build::variable("espalier_limits", Type::pointerTo({}));
}

/// Puts a test around each access through a pointer, and each subscript of an array.
class AccessTester {
public:
  AccessTester(const CallContract& contract, const code::Block& body) {
    for (int at = 0; const CallContract::Slot& slot : contract.slots) {
      if (slot.shown.rank > 0)
        slots_[slot.variable.name] = at;
      ++at;
    }
    code::forEachExpr(body, [&](const Expr& root) {
      forEachNode(root, [&](const Expr& node) {
        if (node.stores() && node[0].meaning().kind == Expr::Kind::Variable)
          moved_.insert(node[0].meaning().text);
        if (node.kind == Expr::Kind::Call)
          for (const Expr& argument : node.operands)
            passesPointers |=
                argument.type.decayed().isPointer() && argument.bare().kind != Expr::Kind::Literal;
      });
    });
  }

  std::optional<Expr> operator()(const Expr& node) const {
    if (node.is(Operator::AddressOf) && isElement(node[0].meaning()))
      return build::unary(Operator::AddressOf, withTestedParts(node[0].meaning()));
    if (!isElement(node))
      return {};
    Expr element = withTestedParts(node);
    const Type& base = node[0].type;
    // An argument's own array is a pointer here, whatever the source declares.
    if (node.kind == Expr::Kind::Index && base.isArray() && base.extent &&
        !(node[0].meaning().kind == Expr::Kind::Variable &&
          slots_.contains(node[0].meaning().text)))
      element.operands[1] = build::call(
          "espalier_below", {limitsVariable(), slotOf(node), element[1], *base.extent}, longType());
    if (node.type.isArray())
      return element;
    const Expr tested =
        build::call("espalier_inside",
                    {limitsVariable(), slotOf(node), build::unary(Operator::AddressOf, element),
                     build::integer(node.type.isPointer() ? 8 : std::max(node.type.bytes(), 1L))},
                    Type::pointerTo({}));
    return build::unary(Operator::Dereference, build::cast(Type::pointerTo(node.type), tested));
  }

  bool passesPointers = false;

private:
  static bool isElement(const Expr& node) {
    return node.kind == Expr::Kind::Index || node.is(Operator::Dereference);
  }

  Expr withTestedParts(Expr element) const {
    for (Expr& part : element.operands)
      part = rewritten(part, std::cref(*this));
    return element;
  }

  /// That of the argument which the element must be in, or -1.
  Expr slotOf(const Expr& element) const {
    const Expr* root = rootOf(element);
    const auto found =
        root && !moved_.contains(root->text) ? slots_.find(root->text) : slots_.end();
    return build::integer(found == slots_.end() ? -1 : found->second);
  }

  std::map<std::string, int> slots_;
  std::set<std::string> moved_; ///< The variables that the region assigns.
};

} // namespace

bool canRehearse(const Program& original) {
  return std::ranges::all_of(original.statements, [](const Statement& statement) {
    return statement.unknownCalls.empty() && !statement.touchesAnything;
  });
}

Rehearsal rehearsalOf(const CallContract& contract, const State& original, const Target& target) {
  const RegionDescription& region = *contract.region;
  code::Block body =
      region.source.expanded ? expandedOriginal(region) : regeneratedOriginal(original, target);
  const AccessTester tester(contract, body);
  code::rewriteAll(body, std::cref(tester));
  code::Function function = regionFunction(region, "espalier_rehearsal", std::move(body), true);
  function.parameters.push_back(limitsVariable());
  Assembly assembly({});
  assembly.define(function);

  std::vector<std::string> arguments = argumentsFromAddresses(contract);
  arguments.emplace_back("espalier_limits");
  const std::string entry = fmt::format(R"(
__attribute__((visibility("default")))
void espalier_call(void **espalier_variables, struct espalier_limits *espalier_limits) {{
  espalier_limits->stack = __builtin_frame_address(0);
  jmp_buf espalier_jump;
  espalier_limits->jump = &espalier_jump;
  if (!setjmp(espalier_jump))
    espalier_rehearsal({});
}}
)",
                                        fmt::join(arguments, ", "));
  const bool sharesArrays = std::ranges::any_of(region.variables, [](const Variable& variable) {
    return variable.usedByCallee && variable.kind == Variable::Kind::Memory;
  });
  return {region.source.prelude + rehearsalHelpers + assembly.definitions().text() + entry,
          !tester.passesPointers && !sharesArrays};
}

void rehearse(RehearsalEntry entry, const CallContract& contract, CallFrame& frame) {
  const std::vector<CallFrame::Memory> memory = frame.memory();
  std::vector<std::pair<void*, std::string>> saved;
  for (int slot = 0; slot < std::ssize(contract.slots); ++slot)
    if (const std::size_t bytes = memory[slot].end - memory[slot].begin;
        bytes > 0 && contract.slots[slot].shown.written) {
      void* data = frame.buffer(slot)->data;
      saved.emplace_back(data, std::string(static_cast<const char*>(data), bytes));
    }
  RehearsalLimits limits{memory.data(), std::ssize(memory)};
  entry(frame.variables().data(), &limits);
  for (const auto& [data, contents] : saved)
    std::memcpy(data, contents.data(), contents.size());

  if (limits.access == limits.count)
    frame.refuse("with these data the region uses an element outside its arrays");
  if (limits.access >= 0)
    frame.refuse(
        fmt::format("{} has the shape {}, but with these data the region uses its index {}",
                    contract.slots[limits.access].shown.name,
                    shapeText(frame.buffer(static_cast<int>(limits.access))->shape), limits.index));
}

} // namespace espalier
