#pragma once

// A picture as plain data, which the window paints and SVG holds. Units are pixels at 100%, and y
// grows downward. Paint the shapes, then the arrows, the dots and the labels.

#include <cstdint>
#include <string>
#include <vector>

namespace espalier {

enum class Role {
  None, ///< Not painted.
  Background,
  Text,
  Muted,
  Grid,
  Surface,   ///< The inside of a node or cell.
  Accent,    ///< Loops, and what runs now.
  Tile,      ///< The inside of a tile.
  Statement, ///< One colour for each Paint::series.
  Dependence,
  Broken,
  Read,
  Write,
  Cached,
};

struct Paint {
  Role role = Role::None;
  int series = 0;
  double opacity = 1;
};

/// As 0xRRGGBB.
std::uint32_t colourOf(const Paint& paint, bool dark);

struct Position {
  double x = 0;
  double y = 0;
};

/// A closed outline.
struct Shape {
  std::vector<Position> corners;
  Paint fill;
  Paint stroke;
  double width = 1;
  double rounding = 0; ///< If not 0, it is a rectangle from corners[0] to corners[2].
  std::string tip;
  std::string target; ///< For a node of a tree, how a step names it.
};

Shape rectangle(Position corner, double width, double height);

/// A quadratic curve, which is straight if `control` lies between its ends.
struct Arrow {
  Position from;
  Position control;
  Position to;
  Paint paint;
  double width = 1;
  bool dashed = false;
  bool head = true;
  int arrow = -1; ///< Its position in Trace::arrows, if it is one of those.

  /// The corners of its head.
  std::vector<Position> headCorners() const;
};

struct Dot {
  /// Statements differ in form too, so that colour is not the only signal.
  enum class Form { Circle, Square, Diamond, Triangle };
  Position centre;
  double radius = 4;
  Form form = Form::Circle;
  Paint paint;
  int point = -1; ///< Its position in Trace::points; -1 in a legend.

  /// Its outline; none for a circle.
  std::vector<Position> corners() const;
};

struct Label {
  enum class Anchor { Start, Middle, End };
  Position at; ///< y is the middle of the line.
  std::string text;
  Anchor anchor = Anchor::Start;
  Paint paint = {Role::Text};
  double size = 12;  ///< In pixels.
  bool code = false; ///< In a fixed-width font, whose letters are taken as 0.6 of `size` wide.
  bool bold = false;

  /// An estimate.
  double width() const;
};

struct Scene {
  std::string title; ///< What it shows, for those who cannot see it.
  double width = 0;
  double height = 0;
  std::vector<Shape> shapes;
  std::vector<Arrow> arrows;
  std::vector<Dot> dots;
  std::vector<Label> labels;

  /// Sets width and height to hold everything, with a margin.
  void fit();
};

/// The text on one line, cut to so many letters.
std::string shortened(const std::string& text, int letters);

/// An <svg> element, which is a whole file too. Text stays text.
std::string toSvg(const Scene& scene, bool dark = false);

/// For the text or an attribute of XML or HTML.
std::string escapeMarkup(const std::string& text);

} // namespace espalier
