#include "ui/common/chores.h"

#include <QCoreApplication>
#include <QDeadlineTimer>
#include <QPointer>
#include <QTimer>

#include <deque>

namespace espalier::ui {
namespace {

struct Chore {
  QPointer<QObject> owner;
  std::function<void()> work;
};

std::deque<Chore> chores;

void doSome();

void doSomeSoon() {
  QTimer::singleShot(1, QCoreApplication::instance(), doSome);
}

void doSome() {
  constexpr int sliceMs = 10;
  for (const QDeadlineTimer slice(sliceMs); !chores.empty() && !slice.hasExpired();
       chores.pop_front())
    if (chores.front().owner)
      chores.front().work();
  if (!chores.empty())
    doSomeSoon();
}

} // namespace

void addChore(QObject* owner, std::function<void()> work) {
  if (chores.empty())
    doSomeSoon();
  chores.push_back({owner, std::move(work)});
}

} // namespace espalier::ui
