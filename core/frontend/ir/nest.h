#pragma once

#include "core/frontend/ir/addresses.h"
#include "core/frontend/ir/narrow_counters.h"
#include "core/frontend/ir/places.h"

namespace espalier::ir {

/// Whether branches to calls that look like error handling are assumed not to be taken.
enum class ErrorPaths { Refuse, AssumeAway };

/// One of Polly's statements that has an effect.
struct NestStatement {
  polly::ScopStmt* polly = nullptr;
  std::vector<const Loop*> loops; ///< Outermost first.
  /// Values that pass between it and other statements in registers.
  std::vector<polly::MemoryAccess*> scalars;

  Loop* scope() const { return polly->getSurroundingLoop(); }
};

/// An outlined stretch as Polly models it. It owns the isl context, so no isl object may outlive
/// it.
class Nest {
public:
  /// Changes the outlined function, which must not be run afterwards. Throws Unsupported.
  Nest(Outline& outline, const Places& places, ErrorPaths errorPaths);

  const Outline& outline() const { return outline_; }
  const Analyses& analyses() const { return analyses_; }
  const ScalarFacts& facts() const { return facts_; }
  Addresses& addresses() { return addresses_; }
  polly::Scop& scop() const { return *scop_; }
  const std::vector<RangeAssumption>& ranges() const { return ranges_; }
  /// In the order of execution within an iteration.
  const std::vector<NestStatement>& statements() const { return statements_; }
  /// The position of the statement that holds the instruction, or -1.
  int statementOf(Instruction* instruction) const;
  /// Whether data decide if the instruction runs when its statement does.
  bool isConditional(Instruction* instruction) const;

private:
  void findStatements();

  Outline& outline_;
  ValueSet lazy_;
  std::vector<RangeAssumption> ranges_;
  Analyses analyses_;
  Region& region_;
  ScalarFacts facts_;
  Addresses addresses_;
  AAResults aliases_;
  OptimizationRemarkEmitter remarks_;
  polly::ScopDetection detection_;
  std::unique_ptr<polly::Scop> scop_;
  std::vector<NestStatement> statements_;
};

/// Undoes the options that a Nest sets.
void restorePollyDefaults();

std::vector<const Instruction*> instructionsOf(const polly::ScopStmt& statement);

/// Polly's statements in the order of its schedule's leaves.
std::vector<polly::ScopStmt*> statementsInOrder(polly::Scop& scop);

} // namespace espalier::ir
