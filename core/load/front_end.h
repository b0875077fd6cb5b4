#pragma once

// The table of front ends. Code after the readers asks for a trait here, and never which reader
// ran.

#include "core/model/cancel.h"

#include <span>
#include <string>
#include <string_view>

namespace espalier {

struct Input;

/// A key of the table.
enum class InputKind { C, Ir, Isl };

/// What a file is written in.
enum class SourceLanguage { C, Cxx, Fortran, Ir, Isl };

struct FrontEnd {
  InputKind kind;
  std::string_view name; ///< As a workspace stores it.
  /// Fills in an input of which the path, the text and the flags are set. `stored` is as in
  /// LoadRequest. Throws InputError.
  void (*read)(Input& input, const Input* stored, const Cancel& cancel);
  /// Each region is a span of Input::text, which is C, and its statements keep the user's macros.
  bool regionsInText = false;
  /// Input::module holds the regions as LLVM IR, so Polly can work on them.
  bool hasModule = false;
  /// What a transformed region is verified against, in words.
  std::string_view reference;

  /// Whether a region comes with code of its own. Otherwise it is only sets and maps.
  bool hasOriginalCode() const { return regionsInText || hasModule; }
};

std::span<const FrontEnd> frontEnds();
const FrontEnd& frontEndOf(InputKind kind);

/// By the path's extension, in any case. An unknown one means isl text.
SourceLanguage languageOf(const std::string& path);

/// Whether the file is C or C++, so that compiler flags and headers bear on it.
bool isCompiled(const std::string& path);

/// The front end that reads this file. Throws InputError if `viaIr` does not suit it.
const FrontEnd& frontEndFor(const std::string& path, bool viaIr);

} // namespace espalier
