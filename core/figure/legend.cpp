#include "core/figure/legend.h"

namespace espalier {
namespace {

constexpr double left = 14;
constexpr double textLeft = left + 32;
constexpr double lineHeight = 19;

} // namespace

Legend::Legend(Scene& scene) : scene_(scene) {
  scene.fit();
  y_ = scene.height - 10;
}

void Legend::add(Dot sample, const std::string& text, bool code) {
  y_ += lineHeight;
  sample.centre = {left + 12, y_};
  sample.radius = 5;
  scene_.dots.push_back(sample);
  scene_.labels.push_back({.at = {textLeft, y_}, .text = text, .code = code});
}

void Legend::add(Arrow sample, const std::string& text) {
  y_ += lineHeight;
  sample.from = sample.control = {left, y_};
  sample.to = {left + 24, y_};
  scene_.arrows.push_back(sample);
  scene_.labels.push_back({{textLeft, y_}, text});
}

void Legend::addNote(const std::string& text, Role role) {
  y_ += lineHeight;
  scene_.labels.push_back({.at = {left, y_}, .text = text, .paint = {role}});
}

} // namespace espalier
