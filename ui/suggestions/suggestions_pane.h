#pragma once

#include "ui/common/pane.h"
#include "ui/document/desk.h"

namespace espalier::ui {

class EmptyNote;

/// What is worth doing to the selected loop, the best first, each with its reason. Pointing at one
/// previews it, and a click takes it.
class SuggestionsPane : public Pane {
public:
  explicit SuggestionsPane(Desk& desk);

private:
  void refresh() override;
  void addCard(const Suggestion& suggestion, int rank);

  Desk& desk_;
  Job job_;
  QBoxLayout* cards_;
  EmptyNote* note_ = nullptr;
};

} // namespace espalier::ui
