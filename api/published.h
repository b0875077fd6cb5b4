#pragma once

// The core's snapshots as the public header has them.

#include "api/espalier/results.h"
#include "api/espalier/views.h"
#include "core/engine/engine.h"
#include "core/search/tuning.h"

namespace espalier {

api::Verdict published(const Verdict& verdict);
api::Measurement published(const Measurement& result);
api::Trial published(const TuneTrial& trial);
api::TuneProgress published(const TuneProgress& progress);
api::Tuning published(const TuneResult& result);
api::Region published(const RegionDescription& region);
api::FileContents published(const FileDescription& file);
api::Model published(const ModelView& model);
api::Dependence published(const DependenceRow& row);
api::Suggestion published(const Suggestion& suggestion);

template <typename T>
auto published(const std::vector<T>& items) {
  std::vector<decltype(published(items.front()))> all;
  for (const T& item : items)
    all.push_back(published(item));
  return all;
}

/// isl's nodes if `raw`, and else the loops and statements.
api::TreeNode publishedTree(Engine& engine, const Steps& steps, bool raw, const Cancel& cancel);

} // namespace espalier
