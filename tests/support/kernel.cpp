#include "tests/support/kernel.h"

#include "tests/support/paths.h"

namespace espalier::test {

std::shared_ptr<const Input> loadText(const std::string& name, const std::string& text) {
  return load({.path = name, .text = text});
}

std::shared_ptr<const Input> loadSample(const QString& name) {
  return load({.path = sourcePath("samples/" + name).toStdString()});
}

Steps stepsOf(const QString& text) {
  Steps steps;
  for (const QString& step : text.split("; ", Qt::SkipEmptyParts))
    steps.push_back(step.toStdString());
  return steps;
}

} // namespace espalier::test
