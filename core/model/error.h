#pragma once

#include "core/model/description.h"

#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace espalier {

/// A failure that the user is told about. The message names the thing, the cause and the way on,
/// and starts "FILE:LINE: " where there is a place.
class Error : public std::runtime_error {
public:
  using std::runtime_error::runtime_error;
};

/// A file that cannot be read, with the places to mark in it.
class InputError : public Error {
public:
  explicit InputError(const std::string& message, std::vector<Diagnostic> diagnostics = {})
      : Error(message), diagnostics_(std::move(diagnostics)) {}
  const std::vector<Diagnostic>& diagnostics() const { return diagnostics_; }

private:
  std::vector<Diagnostic> diagnostics_;
};

/// A step that is misspelt, or does not apply to its target.
class NotApplicable : public Error {
public:
  explicit NotApplicable(const std::string& message, int line = 0) : Error(message), line_(line) {}
  /// The source line concerned, or 0.
  int line() const { return line_; }

private:
  int line_;
};

/// A state whose code cannot be written so that it is right in the user's file.
class NotExportable : public Error {
public:
  using Error::Error;
};

/// Code that did not build or run.
class RunError : public Error {
public:
  using Error::Error;
};

/// An analysis that passed its time limit.
class TimedOut : public Error {
public:
  using Error::Error;
};

/// Work that was stopped on request.
class Cancelled : public Error {
public:
  Cancelled() : Error("cancelled") {}
};

} // namespace espalier
