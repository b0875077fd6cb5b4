#pragma once

#include <QObject>

#include <functional>

namespace espalier::ui {

/// Does `work` on the window's thread after the chores before it, unless `owner` is gone by then.
/// Chores are done a few milliseconds at a time, so that a long list does not hold up the window.
void addChore(QObject* owner, std::function<void()> work);

} // namespace espalier::ui
