#include "ui/memory/working_set_view.h"

#include "core/explain/explanation.h"
#include "core/explain/working_set.h"
#include "core/measure/measurement.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QHeaderView>
#include <QPainter>

namespace espalier::ui {
namespace {

QString meaningOf(AccessPattern::Kind kind) {
  switch (kind) {
  case AccessPattern::Kind::Same:
    return "Each iteration uses the same elements again.";
  case AccessPattern::Kind::Contiguous:
    return "Each iteration goes on to the next elements in memory.";
  case AccessPattern::Kind::Strided:
    return "Each iteration jumps, and uses only a little of the cache line that it loads.";
  case AccessPattern::Kind::Blocks:
    return "Each iteration goes on to other whole cache lines.";
  case AccessPattern::Kind::ByData:
    break;
  }
  return "The data decide where each iteration goes.";
}

QString fitText(const MemoryLevels& levels, double bytes) {
  const std::size_t level = levelHolding(levels, bytes);
  if (level + 1 == levels.size())
    return qs(formatBytes(bytes)) + ", exceeds the caches";
  const bool tight = bytes > levels[level].usableBytes();
  return qs(formatBytes(bytes)) + (tight ? ", may not stay in the shared " : ", fits in ") +
         qs(levels[level].name);
}

} // namespace

/// Two bars on one logarithmic scale, which the caches divide.
class WorkingSetView::CacheScale : public QWidget {
public:
  CacheScale() { setAccessibleName("Working set against the caches"); }

