#include "ui/document/search.h"

#include "ui/common/text.h"

namespace espalier::ui {

Search::Search(QString name, Lanes& lanes, Document& document, Stepper& stepper, Runner& runner)
    : name_(std::move(name)), lane_(lanes.measuring), document_(document), stepper_(stepper),
      runner_(runner), job_(lanes.measuring) {
  connect(&document, &Document::codeChanged, this, [this] {
    from_ = History::original;
    forget();
    cancel();
  });
}

void Search::begin(int from, const Work& work) {
  if (!runner_.lendTo(name_)) {
    problem_ = runner_.whyLent();
    Q_EMIT changed();
    return;
  }
  forget();
  from_ = from;
  job_.ask(
      [this, work, lane = &lane_, before = before()](Engine& engine, const Cancel& cancel) {
        const Report report = [&](const std::string& activity, double fraction,
                                  const Lane::Reply& keep) {
          lane->send(
              [=, this] {
                keep();
                activity_ = capitalised(qs(activity));
                fraction_ = fraction;
                Q_EMIT changed();
              },
              cancel);
        };
        return work(engine, before, report, cancel);
      },
      [this](const Lane::Reply& keep) {
        keep();
        end();
      },
      [this](const QString& message) { end(isCancellation(message) ? "" : message); });
  problem_.clear();
  activity_ = "Preparing";
  fraction_ = 0;
  Q_EMIT changed();
}

void Search::cancel() {
  job_.cancel();
  end();
}

void Search::end(const QString& problem) {
  problem_ = capitalised(problem);
  runner_.takeBackFrom(name_);
  Q_EMIT changed();
}

void Search::take(const Steps& steps, const Steps& forced) {
  stepper_.takeFrom(from_, steps, forced);
}

} // namespace espalier::ui
