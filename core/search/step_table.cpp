#include "core/search/step_table.h"

#include "core/search/automatic.h"
#include "core/steps/catalog.h"

namespace espalier {

const StepTable& stepTable() {
  static const StepTable table = [] {
    StepTable all;
    for (const Step& step : catalog())
      all.push_back(&step);
    for (const AutomaticStep& step : automaticSteps())
      all.push_back(&step);
    return all;
  }();
  return table;
}

const StepSignature* signatureOf(const std::string& text) {
  return signatureOf(text, stepTable());
}

StepCall parseStep(const std::string& text) {
  return parseStep(text, stepTable());
}

} // namespace espalier
