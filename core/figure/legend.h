#pragma once

#include "core/figure/scene.h"

#include <optional>

namespace espalier {

/// A line of a legend. With no sample, it is a note.
struct Caption {
  std::string text;
  std::optional<Dot> dot;
  std::optional<Arrow> arrow;
  std::string code; ///< The statement that `text` names.
};

/// The picture with the captions below it.
Scene withCaptions(Scene picture, const std::vector<Caption>& captions);

/// The text in lines of at most so many letters, broken at spaces where it has any.
std::vector<std::string> wrappedLines(const std::string& text, int letters);

/// Writes lines below a picture, each with a sample at its left. Long ones wrap.
class Legend {
public:
  /// Starts below what the scene holds so far.
  explicit Legend(Scene& scene);

  void add(Dot sample, const std::string& text, bool code = false);
  void add(Arrow sample, const std::string& text);
  void addNote(const std::string& text, Role role = Role::Muted);

private:
  /// Starts on the current line.
  void write(Label label);

  Scene& scene_;
  double y_ = 0;
};

} // namespace espalier
