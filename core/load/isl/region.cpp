#include "core/load/isl/region.h"

#include "core/model/names.h"

#include <QString>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace espalier::isltext {
namespace {

std::string takeName(std::set<std::string>& taken, const std::string& wanted) {
  return *taken.insert(unusedName(taken, wanted)).first;
}

/// Where each name first stands in front of a tuple.
std::map<std::string, std::size_t> firstMentions(const std::string& text, std::size_t position) {
  std::map<std::string, std::size_t> mentions;
  while (position < text.size()) {
    const std::size_t end = endOfName(text, position);
    if (text[end] == '[')
      mentions.emplace(islName(text.substr(position, end - position)), position);
    position = end + 1;
  }
  return mentions;
}

PlacedStatement statementOf(isl::set domain, const std::string& name,
                            const std::vector<std::string>& parameters) {
  PlacedStatement statement{{name}};
  std::set<std::string> taken(parameters.begin(), parameters.end());
  std::vector<std::string> iterators;
  for (unsigned dimension = 0; dimension < domain.tuple_dim(); ++dimension) {
    const char* given = isl_set_get_dim_name(domain.get(), isl_dim_set, dimension);
    const std::string iterator = takeName(taken, given ? given : fmt::format("i{}", dimension));
    domain = isl::manage(
        isl_set_set_dim_name(domain.release(), isl_dim_set, dimension, iterator.c_str()));
    iterators.push_back(userName(iterator));
    statement.info.iterators.push_back({iterators.back()});
  }
  statement.info.text = fmt::format("{}({})", name, fmt::join(iterators, ", "));
  statement.domain = domain;
  return statement;
}

/// In the order in which the file names them.
std::vector<PlacedStatement> statementsOf(const Values& values, const isl::union_set& instances,
                                          std::size_t from) {
  const auto mentions = firstMentions(values.source().text(), from);
  std::multimap<std::pair<std::size_t, unsigned>, isl::set> ordered;
  for (const isl::set& domain : setsOf(instances)) {
    const auto found = mentions.find(tupleName(domain));
    if (!domain.is_empty())
      ordered.emplace(std::pair(found == mentions.end() ? from : found->second, domain.tuple_dim()),
                      domain);
  }
  std::vector<PlacedStatement> statements;
  std::set<std::string> taken;
  for (const auto& [place, domain] : ordered) {
    const std::string tuple = tupleName(domain);
    statements.push_back(
        statementOf(domain, takeName(taken, tuple.empty() ? "S" : tuple), values.parameters()));
    const int line = values.source().line(place.first);
    statements.back().info.lines = {line, line};
  }
  return statements;
}

std::string namesOf(const std::vector<PlacedStatement>& statements) {
  constexpr std::size_t most = 12;
  std::vector<std::string> names;
  for (const PlacedStatement& statement : statements)
    if (names.size() < most)
      names.push_back(fmt::format("{} with {} iterators", statement.info.name,
                                  statement.info.iterators.size()));
  return fmt::format("{}{}", fmt::join(names, ", "), statements.size() > most ? ", ..." : "");
}

void attachBodies(const Source& source, const Node& bodies,
                  std::vector<PlacedStatement>& statements) {
  if (bodies.kind != Node::Kind::Map)
    source.fail(bodies.position, "expected a body for each statement, as in S: \"A[i] = 0;\"");
  for (const Node& body : bodies.children) {
    const auto found = std::ranges::find(statements, islName(body.key),
                                         [](const auto& statement) { return statement.info.name; });
    if (found == statements.end())
      source.fail(body.entry.begin, fmt::format("there is no statement {}; the domain has {}",
                                                body.key, namesOf(statements)));
    std::string code = QString::fromStdString(body.text).trimmed().toStdString();
    if (body.kind != Node::Kind::Scalar || code.empty())
      source.fail(body.position, "expected a C statement in quotes");
    if (!code.ends_with(';') && !code.ends_with('}'))
      code += ';';
    const int line = source.line(body.position);
    found->body = &body;
    found->info.lines = {line, line};
    found->info.text = code;
  }
}

/// A misspelt statement would lose its dependences without a word.
void checkStatements(const Source& source, const isl::union_set& named, std::size_t position,
                     const std::vector<PlacedStatement>& statements, const isl::union_set& spaces) {
  for (const isl::set& unknown : setsOf(named.universe().subtract(spaces)))
    if (!unknown.is_empty())
      source.fail(position,
                  fmt::format("there is no statement {} with {} iterators; the domain has {}",
                              tupleName(unknown), unknown.tuple_dim(), namesOf(statements)));
}

void checkExtras(const Source& source, const Extras& extras, const isl::union_set& instances,
                 const std::vector<PlacedStatement>& statements) {
  if (extras.reads && !extras.writes)
    source.fail(extras.reads->position,
                "'reads' needs 'writes' too; if nothing is written, add writes: \"{ }\"");
  const isl::union_set spaces = instances.universe();
  for (const auto* relation : {&extras.reads, &extras.writes, &extras.dependences})
    if (*relation)
      checkStatements(source, (*relation)->pairs.domain(), (*relation)->position, statements,
                      spaces);
  if (extras.dependences)
    checkStatements(source, extras.dependences->pairs.range(), extras.dependences->position,
                    statements, spaces);
}

void countLoops(const NodeDescription& node, int depth, RegionDescription& region) {
  const int loops = static_cast<int>(node.loops.size());
  region.loops += loops;
  region.depth = std::max(region.depth, depth + loops);
  for (const NodeDescription& child : node.children)
    countLoops(child, depth + loops, region);
}

} // namespace

RegionDescription describeRegion(Values& values, Schedule schedule, const Extras& extras) {
  const Source& source = values.source();
  const isl::union_set& instances = schedule.instances;
  std::vector<PlacedStatement> statements = statementsOf(values, instances, extras.position);
  checkExtras(source, extras, instances, statements);
  if (extras.bodies)
    attachBodies(source, *extras.bodies, statements);

  RegionDescription region;
  for (const std::string& name : values.parameters()) {
    region.parameters.push_back({name, build::variable(userName(name), intType())});
    region.variables.push_back({userName(name), Variable::Kind::Value, intType()});
  }
  for (PlacedStatement& statement : statements) {
    findAccesses(values, extras, statement);
    region.statements.push_back({statement.info, toText(statement.domain)});
    for (const PlacedAccess& access : statement.accesses)
      region.statements.back().accesses.push_back({access.info, toText(access.relation)});
  }
  describeArrays(source, statements, region);

  region.hasAccesses = extras.writes.has_value();
  std::optional<isl::union_map> stated = schedule.validity;
  if (extras.dependences)
    stated = stated ? stated->unite(extras.dependences->pairs) : extras.dependences->pairs;
  if (stated)
    region.dependences = toText(stated->intersect_domain(instances).intersect_range(instances));
  if (schedule.context)
    region.context = toText(*schedule.context);
  region.constraints = std::move(schedule.constraints);
  region.tree = std::move(schedule.tree);
  countLoops(region.tree, 0, region);
  return region;
}

} // namespace espalier::isltext
