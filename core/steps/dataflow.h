#pragma once

// Which instance reads what which has written, for the steps that compute a value in another place.

#include "core/steps/storage.h"

namespace espalier {

/// An access, and the position of its statement in the program.
struct Reference {
  int statement;
  const Access* access;
};

/// In the order of a state as it stands. Each refusal starts "cannot AIM: ".
class Dataflow {
public:
  /// Refuses unless that order is sound.
  Dataflow(const State& state, std::string aim);

  const Order& order() const { return order_; }
  const Statement& statement(int index) const { return program_.statements[index]; }
  std::vector<Reference> readsOf(const std::string& array) const;
  std::vector<Reference> writesOf(const std::string& array) const;

  /// { Reader[] -> Writer[] }: the instances that write the element before it is read.
  isl::map earlierWrites(const Reference& read, const Reference& write) const;
  /// Whether there is any for parameters that verdicts cover.
  bool occurs(const isl::map& pairs) const;

  /// Refuses unless the statement can run more often, and in other places.
  void requireRepeatable(int producer) const;
  /// Refuses unless the producer's `input` would still read the same at the consumer. `needs` is
  /// { Consumer[] -> Producer[] }.
  void requireUnchanged(const Reference& input, int consumer, const isl::map& needs) const;
  /// Refuses unless the array is touched only through accesses that the model knows.
  void requireUnseen(const Array& array) const;

  /// Those of the producers whose results nothing needs once the `replaced` reads are gone.
  /// `repeated` has the instances that surely run elsewhere; none that may set errno is lost.
  std::set<int> unneeded(std::set<int> producers, const std::set<const Access*>& replaced,
                         const isl::union_set& repeated) const;

  [[noreturn]] void fail(int statement, const std::string& why) const;

private:
  std::vector<Reference> accessesOf(const std::string& array, bool writes) const;

  const Program& program_;
  std::string aim_;
  Order order_;
};

/// The state in which `tree`, without the statements that have these instances, is the reference.
State withoutStatements(Program program, const Tree& tree, const isl::union_set& instances);

} // namespace espalier