  void setSet(const WorkingSet& set) {
    levels_ = set.levels;
    bars_ = {{{"One iteration: " + fitText(levels_, set.iterationBytes), set.iterationBytes},
              {"All iterations: " + fitText(levels_, set.runBytes), set.runBytes}}};
    setAccessibleDescription(bars_[0].first + ". " + bars_[1].first + '.');
    setFixedHeight(fontMetrics().height() * 4);
    update();
  }

protected:
  void paintEvent(QPaintEvent*) override {
    if (levels_.empty())
      return;
    constexpr double beyondCaches = 32;
    const double least = std::log(levels_.front().bytes / beyondCaches);
    const double most = std::log(levels_[levels_.size() - 2].bytes * beyondCaches);
    const auto xOf = [&](double bytes) {
      return width() * std::clamp((std::log(bytes) - least) / (most - least), 0.01, 1.0);
    };
    QPainter painter(this);
    const qreal line = height() / 3.0;
    painter.setFont(scaled(font(), 0.85));
    qreal left = 0;
    for (std::size_t at = 0; const MemoryLevel& level : levels_) {
      const QRectF zone(QPointF(left, 0), QPointF(xOf(level.bytes), height()));
      painter.fillRect(zone.adjusted(0, 0, -1, 0),
                       tint(theme().muted, ++at % 2 == 0 ? 0.14 : 0.07));
      painter.setPen(theme().muted);
      painter.drawText(
          QRectF(zone.topLeft(), QSizeF(zone.width(), line)), Qt::AlignCenter,
          qs(level.name + (at < levels_.size() ? ' ' + formatBytes(level.bytes) : "")));
      left = zone.right();
    }
    painter.setFont(font());
    for (qreal top = line; const auto& [text, bytes] : bars_) {
      painter.fillRect(QRectF(0, top + 1, xOf(bytes), line - 3), tint(theme().accent, 0.35));
      painter.setPen(theme().text);
      painter.drawText(QRectF(4, top, width(), line - 1), Qt::AlignVCenter, text);
      top += line;
    }
  }

private:
  MemoryLevels levels_;
  std::array<std::pair<QString, double>, 2> bars_;
};

WorkingSetView::WorkingSetView(Desk& desk)
    : desk_(desk), job_(desk.lanes.searches), heading_(plainLabel()),
      table_(outline("Strides", {"Access", "Stride", "One iteration", "All"})),
      note_(new EmptyNote(table_)), scale_(new CacheScale), traffic_(plainLabel({}, true)) {
  heading_->setObjectName("workingSetOf");
  traffic_->setObjectName("traffic");
  table_->setRootIsDecorated(false);
  table_->header()->setStretchLastSection(false);
  table_->header()->setSectionResizeMode(QHeaderView::ResizeToContents);
  table_->header()->setSectionResizeMode(0, QHeaderView::Stretch);
  setLayout(column({heading_, scale_, table_, traffic_}, 0, 5));
}

std::string WorkingSetView::subject() const {
  const std::vector<TreeRow>& selected = desk_.selection.rows();
  if (!selected.empty() && selected.back().kind == TreeRow::Kind::Loop)
    return selected.back().target;
  const auto holdsSelected = [&](const TreeRow& row) {
    return row.kind == TreeRow::Kind::Loop &&
           std::ranges::any_of(row.children, [&](const TreeRow& child) {
             return selected.empty() ? child.kind == TreeRow::Kind::Statement
                                     : desk_.selection.contains(child);
           });
  };
  if (const Measurement* run = desk_.runner.explained(); run && selected.empty()) {
    const bool original = !desk_.document.history().canUndo();
    if (const auto& hot = (original ? run->explanation->before : run->explanation->after).hotLoops;
        !hot.empty())
      return hot.front().path;
  }
  const TreeRow* loop = desk_.snapshots.find(holdsSelected);
  return loop ? loop->target : "";
}

void WorkingSetView::refresh() {
  job_.cancel();
  showTraffic();
  if (desk_.snapshots.treePending())
    return;
  const std::string loop = subject();
  if (loop.empty())
    return showProblem("Select a loop to see how it moves through memory.");
  if (desk_.runner.running())
    showProblem("The strides follow when the timing has ended.");
  RunSettings settings = desk_.document.settings();
  if (const Measurement* run = desk_.runner.explained())
    settings.sizes.insert(run->sizes.begin(), run->sizes.end());
  job_.ask(
      [steps = desk_.document.steps(), loop, settings](Engine& engine, const Cancel& cancel) {
        return workingSetOf(engine, steps, loop, settings, cancel);
      },
      [this](const WorkingSet& set) { showSet(set); },
      [this](const QString& problem) { showProblem(capitalised(problem)); });
}

void WorkingSetView::showProblem(const QString& text) {
  heading_->hide();
  scale_->hide();
  table_->clear();
  note_->say(text);
}

void WorkingSetView::showSet(const WorkingSet& set) {
  if (set.accesses.empty())
    return showProblem(qs(set.name) + " touches no array at these sizes.");
  note_->say({});
  heading_->setText(qs(set.name) + " has " + counted(set.iterations, "iteration") +
                    (set.sizes.empty() ? "" : " at " + sizesText(set.sizes)) + '.');
  heading_->show();
  scale_->setSet(set);
  scale_->show();
  table_->clear();
  for (const AccessPattern& access : set.accesses) {
    QTreeWidgetItem* item =
        addRow(table_->invisibleRootItem(),
               {qs(access.text), qs(access.strideText()), qs(formatBytes(access.iterationBytes)),
                qs(formatBytes(access.runBytes))});
    item->setFont(0, codeFont());
    item->setToolTip(1, plainTip(meaningOf(access.kind)));
    // A few lines stay in the cache until the loop around comes back for the rest of them.
    constexpr double fewBytes = 1024;
    if ((access.kind == AccessPattern::Kind::Strided && access.runBytes > fewBytes) ||
        access.kind == AccessPattern::Kind::ByData)
      item->setIcon(1, iconOf(Tone::Caution));
  }
}

void WorkingSetView::showTraffic() {
  const Measurement* run = desk_.runner.measurement();
  QStringList parts;
  if (run && run->explanation)
    for (const Traffic& before : run->explanation->before.roofline.traffic)
      for (const Traffic& after : run->explanation->after.roofline.traffic)
        if (before.level == after.level && before.bytes + after.bytes > 0)
          parts << qs("from " + after.level + ' ' + formatBytes(before.bytes) + " → " +
                      formatBytes(after.bytes));
  traffic_->setText("Estimated traffic of a whole run: " + parts.join(", ") + '.');
  traffic_->setVisible(!parts.isEmpty());
}

} // namespace espalier::ui
