#include "core/lower/lower.h"

#include "core/lower/loop_variables.h"
#include "core/lower/passes.h"
#include "core/model/names.h"

namespace espalier {
namespace {

struct Pass {
  const char* name;
  void (*run)(Lowering&, Lowered&);
  bool shown = true; ///< It is part of what LowerOptions::loopsOnly leaves.
};

constexpr std::array passes = {Pass{"strides", followStrides},
                               Pass{"temporaries", declareTemporaries},
                               Pass{"sums", wrapReorderedSums},
                               Pass{"threads", shareOutLoops},
                               Pass{"register-tiles", holdRegisterTiles},
                               Pass{"iterators", recoverIterators},
                               Pass{"buffer-names", namePointers},
                               Pass{"lockstep", runInLockstep},
                               Pass{"buffers", allocateBuffers},
                               Pass{"variables", finishVariables},
                               Pass{"clauses", keepSourceClauses},
                               Pass{"team", shareInTeam},
                               Pass{"settled-tests", dropSettledTests},
                               Pass{"comments", commentCopies, false},
                               Pass{"partial-tiles", commentPartialTiles, false},
                               Pass{"empty-loops", skipEmptyLoops, false},
                               Pass{"settled-loops", dropSettledLoops, false},
                               Pass{"outlining", outlineLoops, false},
                               Pass{"pointers", movePointers, false},
                               Pass{"guard", addGuard, false},
                               Pass{"agreement", agreeOnGuard, false},
                               Pass{"status", handBackStatus, false}};

bool anyLoop(const Lowered& code, bool (*holds)(const code::For*)) {
  const auto in = [&](const code::Block& block) {
    return std::ranges::any_of(code::collect<code::For>(block), holds);
  };
  return in(code.loops) || std::ranges::any_of(code.functions, in, &code::Function::body);
}

} // namespace

Lowering::Lowering(const State& state, const Target& target, const LowerOptions& options)
    : state(state), program(*state.program), target(target), options(options),
      order(program, state.tree), parameters(program, program.context, !options.unguarded),
      taken_(namesUsedBy(program)) {
  taken_.insert(options.taken.begin(), options.taken.end());
}

const std::shared_ptr<const Program>& Lowering::original() {
  if (!original_)
    original_ = buildState(program.region).program;
  return original_;
}

std::string Lowering::freshName(const std::string& wanted) {
  return *taken_.insert(unusedName(taken_, wanted)).first;
}

bool Lowered::startsThreads() const {
  return anyLoop(*this, [](const code::For* loop) { return loop->threads; });
}

bool Lowered::usesOpenMp() const {
  return anyLoop(*this, [](const code::For* loop) { return loop->concurrent(); });
}

Lowered lower(const State& state, const Target& target, const LowerOptions& options) {
  Lowering lowering(state, target, options);
  Lowered code{generateLoops(lowering)};
  if (options.afterPass)
    options.afterPass("loops", code);
  for (const Pass& pass : passes) {
    if (!pass.shown && code.readable.empty())
      code.readable = code.loops;
    if (!pass.shown && options.loopsOnly)
      break;
    pass.run(lowering, code);
    if (options.afterPass)
      options.afterPass(pass.name, code);
  }
  return code;
}

} // namespace espalier
