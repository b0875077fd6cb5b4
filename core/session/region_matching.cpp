#include "core/session/region_matching.h"

#include "core/model/description_json.h"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <set>

namespace espalier {
namespace {

using nlohmann::json;

void erasePlacesAndSpelling(json& value) {
  if (value.is_object())
    for (const char* key : {"lines", "line", "span", "function", "original", "layout", "annotated",
                            "reserved", "changedMacros", "derivations", "parenthesized"})
      value.erase(key);
  if (value.is_structured())
    for (json& child : value)
      erasePlacesAndSpelling(child);
}

/// All of the model that decides what the region computes, and how.
json codeOf(const RegionVersion& version) {
  RegionDescription region = version.description();
  region.note.clear();
  region.marked = false;
  for (StatementDescription& statement : region.statements)
    statement.text.clear();
  for (AssumptionDescription& assumption : region.assumptions)
    assumption.text.clear();
  // What a caller passes only proposes sizes, and a timing records its own.
  for (Parameter& parameter : region.parameters)
    parameter.value.reset();
  for (Variable& variable : region.variables)
    variable.value.reset();
  json code = FileDescription{{std::move(region)}};
  erasePlacesAndSpelling(code);
  // The model shows what the preprocessor's flags did, but not what these do to the code.
  for (const std::string& flag : version.input->flags)
    for (const char* family : {"-f", "-m", "-O", "-std="})
      if (flag.starts_with(family))
        code["flags"].push_back(flag);
  return code;
}

/// What a region is recognised by after an edit.
struct Portrait {
  explicit Portrait(const RegionVersion& version)
      : function(version.description().function), code(codeOf(version)) {
    for (const ArrayDescription& array : version.description().arrays)
      features.insert("array " + array.label);
    for (const StatementDescription& statement : version.description().statements) {
      features.insert("statement " + statement.text);
      for (const Iterator& iterator : statement.iterators)
        features.insert("loop " + iterator.name);
      for (const AccessDescription& access : statement.accesses)
        if (access.kind != AccessKind::Read)
          features.insert("writes " + access.array);
    }
  }

  std::string function;
  json code;
  std::set<std::string> features;
};

/// The share of their features that both have, from 0 to 1.
double likeness(const Portrait& a, const Portrait& b) {
  const auto shared = static_cast<double>(
      std::ranges::count_if(a.features, [&](const auto& one) { return b.features.contains(one); }));
  return shared /
         std::max(1.0, static_cast<double>(a.features.size() + b.features.size()) - shared);
}

// The weights give this order: the same code in the same function; an edited region in the same
// function; the same code in another function; a rewritten region in the same function.
constexpr double sameFunctionWeight = 0.75;
constexpr double sameCodeWeight = 0.25;
/// A region that moves to another function, or comes back, must be at least this alike.
constexpr double leastLikeness = 0.5;
/// Decides only between equals: stale work goes back to its own version.
constexpr double earlierWeight = 0.001;

/// How well `now` fits as the successor of `then`; 0 if it cannot be that.
double fit(const Portrait& then, const Portrait& now, bool succeedsDirectly) {
  const double alike = likeness(then, now);
  const bool sameFunction = then.function == now.function;
  if (alike < leastLikeness && !(sameFunction && succeedsDirectly))
    return 0;
  return alike + (sameFunction ? sameFunctionWeight : 0) +
         (then.code == now.code ? sameCodeWeight : 0);
}

std::vector<double> fitsOf(const Predecessor& predecessor, const std::vector<Portrait>& regions) {
  std::vector<double> fits(regions.size());
  const auto consider = [&](const RegionVersion& version, bool direct, double bonus) {
    const Portrait then(version);
    for (std::size_t region = 0; region < regions.size(); ++region)
      if (const double own = fit(then, regions[region], direct); own > 0)
        fits[region] = std::max(fits[region], own + bonus);
  };
  if (predecessor.present.input)
    consider(predecessor.present, true, 0);
  for (const RegionVersion& version : predecessor.earlier)
    if (version.input)
      consider(version, false, predecessor.present.input ? earlierWeight : -earlierWeight);
  // Of a region that was lost on opening, only the function is known.
  if (!predecessor.present.input &&
      std::ranges::all_of(predecessor.earlier, [](const auto& version) { return !version.input; }))
    for (std::size_t region = 0; region < regions.size(); ++region)
      fits[region] = regions[region].function == predecessor.function ? earlierWeight : 0;
  return fits;
}

} // namespace

bool sameCode(const RegionVersion& a, const RegionVersion& b) {
  return a.input && b.input && codeOf(a) == codeOf(b);
}

std::vector<std::optional<int>> matchRegions(const std::vector<Predecessor>& predecessors,
                                             const std::shared_ptr<const Input>& input) {
  std::vector<Portrait> regions;
  for (int region = 0; region < std::ssize(input->file.regions); ++region)
    regions.emplace_back(RegionVersion{input, region});

  struct Pair {
    double fit;
    std::size_t predecessor;
    int region;
  };
  std::vector<Pair> pairs;
  for (std::size_t predecessor = 0; predecessor < predecessors.size(); ++predecessor)
    for (int region = 0; const double own : fitsOf(predecessors[predecessor], regions))
      pairs.push_back({own, predecessor, region++});
  // The best pairs first. Equal regions keep their order.
  std::ranges::sort(pairs, {}, [](const Pair& pair) {
    return std::tuple(-pair.fit, pair.predecessor, pair.region);
  });

  std::vector<std::optional<int>> successors(predecessors.size());
  std::set<int> claimed;
  for (const Pair& pair : pairs)
    if (pair.fit > 0 && !successors[pair.predecessor] && claimed.insert(pair.region).second)
      successors[pair.predecessor] = pair.region;
  return successors;
}

} // namespace espalier
