#pragma once

#include "core/engine/code_views.h"
#include "ui/code/code_view.h"
#include "ui/common/text.h"

namespace espalier::ui {

inline std::vector<CodeView::Fold> foldsOf(const std::vector<Remainder>& remainders) {
  std::vector<CodeView::Fold> folds;
  for (const auto& [first, last, partialTiles] : remainders)
    folds.push_back({first, last,
                     (partialTiles ? "partial tiles, " : "iterations left over, ") +
                         counted(last - first + 1, "line")});
  return folds;
}

} // namespace espalier::ui
