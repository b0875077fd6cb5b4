#include "ui/common/theme.h"

#include "ui/common/chores.h"

#include <QApplication>
#include <QFile>
#include <QFontDatabase>
#include <QIconEngine>
#include <QPainter>
#include <QPixmapCache>
#include <QStyle>
#include <QSvgRenderer>
#include <QWidget>

namespace espalier::ui {
namespace {

const Theme lightTheme{.dark = false,
                       .window = 0xeceef0,
                       .base = 0xffffff,
                       .text = 0x1f252b,
                       .muted = 0x5d6772,
                       .faint = 0x98a1ab,
                       .border = 0xcbd1d8,
                       .line = 0xe6e9ec,
                       .hover = 0xe2e7ec,
                       .selection = 0xd9e8fa,
                       .accent = 0x2166c0,
                       .good = 0x19753d,
                       .bad = 0xc22a2a,
                       .caution = 0x946200,
                       .keyword = 0x7b3db8,
                       .number = 0x0b6f86,
                       .string = 0xa04d12};

const Theme darkTheme{.dark = true,
                      .window = 0x15181c,
                      .base = 0x20242a,
                      .text = 0xdde2e8,
                      .muted = 0x9aa5b1,
                      .faint = 0x66707c,
                      .border = 0x3f4751,
                      .line = 0x2f353d,
                      .hover = 0x303741,
                      .selection = 0x28405e,
                      .accent = 0x70adf8,
                      .good = 0x62cc8a,
                      .bad = 0xff8078,
                      .caution = 0xe5b454,
                      .keyword = 0xc9a2f7,
                      .number = 0x6fd0e0,
                      .string = 0xeba876};

const Theme* current = &lightTheme;

ThemeNotifier& notifier() {
  static ThemeNotifier instance;
  return instance;
}

QByteArray resource(const QString& path) {
  QFile file(path);
  return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
}

QPalette paletteOf(const Theme& colours) {
  QPalette palette(colours.text, colours.window, colours.base, colours.border, colours.border,
                   colours.text, colours.text, colours.base, colours.window);
  palette.setColor(QPalette::Button, colours.dark ? colours.hover : colours.base);
  palette.setColor(QPalette::Highlight, colours.selection);
  palette.setColor(QPalette::HighlightedText, colours.text);
  palette.setColor(QPalette::PlaceholderText, colours.muted);
  palette.setColor(QPalette::Link, colours.accent);
  palette.setColor(QPalette::LinkVisited, colours.muted);
  palette.setColor(QPalette::Shadow, colours.faint);
  palette.setColor(QPalette::Midlight, colours.line);
  palette.setColor(QPalette::AlternateBase, colours.hover);
  for (const auto role : {QPalette::Text, QPalette::WindowText, QPalette::ButtonText})
    palette.setColor(QPalette::Disabled, role, colours.faint);
  return palette;
}

/// It names roles of the palette, so that it need not be read again for another theme.
QString styleSheet() {
  QString sheet = QString::fromUtf8(resource(":/window.qss"));
  const std::pair<const char*, const char*> roles[] = {
      {"@window", "window"},       {"@base", "base"},
      {"@text", "text"},           {"@muted", "link-visited"},
      {"@faint", "shadow"},        {"@border", "mid"},
      {"@line", "midlight"},       {"@hover", "alternate-base"},
      {"@selection", "highlight"}, {"@accent", "link"}};
  for (const auto& [name, role] : roles)
    sheet.replace(name, QString("palette(%1)").arg(role));
  return sheet;
}

/// Widgets under a style sheet keep the font and palette that they were polished with.
void polishAgain(QWidget* widget) {
  widget->ensurePolished();
  widget->style()->unpolish(widget);
  widget->style()->polish(widget);
  QEvent change(QEvent::StyleChange);
  QApplication::sendEvent(widget, &change);
}

class ThemedIcon : public QIconEngine {
public:
  ThemedIcon(QString name, QColor Theme::* colour) : name_(std::move(name)), colour_(colour) {}

  QIconEngine* clone() const override { return new ThemedIcon(name_, colour_); }

  void paint(QPainter* painter, const QRect& rect, QIcon::Mode mode, QIcon::State state) override {
    painter->drawPixmap(rect,
                        pixmap(rect.size() * painter->device()->devicePixelRatio(), mode, state));
  }

  QPixmap pixmap(const QSize& size, QIcon::Mode mode, QIcon::State) override {
    const QString colour = (mode == QIcon::Disabled ? theme().faint : theme().*colour_).name();
    const QString key = name_ + colour + QString::number(size.width());
    QPixmap image;
    if (size.isEmpty() || QPixmapCache::find(key, &image))
      return image;
    image = QPixmap(size);
    image.fill(Qt::transparent);
    QSvgRenderer svg(
        resource(":/icons/" + name_ + ".svg").replace("currentColor", colour.toUtf8()));
    QPainter painter(&image);
    svg.render(&painter);
    painter.end();
    QPixmapCache::insert(key, image);
    return image;
  }

private:
  QString name_;
  QColor Theme::* colour_;
};

} // namespace

const Theme& theme() {
  return *current;
}

bool desktopIsDark() {
  static const bool dark = QApplication::palette().window().color().lightness() < 128;
  return dark;
}

void applyTheme(bool dark, bool large) {
  static const QFont desktopFont = [] {
    desktopIsDark(); // Asked before our palette replaces the desktop's.
    QApplication::setStyle("Fusion");
    return QApplication::font();
  }();
  current = dark ? &darkTheme : &lightTheme;

  QApplication::setPalette(paletteOf(*current));
  QApplication::setFont(scaled(desktopFont, large ? 1.45 : 1));
  if (qApp->styleSheet().isEmpty())
    qApp->setStyleSheet(styleSheet());

  const QWidgetList widgets = QApplication::allWidgets();
  for (const bool visible : {true, false})
    for (QWidget* widget : widgets)
      if (widget->isVisible() == visible)
        addChore(widget, [widget] { polishAgain(widget); });
  // Last, since polishing brings back the font that a widget first had.
  Q_EMIT notifier().changed();
}

void followTheme(QObject* owner, const std::function<void()>& restyle) {
  restyle();
  QObject::connect(&notifier(), &ThemeNotifier::changed, owner,
                   [owner, restyle] { addChore(owner, restyle); });
}

QFont codeFont() {
  QFont font = QFontDatabase::systemFont(QFontDatabase::FixedFont);
  font.setStyleHint(QFont::Monospace);
  font.setPointSizeF(QApplication::font().pointSizeF());
  return font;
}

QFont scaled(QFont font, double factor, bool bold) {
  font.setPointSizeF(font.pointSizeF() * factor);
  font.setBold(bold);
  return font;
}

QColor tint(const QColor& colour, double amount) {
  const QColor& base = theme().base;
  return QColor::fromRgbF(std::lerp(base.redF(), colour.redF(), amount),
                          std::lerp(base.greenF(), colour.greenF(), amount),
                          std::lerp(base.blueF(), colour.blueF(), amount));
}

QColor colourOf(Tone tone) {
  const QColor colours[] = {theme().muted, theme().good, theme().bad, theme().caution};
  return colours[static_cast<int>(tone)];
}

QIcon icon(const QString& name, QColor Theme::* colour) {
  return QIcon(new ThemedIcon(name, colour));
}

QIcon iconOf(Tone tone) {
  const QIcon icons[] = {icon("info", &Theme::muted), icon("legal", &Theme::good),
                         icon("illegal", &Theme::bad), icon("warning", &Theme::caution)};
  return icons[static_cast<int>(tone)];
}

} // namespace espalier::ui
