#pragma once

// The one way in which lowered code is put together, for the code pane, for runs and for exports.

#include "core/lower/lower.h"
#include "core/print/c_printer.h"

namespace espalier {

/// `lower`. If the logging category espalier.passes is on, it logs the code after each pass.
Lowered lowerLogged(const State& state, const Target& target, LowerOptions options);

/// The new loops as a person wants to read them: in one piece, and without their guard.
Listing loopListing(const State& state, const Target& target);
Listing loopListing(const Lowered& code, const RegionDescription& region);

/// The AST as isl prints it: iterators c0, c1, ..., and statements as calls.
std::string islAstText(const State& state);

/// The parts of a C file that hold one or more lowered regions.
class Assembly {
public:
  explicit Assembly(PrintOptions options) : options_(std::move(options)) {}

  /// Takes the region's functions, and returns the statements that replace the region: the new
  /// loops, then `afterLoops`, behind their guard, and `fallback` for where that fails.
  code::Block place(const Lowered& code, code::Block fallback, code::Block afterLoops = {});
  /// Adds a function after those that it has.
  void define(const code::Function& function);

  /// The names of all that its code calls.
  const std::set<std::string>& called() const { return called_; }
  const Listing& functions() const { return functions_; }
  /// The helpers, and then the functions.
  /// Helpers that `present` names are left out.
  Listing definitions(const std::vector<std::string>& present = {}) const;

private:
  void noteCalls(const code::Block& block);

  PrintOptions options_;
  std::set<std::string> called_;
  Listing functions_;
};

} // namespace espalier
