#pragma once

#include "core/figure/scene.h"

namespace espalier {

struct DiagramNode {
  std::string text;
  std::string badges; ///< A second line, in small type.
  std::string tip;
  std::string target;
  Paint paint = {Role::Muted};
  std::vector<DiagramNode> children;
};

/// Nodes and edges, from the top down. Each node is a Shape with its target.
Scene diagramScene(const DiagramNode& root);

} // namespace espalier
