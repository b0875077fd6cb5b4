#include "core/load/isl/jscop.h"

#include "core/load/isl/region.h"
#include "core/model/isl_context.h"

#include <fmt/format.h>

#include <filesystem>

namespace espalier::isltext {
namespace {

void addAccesses(Values& values, const Node& accesses, const isl::union_set& domain,
                 Extras& extras) {
  const Source& source = values.source();
  for (const Node& access : accesses.children) {
    const Node& kind = required(source, access, "kind");
    if (kind.text != "read" && kind.text != "write")
      source.fail(kind.position, "the kind of an access is \"read\" or \"write\"");
    const Node& relation = required(source, access, "relation");
    const isl::union_map pairs = values.unionMap(relation);
    if (!pairs.domain().universe().is_subset(domain.universe()) && !domain.is_empty())
      source.fail(relation.position, "this access is not one of the statement that it stands in");
    isl::union_map& all = (kind.text == "read" ? extras.reads : extras.writes)->pairs;
    all = all.unite(pairs.intersect_domain(domain));
  }
}

/// Polly names its files FUNCTION___REGION.jscop.
std::string functionInFileName(const std::string& path) {
  const std::string name = std::filesystem::path(path).filename();
  const std::size_t end = name.find("___");
  return end == std::string::npos ? "" : name.substr(0, end);
}

} // namespace

bool isJscop(const Node& root) {
  const Node* statements = root.find("statements");
  return statements && statements->kind == Node::Kind::List && !root.find("domain");
}

RegionDescription readJscop(Values& values, const Node& root) {
  const Source& source = values.source();
  const Node& statements = *root.find("statements");
  const Relation none{isl::union_map::empty(islContext()), statements.position};
  Extras extras{.reads = none, .writes = none, .position = statements.position};
  isl::union_map times = none.pairs;
  for (const Node& statement : statements.children) {
    const isl::union_set domain = readInstances(values, required(source, statement, "domain"));
    const Node& schedule = required(source, statement, "schedule");
    const isl::union_map time = values.unionMap(schedule).intersect_domain(domain);
    if (const isl::union_set left = domain.subtract(time.domain()); !left.is_empty())
      source.fail(schedule.position, fmt::format("this schedule leaves out {}", example(left)));
    times = times.unite(time);
    if (const Node* accesses = statement.find("accesses"))
      addAccesses(values, *accesses, domain, extras);
  }
  Schedule schedule = readFlat(source, statements.position, times);
  if (const Node* context = root.find("context"))
    schedule.context = values.set(*context).params();
  RegionDescription region = describeRegion(values, std::move(schedule), extras);
  region.function = functionInFileName(source.path());
  return region;
}

} // namespace espalier::isltext
