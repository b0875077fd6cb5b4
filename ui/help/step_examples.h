#pragma once

// The examples of resources/steps.yaml, and the tooltips and reference page that are made of them.

#include "core/steps/signature.h"

#include <QStringList>

namespace espalier::ui {

/// The top of resources/steps.yaml says what each field holds.
struct StepExample {
  QString use;
  QString kernel;
  QStringList options;
  QString first;
  QString step;
  QString view;
  QString before;
  QString after;
  QString halide, tvm, pluto;
};

/// Every step of the table has one.
const StepExample& exampleOf(const StepSignature& step);

/// Rich text: `status` as plain text if there is one, what the step does, and its example.
QString stepTip(const StepSignature& step, const QString& status = {});

/// The part of docs/steps.md that describes each step, as Markdown.
QString stepReference();

} // namespace espalier::ui
