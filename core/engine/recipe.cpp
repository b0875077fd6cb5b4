#include "core/engine/engine.h"
#include "core/engine/step_line.h"
#include "core/steps/catalog.h"

#include <QRegularExpression>
#include <QString>
#include <QTextStream>

namespace espalier {

Steps splitSteps(const std::string& line) {
  Steps steps(1);
  int depth = 0; // isl's sets have semicolons of their own, inside braces.
  for (const char letter : line) {
    depth += (letter == '{') - (letter == '}');
    // A mark's name is any text, up to the end of the line.
    if (letter == ';' && depth <= 0 && !tidyStep(steps.back()).starts_with("insert-mark "))
      steps.emplace_back();
    else
      steps.back() += letter;
  }
  std::ranges::transform(steps, steps.begin(), tidyStep);
  std::erase(steps, "");
  return steps;
}

std::vector<RecipeLine> parseRecipeLines(const std::string& text) {
  std::vector<RecipeLine> steps;
  const QString all = QTextStream(QByteArray::fromStdString(text)).readAll();
  for (int number = 0; const QString& line : all.split(QRegularExpression("\\R"))) {
    ++number;
    for (const std::string& step : splitSteps(line.section('#', 0, 0).toStdString()))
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
