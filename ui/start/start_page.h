#pragma once

#include <QWidget>

#include <functional>

class QBoxLayout;

namespace espalier::ui {

/// What the window shows while no file is open: ways to begin, recent files, lessons and samples.
class StartPage : public QWidget {
public:
  struct Entry {
    QString title;
    QString summary;
    QString tag;
    std::function<void()> open;
    /// For a lesson: how many of its tasks are done, and how many it has.
    std::function<std::pair<int, int>()> progress;
  };

  explicit StartPage(const QList<QAction*>& beginnings);

  void addShelf(const QString& heading, const QList<Entry>& entries);
  void setRecent(const QList<Entry>& entries);

private:
  QBoxLayout* shelves_;
  QBoxLayout* recent_;
};

} // namespace espalier::ui
