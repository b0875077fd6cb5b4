#pragma once

#include <QColor>
#include <QFont>
#include <QIcon>
#include <QObject>

#include <functional>

namespace espalier::ui {

struct Theme {
  bool dark = false;
  QColor window, base, text, muted, faint, border, line, hover, selection, accent;
  QColor good, bad, caution;
  QColor keyword, number, string;
};

/// What a message means for the user. Each tone has a colour and an icon of its own shape.
enum class Tone { Neutral, Good, Bad, Caution };

const Theme& theme();

/// Restyles the whole application, as chores. `large` is the type of the presentation mode.
void applyTheme(bool dark, bool large);

/// Whether the desktop's own colours are dark.
bool desktopIsDark();

/// Calls `restyle` now, and after each applyTheme for as long as `owner` lives.
void followTheme(QObject* owner, const std::function<void()>& restyle);

QFont codeFont();
QFont scaled(QFont font, double factor, bool bold = false);

/// The pane's background with a little of `colour` in it.
QColor tint(const QColor& colour, double amount = 0.13);
QColor colourOf(Tone tone);

/// An icon of resources/icons, drawn in the theme's colour of the moment.
QIcon icon(const QString& name, QColor Theme::* colour = &Theme::text);
QIcon iconOf(Tone tone);

class ThemeNotifier : public QObject {
  Q_OBJECT
Q_SIGNALS:
  void changed();
};

} // namespace espalier::ui
