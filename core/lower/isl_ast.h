#pragma once

// From isl's syntax tree to loops and conditions.

#include "core/lower/code.h"
#include "core/lower/loop_variables.h"

namespace espalier {

/// The name of isl's iterator at this depth. No input can spell it.
std::string islIterator(std::size_t depth);

/// A generator whose iterators have those names, down to `depth`.
isl::ast_build astBuild(const isl::set& context, std::size_t depth);

/// Walks isl's tree. A subclass names the loops and makes the statements.
class AstConverter {
public:
  AstConverter() = default;
  AstConverter(const AstConverter&) = delete;
  AstConverter& operator=(const AstConverter&) = delete;
  virtual ~AstConverter() = default;

  code::Block convert(const isl::ast_node& root, const Meanings& parameters);

protected:
  /// The loops of the schedule tree that isl's iterators stand for, by depth.
  using Origins = std::map<std::size_t, LoopRef>;

  virtual LoopVariable variableFor(std::size_t depth, const std::optional<LoopRef>& origin) = 0;
  virtual code::Block statement(const isl::ast_node_user& node, const Meanings& meanings) = 0;
  virtual void enterMark(const std::string& /*name*/, Origins& /*origins*/) {}
  /// `block` is the code below the mark.
  virtual void leaveMark(const std::string& /*name*/, code::Block& /*block*/) {}

  /// The coordinates of the instance that a statement node runs.
  static std::vector<Affine> coordinatesOf(const isl::ast_node_user& node,
                                           const Meanings& meanings);

private:
  struct Surroundings {
    Meanings meanings;
    Origins origins;
  };
  void add(const isl::ast_node& node, const Surroundings& around, code::Block& block);
  void addLoop(const isl::ast_node_for& node, Surroundings around, code::Block& block);

  int loops_ = 0;
};

/// Loops over the points of a set in lexicographic order, with one of `names` for each dimension
/// that varies. `body` makes the statements for a point.
code::Block loopsOver(const isl::set& points, const std::vector<std::string>& names,
                      const ParameterValues& parameters,
                      const std::function<code::Block(const std::vector<Affine>&)>& body);

} // namespace espalier
