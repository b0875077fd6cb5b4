#pragma once

// Sets, maps and functions: the only parts of a file that isl itself reads.

#include "core/load/isl/document.h"
#include "core/model/isl_tools.h"

#include <map>
#include <optional>
#include <sstream>

namespace espalier::isltext {

/// Reads the values of one schedule, and reports isl's complaints at their place in the file.
class Values {
public:
  explicit Values(const Source& source) : source_(source) {}

  const Source& source() const { return source_; }

  isl::set set(const Node& node);
  isl::union_set unionSet(const Node& node);
  isl::union_map unionMap(const Node& node);
  isl::multi_union_pw_aff functions(const Node& node);
  isl::union_pw_multi_aff contraction(const Node& node);

  /// What isl is given for the node. Descriptions keep this text, since isl's ASTs depend on the
  /// form of a set, which printing changes.
  std::string text(const Node& node, const std::string& what = "a set");

  /// Every parameter that a value has named, in order.
  const std::vector<std::string>& parameters() const { return parameters_; }

private:
  template <typename Read>
  auto parse(const Node& node, const std::string& what, Read read);

  void noteParameters(const isl::space& space);
  std::string withReadableNames(const std::string& text);

  const Source& source_;
  std::vector<std::string> parameters_;
  std::map<std::string, std::string> renamed_; ///< What isl is given for some names of the file.
};

/// A name as isl can read it: `min` becomes `min_`.
std::string islName(const std::string& name);
/// The inverse.
std::string userName(const std::string& name);

/// The map that `text` spells, if it does.
std::optional<isl::map> tryMap(const std::string& text);

/// For the isl objects that toText does not take.
template <typename Object>
std::string printed(const Object& object) {
  return (std::ostringstream() << object).str();
}

/// "S[2, 0] (n = 3)": some element of a set that is not empty.
std::string example(const isl::union_set& instances);

} // namespace espalier::isltext
