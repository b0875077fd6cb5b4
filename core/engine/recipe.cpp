#include "core/engine/engine.h"
#include "core/engine/step_line.h"
#include "core/search/step_table.h"

#include <QRegularExpression>
#include <QString>
#include <QTextStream>

namespace espalier {
namespace {

/// Whether the step takes any text up to the end of the line, as for the name of a mark.
bool endsInText(const std::string& step) {
  const StepSignature* signature = signatureOf(step);
  return signature && !signature->arguments.empty() &&
         signature->arguments.back().kind == ArgumentKind::Text;
}

} // namespace

Steps splitSteps(const std::string& line) {
  Steps steps(1);
  int depth = 0; // isl's sets have semicolons of their own, inside braces.
  for (const char letter : line) {
    depth += (letter == '{') - (letter == '}');

    if (letter == ';' && depth <= 0 && !endsInText(steps.back()))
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

} // namespace espalier
