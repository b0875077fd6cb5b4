#include "core/steps/catalog.h"
#include "core/workspace/engine.h"

#include <QString>
#include <QTextStream>

namespace espalier {

std::vector<RecipeLine> parseRecipeLines(const std::string& text) {
  std::vector<RecipeLine> steps;
  QTextStream stream(QByteArray::fromStdString(text));
  QString line;
  for (int number = 1; stream.readLineInto(&line); ++number)
    if (const std::string step = tidyStep(line.section('#', 0, 0).toStdString()); !step.empty())
      steps.push_back({step, number});
  return steps;
}

Steps parseRecipe(const std::string& text) {
  Steps steps;
  for (const RecipeLine& line : parseRecipeLines(text))
    steps.push_back(line.step);
  return steps;
}

} // namespace espalier
