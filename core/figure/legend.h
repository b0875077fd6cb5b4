#pragma once

#include "core/figure/scene.h"

namespace espalier {

/// Writes lines below a picture, each with a sample at its left.
class Legend {
public:
  /// Starts below what the scene holds so far.
  explicit Legend(Scene& scene);

  void add(Dot sample, const std::string& text, bool code = false);
  void add(Arrow sample, const std::string& text);
  void addNote(const std::string& text, Role role = Role::Muted);

private:
  Scene& scene_;
  double y_ = 0;
};

} // namespace espalier
