#include "ui/code/code_pane.h"

#include "ui/code/assembly_view.h"
#include "ui/code/code_view.h"
#include "ui/code/remainder_folds.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"

#include <QApplication>
#include <QClipboard>
#include <QSplitter>

namespace espalier::ui {
namespace {

/// Whether the innermost of the rows that holds `line` has a hundredth of the time.
bool takesTime(const Shares& shares, const std::vector<AstRow>& rows, int line,
               bool outer = false) {
  for (const AstRow& row : rows)
    if (row.firstLine <= line && line <= row.lastLine) {
      double share = 0;
      for (auto at = shares.lines.lower_bound(row.firstLine);
           at != shares.lines.upper_bound(row.lastLine); ++at)
        share += at->second;
      return takesTime(shares, row.children, line, share >= 0.01);
    }
  return outer;
}

} // namespace

CodePane::CodePane(Desk& desk)
    : Pane("code", "Code"), desk_(desk),
      view_(new CodeView("Generated code", CodeView::WidgetWidth)), note_(new EmptyNote(view_)),
      status_(plainLabel({}, true)) {
  status_->setWordWrap(false);
  QToolButton* copy = toolButton("Copy code", "Copy the code", icon("copy", &Theme::muted));
  addTool(status_);
  addTool(view_->menuButton());
  addTool(copy);
  setBody(column({withAssembly()}));

  connect(copy, &QToolButton::clicked, this,
          [this] { QApplication::clipboard()->setText(qs(desk_.snapshots.code().text())); });
  connect(&desk.snapshots, &Snapshots::codeChanged, this, &CodePane::invalidate);
  connect(&desk.preview, &Preview::changed, this, &CodePane::invalidate);
  connect(&desk.document, &Document::historyChanged, this, &CodePane::invalidate);
  connect(&desk.selection, &Selection::changed, this, &CodePane::showSelection);
  connect(view_, &CodeView::linePicked, this, [this](size_t line) {
    const std::vector<CodeLine>& lines = desk_.snapshots.code().lines;
    if (line < lines.size())
      desk_.selection.selectInCode(lines[line].loop, lines[line].statement);
  });
}

QWidget* CodePane::withAssembly() {
  assembly_ = new AssemblyView;
  auto* both = new QSplitter;
  both->setHandleWidth(1);
  both->setChildrenCollapsible(false);
  both->addWidget(withShares(desk_, view_, SharesOf::GeneratedCode));
  both->addWidget(assembly_);
  assembly_->hide();
  QToolButton* toggle = toolButton("Assembly", "Show the instructions of the timed build");
  toggle->setCheckable(true);
  addTool(toggle);
  connect(toggle, &QToolButton::toggled, this, [this, both](bool shown) {
    assembly_->setVisible(shown);
    both->setSizes({both->width() / 2, both->width() / 2});
    if (shown)
      showHotLoop();
  });

  // These are queued, so that they follow the marks which a change of the selection makes.
  const auto follow = [this](int line) {
    if (assembly_->isVisible())
      assembly_->showLines({line});
  };
  connect(view_, &CodeView::linePicked, this, follow, Qt::QueuedConnection);
  connect(
      &desk_.selection, &Selection::changed, this,
      [this] {
        if (assembly_->isVisible() && !view_->hasFocus())
          assembly_->showLines(selectedLines());
      },
      Qt::QueuedConnection);
  assembly_->picked = [this](int line) { view_->setMarkedLines({line}); };
  return both;
}

/// With all that is inside the selected loops.
std::set<int> CodePane::selectedLines() const {
  std::set<int> lines;
  const std::function<void(const AstRow&)> visit = [&](const AstRow& row) {
    if (!desk_.selection.covers(row.loop, row.statement))
      std::ranges::for_each(row.children, visit);
    else
      for (int line = row.firstLine; line <= row.lastLine; ++line)
        lines.insert(line);
  };
  std::ranges::for_each(desk_.snapshots.code().ast, visit);
  return lines;
}

void CodePane::refresh() {
  const auto textOf = [](const Listing& listing) { return qs(listing.text()).trimmed(); };
  const std::optional<Listing>& previewed = desk_.preview.code();
  if (previewed)
    view_->setDifference(textOf(desk_.snapshots.code()), textOf(*previewed));
  else
    view_->setCode(textOf(desk_.snapshots.code()));
  if (!previewed)
    view_->setFolds(foldsOf(desk_.snapshots.remainders()));
  status_->setText(previewed ? "Preview" : desk_.snapshots.codePending() ? "Generating…" : "");
  note_->say(capitalised(desk_.snapshots.codeProblem()));
  showSelection();
  showRemarks();
}

void CodePane::showSelection() {
  std::set<int> marked;
  const std::vector<CodeLine>& lines = desk_.snapshots.code().lines;
  if (!desk_.preview.code() && !desk_.snapshots.codePending())
    for (size_t line = 0; line < lines.size(); ++line)
      if (desk_.selection.covers(lines[line].loop, lines[line].statement))
        marked.insert(line);
  if (marked != view_->markedLines()) // Marking scrolls to them.
    view_->setMarkedLines(marked);
}

void CodePane::showRemarks() {
  const Measurement* explained = explanationOfCode(desk_);
  const std::shared_ptr<const Explanation> explanation =
      explained ? explained->explanation : nullptr;
  std::map<int, CodeView::Note> notes;
  const Measurement* measurement = desk_.runner.measurement();
  if (measurement && (explained || !measurement->explanation) && !desk_.preview.code() &&
      !desk_.snapshots.codePending())
    for (const Remark& remark : measurement->remarks) {
      // A tick on a loop that hardly runs would point the wrong way.
      const bool matters = !explanation || takesTime(explanation->after.shares,
                                                     desk_.snapshots.code().ast, remark.line);
      notes[remark.line] = {remark.vectorised && matters ? Tone::Good : Tone::Neutral,
                            qs(remark.text), qs(remark.text)};
    }
  view_->setNotes(notes);

  assembly_->setExplanation(explanation);
  if (std::exchange(shownRun_, explanation).lock() != explanation && !view_->hasFocus())
    showHotLoop();
}

/// That of the selection, if it has one, and else the hottest.
void CodePane::showHotLoop() {
  if (const int line = assembly_->showHotLoop(selectedLines()); line >= 0)
    view_->scrollTo(line - 2);
}

} // namespace espalier::ui
