#include "ui/document/notices.h"

#include "core/model/error.h"
#include "ui/common/text.h"

namespace espalier::ui {

Notice describe(const std::string& step, const Verdict& verdict, const QString& verb) {
  const QString name = briefSteps(parseSteps(qs(step)));
  Notice notice{toneOf(verdict), name + ' ' + verb + ' ' + qs(toString(verdict.kind)),
                qs(verdict.reason)};
  if (!notice.detail.isEmpty() && !notice.detail.endsWith('.'))
    notice.detail += '.';
  switch (verdict.kind) {
  case Verdict::Kind::Legal:
    notice.detail = "Every dependence is kept, and every instance runs once.";
    break;
  case Verdict::Kind::Illegal:
    for (const std::string& remark : remarksOn(verdict))
      notice.detail += ' ' + qs(remark);
    break;
  case Verdict::Kind::Unknown:
    notice.title = name + ": the verdict " + verb + " unknown";
    notice.detail = capitalised(notice.detail);
    break;
  case Verdict::Kind::Unchecked:
    notice.detail = "The input has no accesses or dependences to check against. Add them in the "
                    "Model pane.";
    break;
  }
  return notice;
}

Notice describePlan(const Attempt& outcome, const QString& verb) {
  Steps automatic;
  for (const PlannedStep& plan : outcome.plans)
    automatic.push_back(plan.step);
  const QString name = joined(automatic, "; "), notes = joined(outcome.notes(), " ");
  if (outcome.taken.empty())
    return {Tone::Neutral, name + " finds nothing to change", notes};
  Notice notice = describe(name.toStdString(), outcome.taken.back().verdict, verb);
  notice.title += ", in " + counted(outcome.taken.size(), "step");
  if (notice.tone == Tone::Good)
    notice.detail = notes.isEmpty() ? briefSteps(outcome.judged()) : notes;
  else
    notice.detail += ' ' + notes;
  return notice;
}

void Notices::show(Notice notice) {
  standing_ = std::move(notice);
  Q_EMIT changed();
}

void Notices::preview(std::optional<Notice> notice) {
  if (!notice && !preview_)
    return;
  preview_ = std::move(notice);
  Q_EMIT changed();
}

std::function<void(const QString&)> Notices::failure(const QString& title) {
  return [this, title](const QString& message) {
    show(isCancellation(message) ? Notice{Tone::Neutral, "Cancelled", "Your work is as it was."}
                                 : Notice{Tone::Bad, title, message});
  };
}

bool isCancellation(const QString& message) {
  return message == Cancelled().what();
}

} // namespace espalier::ui
