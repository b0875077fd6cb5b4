#include "ui/space/space_pane.h"

#include "core/engine/figures.h"
#include "core/engine/small_tiles.h"
#include "core/figure/nest.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/figure/playback_bar.h"
#include "ui/figure/scene_captions.h"
#include "ui/space/axis_controls.h"
#include "ui/space/space_picture.h"

#include <QMenu>
#include <QRegularExpression>

namespace espalier::ui {
namespace {

bool hasTiles(const Trace& trace) {
  return std::ranges::any_of(trace.points, [](const TracePoint& point) { return point.tile >= 0; });
}

/// The innermost loop around the statement's row, or null.
const TreeRow* loopAround(const std::vector<TreeRow>& rows, const TreeRow& statement) {
  const auto holds = [&](const TreeRow& row) {
    return row.kind == TreeRow::Kind::Loop && findRow(row.children, [&](const TreeRow& inner) {
             return inner.path == statement.path && inner.target == statement.target;
           });
  };
  const TreeRow* loop = nullptr;
  for (const TreeRow* inner = findRow(rows, holds); inner; inner = findRow(inner->children, holds))
    loop = inner;
  return loop;
}

} // namespace

SpacePane::SpacePane(Desk& desk)
    : Pane("space", "Iterations"), desk_(desk), captions_(new SceneCaptions("Figure captions")),
      picture_(new SpacePicture(desk, captions_)), sizes_(lineEdit("Sizes of the figure", "Sizes")),
      wholeTiles_(toolButton("Whole tiles", "Draw each tile as one shape, with its order, its "
                                            "wavefront and the tiles that wait for it")),
      axes_(new AxisControls([this] { draw(); }, holding(row({sizes_, wholeTiles_})))),
      playback_(playbackBar(desk.playback, "the iterations")), remark_(plainLabel()),
      allNests_(picture_->menu()->addAction("All Nests")),
      original_(picture_->menu()->addAction("Original Coordinates")),
      dependences_(picture_->menu()->addAction("Dependences")),
      order_(picture_->menu()->addAction("Line of Execution")), tracing_(desk.lanes.searches),
      narrowing_(desk.lanes.drawing) {
  for (QAction* option : {allNests_, original_, dependences_, order_})
    option->setCheckable(true);
  dependences_->setChecked(true);
  wholeTiles_->setCheckable(true);
  sizes_->setToolTip("Sizes to draw, such as n = 12, or one number for all; then Enter. Left "
                     "empty, they are chosen.");
  remark_->setWordWrap(false);
  remark_->setObjectName("figureRemark");
  lingering_.setSingleShot(true);
  lingering_.setInterval(150);

  addTool(remark_);
  addTool(picture_->menuButton());

  setBody(column({axes_, picture_, captions_, playback_}, 5, 2));
  followTheme(this, [this] { showRemark(); });

  for (const QAction* option : {allNests_, original_})
    connect(option, &QAction::toggled, this, [this] { showStatements(wantedStatements()); });
  connect(dependences_, &QAction::toggled, this, &SpacePane::draw);
  connect(order_, &QAction::toggled, this, &SpacePane::draw);
  connect(wholeTiles_, &QToolButton::toggled, this, [this] {
    desk_.playback.seek(-1);
    invalidate();
    if (!desk_.playback.sizes().empty())
      showStatements(wantedStatements());
  });
  connect(sizes_, &QLineEdit::returnPressed, this, &SpacePane::submitSizes);
  followDesk();
}

void SpacePane::followDesk() {
  const Desk& desk = desk_;
  connect(&desk.playback, &Playback::outdated, this, [this] {
    playbackTraced_ = false;
    tracing_.cancel();
    subject_.reset();
    invalidate();
  });
  connect(&desk.playback, &Playback::traced, this, [this] {
    if (sizesAreOptions_ && desk_.playback.trace()->reduced && !desk_.playback.sizes().empty())
      return desk_.playback.setSizes({});
    playbackTraced_ = true;
    if (subject_ && !desk_.playback.trace()->points.empty())
      return;
    whole_ = desk_.playback.trace();
    showStatements(wantedStatements());
  });
  connect(&desk.playback, &Playback::ticked, this, &SpacePane::followPlayback);
  connect(&desk.selection, &Selection::changed, this, &SpacePane::invalidate);
  connect(&desk.preview, &Preview::changed, this, [this] {
    if (desk_.preview.state().empty())
      lingering_.start();
    else
      invalidate();
  });
  connect(&lingering_, &QTimer::timeout, this, [this] {
    if (desk_.stepper.pending())
      lingering_.start();
    else
      invalidate();
  });
  connect(&desk.loader, &Loader::opened, this, [this] {
    const Opening& opening = desk_.loader.opening();
    Sizes sizes = opening.lesson ? opening.lesson->sizes : opening.sizes;
    // Sizes that were meant for timing would fill the figure with points too small to tell apart.
    if (!opening.lesson)
      std::erase_if(sizes, [](const auto& size) { return size.second > 100; });
    sizesAreOptions_ = !opening.lesson;
    desk_.playback.setSizes(sizes);
    // A lesson compares its nests with each other.
    allNests_->setChecked(opening.lesson != nullptr);
    wholeTiles_->setChecked(false);
  });
}

void SpacePane::refresh() {
  desk_.playback.want();
  const Sizes& sizes = desk_.playback.sizes();
  const Steps& previewed = desk_.preview.state();
  const Subject wanted{previewed.empty() ? desk_.playback.steps() : previewed, !previewed.empty(),
                       wholeTiles_->isChecked() && sizes.empty()};
  const auto show = [this](const std::shared_ptr<const Trace>& trace) {
    whole_ = trace;
    showStatements(wantedStatements());
  };
  if (!wanted.previewed && !wanted.manyTiles) {
    tracing_.cancel();
    subject_.reset();
    if (playbackTraced_ && whole_ != desk_.playback.trace())
      return show(desk_.playback.trace());
  } else if (subject_ != wanted) {
    subject_ = wanted;
    return tracing_.ask(
        [wanted, sizes](Engine& engine, const Cancel& cancel) {
          return std::make_shared<const Trace>(
              sizes.empty() ? traceWithSmallTiles(engine, wanted.steps, cancel, wanted.manyTiles)
                            : traceState(engine, wanted.steps, {sizes}, cancel));
        },
        show,
        [this, show](const QString&) {
          subject_.reset();
          show(desk_.playback.trace());
        });
  }
  if (const Names names = wantedStatements(); playbackTraced_ && names != names_)
    showStatements(names);
}

SpacePane::Names SpacePane::wantedStatements() const {
  if (allNests_->isChecked())
    return {};
  // A fault is shown wherever it is.
  Names names;
  for (const TraceArrow& arrow : whole_->arrows)
    if (arrow.witness)
      for (const int point : {arrow.source, arrow.sink})
        names.insert(whole_->statements[whole_->points[point].statement].name);
  if (!names.empty())
    return inSameNests(*whole_, names);

  for (const TreeRow& row : desk_.selection.rows()) {
    const TreeRow* nest = &row;
    if (row.kind == TreeRow::Kind::Statement) {
      // A click on a dot selects its statement, and must not take the other dots away.
      if (names_.contains(row.target))
        names.insert(names_.begin(), names_.end());
      nest = loopAround(desk_.snapshots.tree()->loops, row);
    }
    if (!nest)
      return {};
    names.insert(nest->statements.begin(), nest->statements.end());
  }
  // The arrows of a copy would hide those of the work that it serves.
  const auto isCopy = [&](const std::string& name) {
    return std::ranges::none_of(desk_.document.region()->statements, [&](const StatementInfo& own) {
      return name.starts_with(own.name);
    });
  };
  if (desk_.document.region() && !std::ranges::all_of(names, isCopy))
    std::erase_if(names, isCopy);
  // What a previewed step brings into the nest belongs to the picture.
  if (subject_ && subject_->previewed && !names.empty()) {
    const Names before = inSameNests(*desk_.playback.trace(), names);
    for (const std::string& name : inSameNests(*whole_, names))
      if (!before.contains(name))
        names.insert(name);
  }
  return names;
}

/// The figure goes where the playback is.
void SpacePane::followPlayback() {
  const Trace& trace = *desk_.playback.trace();
  const auto now =
      std::ranges::equal_range(trace.points, desk_.playback.tick(), {}, &TracePoint::tick);
  if (!inView() || now.empty() || whole_ != desk_.playback.trace())
    return;
  const TracePoint& point =
      desk_.playback.atFault() ? trace.points[trace.stale->point] : now.front();
  if (const std::string& name = trace.statements[point.statement].name;
      !names_.empty() && !names_.contains(name))
    showStatements(inSameNests(trace, {name}));
  else if (!narrowing_.pending())
    axes_->follow(*drawn_, point);
}

void SpacePane::showStatements(const Names& names) {
  names_ = names;
  narrowing_.start(
      [this, names, whole = whole_, transformed = !original_->isChecked(),
       tiles = wholeTiles_->isChecked()](Engine*, const Cancel&) {
        auto part = std::make_shared<const Trace>(onlyStatements(*whole, names, tiles));
        if (part->points.empty())
          part = whole;
        return [this, part, axes = axesOf(*part, transformed),
                view = defaultView(*part, transformed)] {
          drawn_ = part;
          axes_->setAxes(axes, view, !part->points.empty() && !part->stale);
          showControls(*part);
          draw();
        };
      },
      [this](const QString& problem) { picture_->setEmpty(problem); });
}

void SpacePane::showControls(const Trace& trace) {
  const bool chosen = desk_.playback.sizes().empty();
  if (!sizes_->hasFocus() || !sizes_->isModified())
    sizes_->setText(chosen ? QString() : sizesText(trace.sizes));
  axes_->setHidden(trace.statements.empty() && chosen);
  wholeTiles_->setVisible(wholeTiles_->isChecked() || hasTiles(trace));
  playback_->setHidden(wholeTiles_->isChecked());
  showRemark();
}

void SpacePane::showRemark() {
  const bool previewed = subject_ && subject_->previewed;
  const bool refused = !previewed && desk_.playback.showsRefusal();
  const bool part = drawn_->points.size() < whole_->points.size();
  remark_->setText(previewed ? "Preview" : refused ? "as refused" : part ? "selected nest" : "");
  remark_->setToolTip(refused ? "The figure shows the schedule that was refused"
                      : part  ? "Select another loop, or choose All Nests among the options"
                              : "");
  setTextColour(remark_, refused ? theme().bad : theme().muted);
}

void SpacePane::draw() {
  SpaceView view = axes_->view();
  view.dependences = dependences_->isChecked();
  view.order = order_->isChecked();
  view.wholeTiles = wholeTiles_->isChecked();
  picture_->draw(drawn_, view);
}

void SpacePane::submitSizes() {
  static const QRegularExpression setting(R"((?:([^\s=,]+)\s*=\s*)?(-?\d{1,9}))");
  Sizes sizes;
  for (const QRegularExpressionMatch& match : setting.globalMatch(sizes_->text()))
    for (const Parameter& parameter :
         desk_.document.region() ? desk_.document.region()->parameters : std::vector<Parameter>())
      if (match.captured(1).isEmpty() ||
          match.captured(1) == qs(parameter.name)) // A bare number sets all.
        sizes[parameter.name] = match.captured(2).toLong();
  sizes_->setText(sizesText(sizes));
  sizesAreOptions_ = false;
  desk_.playback.setSizes(sizes);
}

} // namespace espalier::ui
