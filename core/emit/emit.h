#pragma once

#include "core/emit/listing.h"
#include "core/model/state.h"

#include <set>
#include <string>

namespace espalier {

struct EmitOptions {
  bool keepMacros = true;    ///< Use statements as typed, which compile only in the user's file.
  bool guardPragmas = false; ///< Put OpenMP pragmas under #ifdef _OPENMP.
  std::string indent = "  ";
};

/// The one C emitter: what it gives is shown, verified, timed and exported.
/// A statement without a body is written as a call.
Listing emitCode(const State& state, const EmitOptions& options = {});

/// The AST as isl prints it: iterators c0, c1, ..., and statements as calls.
std::string emitIslAst(const State& state);

/// Writes functions and sets of the parameters as C.
class ParameterPrinter {
public:
  /// What `known` implies is left out.
  ParameterPrinter(const Program& program, isl::set known) : program_(program), known_(known) {}

  std::string value(const isl::pw_aff& function);
  /// "1" if the condition always holds.
  std::string condition(const isl::set& values);
  /// The lines of Listing::preamble that the text so far needs.
  const std::set<std::string>& preamble() const { return preamble_; }

private:
  const Program& program_;
  isl::set known_;
  std::set<std::string> preamble_;
};

} // namespace espalier
