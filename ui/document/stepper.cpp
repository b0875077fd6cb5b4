#include "ui/document/stepper.h"

#include "ui/common/text.h"

namespace espalier::ui {

Stepper::Stepper(Lanes& lanes, Document& document, Notices& notices)
    : lane_(lanes.verdicts), document_(document), notices_(notices), preparing_(lanes.verdicts),
      judging_(lanes.verdicts), repairing_(lanes.searches) {
  connect(&document, &Document::subjectChanged, this, [this] {
    preparing_.start(
        [](Engine* engine, const Cancel& cancel) {
          if (engine)
            engine->prepare(cancel);
          return [] {};
        },
        notices_.failure("The region cannot be analysed"));
  });
  connect(&document, &Document::stateChanged, this, [this] {
    judging_.cancel();
    waiting_.clear();
    whenTaken_ = {};
    describeState();
  });
}

void Stepper::take(const Steps& steps, const Steps& forced) {
  if (steps.empty() || !document_.region())
    return;
  if (!document_.workspace().offersRepairs() && std::ranges::any_of(steps, isAutomatic))
    return notices_.show({Tone::Caution,
                          "This lesson offers no automatic steps",
                          "Work the steps out yourself.",
                          {{"Dismiss", [this] { describeState(); }}}});
  if (pending())
    waiting_.push_back({steps, forced});
  else
    judge(document_.history().current(), {steps, forced});
}

void Stepper::takeFrom(int state, const Steps& steps, const Steps& forced) {
  waiting_.clear();
  whenTaken_ = {};
  judge(state, {steps, forced});
}

void Stepper::rewrite(int state, const Steps& replacement) {
  const History& history = document_.history();
  // One edits a step by going to it, so the later steps are those that redo would take.
  History ahead = history;
  while (ahead.canRedo())
    ahead.redo();
  const Replay replay = ahead.rewrite(state, replacement);
  Steps forced;
  for (const int passed : history.pathTo(ahead.current()))
    if (const HistoryState& at = history.at(passed); at.refused())
      forced.push_back(at.step);
  judge(replay.from, {replay.steps, forced});
}

void Stepper::explainInterruption() {
  const History& history = document_.history();
  if (!history.interrupted())
    return;
  const std::vector<int> path = history.pathTo(*history.interrupted());
  const auto next = std::ranges::find(path, history.current()) + 1;
  if (history.at(*next).stale())
    return explainStale(history, *next);
  // Taking the step again refuses it, with its witness and repairs.
  Steps steps, forced;
  for (auto state = next; state != path.end() && !history.at(*state).stale(); ++state) {
    steps.push_back(history.at(*state).step);
    if (history.at(*state).forced)
      forced.push_back(steps.back());
  }
  take(steps, forced);
}

void Stepper::explainStale(const History& history, int state) {
  const HistoryState& at = history.at(state);
  explainStale(briefSteps({at.step}) + " no longer applies",
               capitalised(qs(at.whyStale)) +
                   ". History keeps it as stale, and it comes back when it applies again.");
}

void Stepper::explainStale(const QString& title, const QString& detail) {
  const Choice dismiss{"Dismiss", [this] { describeState(); }};
  const auto ask = [this, dismiss] {
    notices_.show(
        {Tone::Caution,
         "Forget all stale steps, timings and sizes?",
         "They go from every region, with the earlier versions of the source that they "
         "belong to. This cannot be undone.",
         {{"Forget them", [this] { document_.forgetStale(); }}, {"Keep them", dismiss.act}}});
  };
  describeState();
  notices_.show({Tone::Caution, title, detail, {{"Forget what is stale…", ask}, dismiss}});
}

Replay Stepper::unjudged() const {
  if (!pending())
    return {};
  Replay replay{from_, request_.steps};
  for (const StepRequest& request : waiting_)
    replay.steps = concatenated(replay.steps, request.steps);
  return replay;
}

const Witness* Stepper::witness() const {
  const std::optional<Verdict>& verdict = refusal_ ? refusal_->verdict : document_.verdict();
  return verdict && verdict->witness ? &*verdict->witness : nullptr;
}

void Stepper::judge(int from, const StepRequest& request) {
  from_ = from;
  request_ = request;
  activity_.clear();
  judging_.ask(
      [this, lane = &lane_, before = document_.history().stepsTo(from), request,
       settings = document_.settings()](Engine& engine, const Cancel& cancel) {
        const Progress progress = [&](const std::string& activity, double) {
          lane->send(
              [this, activity] {
                activity_ = QString::fromStdString(activity);
                Q_EMIT progressed();
              },
              cancel);
        };
        return attempt(engine, before, request, settings, cancel, progress);
      },
      [this, from](const Attempt& outcome) { conclude(from, outcome); },
      [this](const QString& message) {
        waiting_.clear();
        whenTaken_ = {};
        notices_.failure("The step could not be judged")(message);
      });
}

void Stepper::conclude(int from, const Attempt& outcome) {
  std::deque<StepRequest> waiting = std::exchange(waiting_, {});
  std::function<void()> next = std::exchange(whenTaken_, {});
  document_.advance(from, outcome);
  if (outcome.stop) {
    notes_ = joined(outcome.notes(), " ");
    return refuse(*outcome.stop);
  }
  if (!outcome.plans.empty()) {
    describeState();
    Notice notice = describePlan(outcome);
    if (outcome.taken.size() > 1)
      notice.choices.push_back({"Undo all", [this, from] { document_.goTo(from); }});
    notice.choices.push_back({"Dismiss", [this] { describeState(); }});
    notices_.show(notice);
  } else if (!outcome.taken.empty()) {
    Notice notice = notices_.standing();
    notice.aside = "Checked in " + duration(outcome.taken.back().ms / 1000);
    notices_.show(notice);
  }
  if (!outcome.taken.empty())
    Q_EMIT stepped();
  for (const StepRequest& request : waiting)
    take(request.steps, request.forced);
  if (pending())
    whenTaken_ = std::move(next);
  else if (next)
    next();
}

void Stepper::refuse(const Attempt::Stop& stop) {
  refusal_ = stop;
  showRefusal(std::nullopt);
  Q_EMIT refusalChanged(); // First, so that the figure does not wait for the repairs.
  if (!document_.workspace().offersRepairs())
    return;
  repairing_.ask(
      [before = document_.steps(), step = stop.step](Engine& engine, const Cancel& cancel) {
        return engine.repairs(before, step, cancel);
      },
      [this](const std::vector<Steps>& repairs) { showRefusal(repairs); },
      [this](const QString&) { showRefusal(std::vector<Steps>()); });
}

void Stepper::showRefusal(const std::optional<std::vector<Steps>>& repairs) {
  const Attempt::Stop& stop = *refusal_;
  Notice notice = stop.verdict ? describe(stop.step, *stop.verdict)
                               : Notice{Tone::Caution, briefSteps({stop.step}) + " does not apply",
                                        qs(stop.whyNot)};
  if (!notes_.isEmpty())
    notice.detail += ' ' + notes_;
  if (!stop.rest.empty())
    notice.detail += " Still to come: " + briefSteps(stop.rest);
  for (const Steps& repair : repairs.value_or(std::vector<Steps>()))
    notice.choices.push_back({joined(repair, "; "),
                              [this, all = concatenated(repair, stop.rest),
                               forced = request_.forced] { take(all, forced); },
                              repair});
  const Steps again = concatenated({stop.step}, stop.rest);
  if (stop.verdict && stop.verdict->kind == Verdict::Kind::Unknown)
    notice.choices.push_back({"Allow " + QString::number(document_.timeLimit() * 4) + " s",
                              [this, again, forced = request_.forced] {
                                document_.setTimeLimit(document_.timeLimit() * 4);
                                take(again, forced);
                              }});
  if (stop.verdict)
    notice.choices.push_back(
        {"Apply anyway", [this, again, forced = concatenated(request_.forced, {stop.step})] {
           take(again, forced);
         }});
  notice.choices.push_back({"Dismiss", [this] { describeState(); }});
  if (!document_.workspace().offersRepairs())
    notice.aside = "This lesson offers no repairs.";
  else if (!repairs)
    notice.aside = "Looking for repairs…";
  else if (!repairs->empty())
    notice.aside = "Try:";
  else if (stop.verdict)
    notice.aside = "No repair was found.";
  notices_.show(notice);
}

void Stepper::describeState() {
  repairing_.cancel();
  if (std::exchange(refusal_, std::nullopt))
    Q_EMIT refusalChanged();
  const RegionDescription* region = document_.region();
  if (!region)
    return notices_.show({});
  if (!document_.verdict())
    return notices_.show(
        {Tone::Neutral, "The original order",
         "Select a loop, then choose a step from the toolbar or its context menu. " +
             capitalised(qs(region->note))});

  Notice notice = describe(document_.steps().back(), *document_.verdict());
  const History& history = document_.history();
  const auto reassociates = [](const std::string& step) { return step.starts_with("reassociate"); };
  if (notice.tone == Tone::Good && std::ranges::any_of(document_.steps(), reassociates))
    notice.detail =
        "A reassociated sum may take its terms in any order. Every other dependence is kept.";
  if (const auto& plan = history.at(history.current()).plan; plan && notice.tone == Tone::Good)
    notice.title =
        describe(plan->name, *document_.verdict()).title + ", in " + counted(plan->steps(), "step");
  if (document_.verdict()->refused()) {
    notice.title += history.at(history.current()).forced ? ", and was applied anyway"
                                                         : " since the source changed";
    notice.aside = "A later step can mend it.";
    notice.choices = {{"Undo", [this] { document_.undo(); }}};
  }
  notices_.show(notice);
}

} // namespace espalier::ui
