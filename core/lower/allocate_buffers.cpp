#include "core/lower/helpers.h"
#include "core/lower/passes.h"
#include "core/model/expr_text.h"

#include <ranges>

namespace espalier {
namespace {

using code::Block;
using code::Declare;
using code::For;

/// A caller's thread may have a stack of only 128 KB, as under musl.
constexpr long mostBytesOnStack = 4096;
/// A vector that straddles two cache lines takes twice as long to load.
constexpr long leastBytesAligned = 1024;
constexpr long cacheLineBytes = 64;

/// A size that depends on parameters is computed in double, where it cannot overflow.
Expr bytesOf(const Type& type) {
  if (type.bits > 0)
    return {.kind = Expr::Kind::Opaque,
            .type = Type::integer(64, false),
            .pieces = {"sizeof(" + declarationOf(type) + ")"}};
  const Expr inner = bytesOf(type.target());
  return build::binary(inner.type.isFloating() ? inner : build::cast(doubleType(), inner),
                       Operator::Multiply, *type.extent);
}

class Allocator {
public:
  explicit Allocator(Lowering& lowering) : lowering_(lowering) {}

  void visit(Block& block, std::vector<For*> around) {
    for (code::Node& node : block) {
      // The user's own local arrays stay where the user put them.
      if (Declare* declaration = node.as<Declare>();
          declaration && declaration->array && declaration->array->localDepth == 0)
        place(*declaration, around);
      if (For* loop = node.as<For>())
        around.push_back(loop);
      visit(node.body, around);
      visit(node.otherwise, around);
      if (node.as<For>())
        around.pop_back();
    }
  }

  std::optional<GuardStage> stage() const {
    GuardStage stage{"Buffers are allocated once. Without the memory for them, the original runs."};
    for (const Buffer& buffer : buffers_) {
      const Expr parts =
          buffer.perThread ? build::call(helper::threadCount, {}, intType()) : build::integer(1);
      stage.setup.push_back(
          {Declare{buffer.memory, build::call(helper::allocate, {parts, bytesNeeded(buffer)},
                                              buffer.memory.type)}});
      stage.conditions.push_back(buffer.memory);
      stage.cleanup.push_back({code::Evaluate{build::call(helper::release, {buffer.memory}, {})}});
    }
    return buffers_.empty() ? std::nullopt : std::optional(stage);
  }

private:
  struct Buffer {
    const Array* array;
    Expr variable; ///< A block of iterations has several for one array.
    Expr memory;
    Expr bytes;
    bool perThread = false;
  };

  void place(Declare& declaration, const std::vector<For*>& around) {
    const Type type = declaration.variable.type;
    if (!type.isArray() || (type.bits > 0 && type.bytes() <= mostBytesOnStack)) {
      declaration.alignment = type.bytes() >= leastBytesAligned
                                  ? std::max(cacheLineBytes, lowering_.target.vectorBytes)
                                  : 0;
      return;
    }
    auto buffer = std::ranges::find_if(buffers_, [&](const Buffer& one) {
      return one.variable.text == declaration.variable.text && one.variable.type == type &&
             one.array == declaration.array;
    });
    if (buffer == buffers_.end())
      buffer = buffers_.insert(
          buffer, {declaration.array, declaration.variable,
                   build::variable(lowering_.freshName(declaration.variable.text + "_memory"),
                                   Type::pointerTo({})),
                   bytesOf(type)});
    // In a team that runs the region, each thread has allocated its own.
    const bool threaded =
        std::ranges::any_of(around, [](const For* loop) { return loop->threads && !loop->inTeam; });
    buffer->perThread = buffer->perThread || threaded;
    // The lanes of a vector would share it.
    for (For* loop : around)
      loop->vector = false;
    declaration.variable.type = type.decayed();
    declaration.variable.type.isRestrict = true;
    declaration.value = threaded ? build::call(helper::threadPart, {buffer->memory, buffer->bytes},
                                               buffer->memory.type)
                                 : buffer->memory;
  }

  /// A call whose loops never reach the buffer needs none, whatever its other sizes are.
  Expr bytesNeeded(const Buffer& buffer) const {
    if (buffer.variable.type.bits > 0)
      return buffer.bytes;
    const std::vector<Expr> used = lowering_.parameters.conditions(
        lowering_.program.footprint(*buffer.array).params().coalesce());
    if (used.empty())
      return buffer.bytes;
    Expr all = used.front();
    for (const Expr& next : used | std::views::drop(1))
      all = build::binary(all, Operator::And, next);
    return build::select(all, buffer.bytes, build::integer(0));
  }

  Lowering& lowering_;
  std::vector<Buffer> buffers_;
};

} // namespace

void allocateBuffers(Lowering& lowering, Lowered& code) {
  Allocator allocator(lowering);
  allocator.visit(code.loops, {});
  if (const std::optional<GuardStage> stage = allocator.stage())
    code.guard.stages.push_back(*stage);
}

} // namespace espalier
