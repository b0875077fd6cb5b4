#include "core/frontend/ir/range_tests.h"

#include "core/frontend/ir/analyses.h"

namespace espalier::ir {
namespace {

bool startsBelowZero(Value* value, ScalarEvolution& evolution) {
  const SCEV* start = evolution.getSCEV(value);
  if (!isa<SCEVAddRecExpr>(start))
    return false;
  while (const auto* walk = dyn_cast<SCEVAddRecExpr>(start))
    start = walk->getStart();
  return evolution.isKnownNegative(start);
}

void spellOut(ICmpInst& test) {
  IRBuilder<> builder(&test);
  Value* counter = test.getOperand(0);
  Value* asSigned = builder.CreateICmp(test.getSignedPredicate(), counter, test.getOperand(1));
  const bool below = ICmpInst::isLT(test.getPredicate()) || ICmpInst::isLE(test.getPredicate());
  test.replaceAllUsesWith(below ? builder.CreateAnd(builder.CreateIsNotNeg(counter), asSigned)
                                : builder.CreateOr(builder.CreateIsNeg(counter), asSigned));
  test.eraseFromParent();
}

} // namespace

void spellOutRangeTests(Function& function) {
  std::vector<ICmpInst*> tests;
  for (Instruction& instruction : instructions(function))
    if (auto* test = dyn_cast<ICmpInst>(&instruction);
        test && test->isUnsigned() && test->getOperand(0)->getType()->isIntegerTy())
      tests.push_back(test);
  if (tests.empty())
    return;
  Analyses analyses(function);
  ScalarEvolution& evolution = analyses.evolution;
  for (ICmpInst* test : tests) {
    if (startsBelowZero(test->getOperand(1), evolution))
      test->swapOperands();
    if (startsBelowZero(test->getOperand(0), evolution) &&
        evolution.isKnownNonNegative(evolution.getSCEV(test->getOperand(1))))
      spellOut(*test);
  }
}

} // namespace espalier::ir
