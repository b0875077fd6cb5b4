#include "core/figure/legend.h"

#include <QString>

namespace espalier {
namespace {

constexpr double left = 14;
constexpr double textLeft = left + 32;
constexpr double lineHeight = 19;
constexpr int lettersInLine = 76;

} // namespace

std::vector<std::string> wrappedLines(const std::string& text, int letters) {
  std::vector<std::string> lines;
  QString rest = QString::fromStdString(text).simplified();
  while (rest.size() > letters) {
    const qsizetype space = rest.lastIndexOf(' ', letters);
    const qsizetype end = space > 0 ? space : letters;
    lines.push_back(rest.left(end).toStdString());
    rest = rest.mid(end).trimmed();
  }
  lines.push_back(rest.toStdString());
  return lines;
}

Scene withCaptions(Scene picture, const std::vector<Caption>& captions) {
  if (captions.empty())
    return picture;
  Legend legend(picture);
  for (const Caption& caption : captions)
    if (caption.dot)
      legend.add(*caption.dot, caption.text + (caption.code.empty() ? "" : ": " + caption.code),
                 true);
    else if (caption.arrow)
      legend.add(*caption.arrow, caption.text);
    else
      legend.addNote(caption.text);
  picture.fit();
  return picture;
}

Legend::Legend(Scene& scene) : scene_(scene) {
  scene.fit();
  y_ = scene.height - 10;
}

void Legend::add(Dot sample, const std::string& text, bool code) {
  y_ += lineHeight;
  sample.centre = {left + 12, y_};
  sample.radius = 5;
  scene_.dots.push_back(sample);
  write({.at = {textLeft, y_}, .text = text, .code = code});
}

void Legend::add(Arrow sample, const std::string& text) {
  y_ += lineHeight;
  sample.from = sample.control = {left, y_};
  sample.to = {left + 24, y_};
  scene_.arrows.push_back(sample);
  write({{textLeft, y_}, text});
}

void Legend::addNote(const std::string& text, Role role) {
  y_ += lineHeight;
  write({.at = {left, y_}, .text = text, .paint = {role}});
}

void Legend::write(Label label) {
  for (const std::string& line : wrappedLines(label.text, lettersInLine)) {
    y_ = label.at.y;
    label.text = line;
    scene_.labels.push_back(label);
    label.at.y += lineHeight - 3;
  }
}

} // namespace espalier
