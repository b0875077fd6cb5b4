#include "core/steps/catalog.h"
#include "core/workspace/engine.h"

#include <QRegularExpression>
#include <QString>
#include <QTextStream>

namespace espalier {

std::vector<RecipeLine> parseRecipeLines(const std::string& text) {
  std::vector<RecipeLine> steps;
  const QString all = QTextStream(QByteArray::fromStdString(text)).readAll();
  for (int number = 0; const QString& line : all.split(QRegularExpression("\\R"))) {
    ++number;
    if (const std::string step = tidyStep(line.section('#', 0, 0).toStdString()); !step.empty())
      steps.push_back({step, number});
  }
  return steps;
}

Steps parseRecipe(const std::string& text) {
  Steps steps;
  for (const RecipeLine& line : parseRecipeLines(text))
    steps.push_back(line.step);
  return steps;
}

} // namespace espalier
