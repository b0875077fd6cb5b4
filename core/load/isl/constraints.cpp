#include "core/load/isl/schedule.h"
#include "core/load/scheduler_options.h"
#include "core/model/error.h"
#include "core/model/lower.h"

#include <QString>
#include <QStringList>

#include <algorithm>

namespace espalier::isltext {
namespace {

const std::string optionsHeading = "# OPTIONS:";
const std::vector<std::string> constraintKeys = {
    "context", "validity", "proximity", "coincidence", "condition", "conditional_validity"};

std::vector<std::string> optionsAt(const std::string& text, std::size_t heading) {
  std::vector<std::string> options;
  if (heading == std::string::npos)
    return options;
  const std::size_t begin = heading + optionsHeading.size();
  const QString line = QString::fromStdString(text.substr(begin, endOfLine(text, begin) - begin));
  for (const QString& option : line.simplified().split(' ', Qt::SkipEmptyParts))
    options.push_back(option.toStdString());
  return options;
}

isl::schedule_constraints constraintsOf(Values& values, const Node& root) {
  const isl::union_set domain = readInstances(values, required(values.source(), root, "domain"));
  const auto relation = [&](const std::string& key) {
    const Node* node = root.find(key);
    return node ? values.unionMap(*node) : isl::union_map::empty(domain.ctx());
  };
  auto constraints = isl::schedule_constraints::on_domain(domain);
  if (const Node* context = root.find("context"))
    constraints = constraints.set_context(values.set(*context).params());
  return constraints.set_validity(relation("validity"))
      .set_proximity(relation("proximity"))
      .set_coincidence(relation("coincidence"))
      .set_conditional_validity(relation("condition"), relation("conditional_validity"));
}

} // namespace

bool holdsConstraints(const Source& source, const Node& root) {
  return !root.find("child") &&
         (QString::fromStdString(source.path()).endsWith(".sc", Qt::CaseInsensitive) ||
          source.text().find(optionsHeading) != std::string::npos ||
          std::ranges::any_of(constraintKeys, [&](const auto& key) { return root.find(key); }));
}

Schedule readConstraints(Values& values, const Node& root) {
  const Source& source = values.source();
  std::vector<std::string> keys = {"domain"};
  keys.insert(keys.end(), constraintKeys.begin(), constraintKeys.end());
  keys.insert(keys.end(), extraKeys.begin(), extraKeys.end());
  checkKeys(source, root, "schedule constraints", keys);
  const isl::schedule_constraints constraints = constraintsOf(values, root);

  const std::size_t heading = source.text().find(optionsHeading);
  const std::vector<std::string> options = optionsAt(source.text(), heading);
  std::optional<SchedulerOptions> inForce;
  try {
    inForce.emplace(options);
  } catch (const Error& error) {
    source.fail(heading, error.what());
  }
  isl_schedule* schedule = isl_schedule_constraints_compute_schedule(constraints.copy());
  if (!schedule) {
    const Node* validity = root.find("validity");
    source.fail((validity ? *validity : root).position,
                "isl finds no schedule that meets these constraints; look for a cycle in them");
  }
  return {describe(isl::manage(schedule)), constraints.domain(), constraints.context(),
          constraints.validity(), ConstraintsDescription{printed(constraints), options}};
}

} // namespace espalier::isltext
