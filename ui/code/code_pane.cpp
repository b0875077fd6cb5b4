#include "ui/code/code_pane.h"

#include "ui/code/code_view.h"
#include "ui/code/remainder_folds.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QApplication>
#include <QClipboard>

namespace espalier::ui {

CodePane::CodePane(Desk& desk)
    : Pane("code", "Code"), desk_(desk), view_(new CodeView("Generated code")),
      note_(new EmptyNote(view_)), status_(plainLabel({}, true)) {
  status_->setWordWrap(false);
  QToolButton* copy = toolButton("Copy code", "Copy the code", icon("copy", &Theme::muted));
  addTool(status_);
  addTool(view_->menuButton());
  addTool(copy);
  setBody(column({view_}));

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
  view_->setMarkedLines(marked);
}

void CodePane::showRemarks() {
  std::map<int, CodeView::Note> notes;
  const Measurement* measurement = desk_.runner.measurement();
  if (measurement && !desk_.preview.code() && !desk_.snapshots.codePending())
    for (const Remark& remark : measurement->remarks) {
      CodeView::Note& note = notes[remark.line];
      if (remark.vectorised || note.text.isEmpty())
        note = {remark.vectorised ? Tone::Good : Tone::Neutral, qs(remark.text), note.tip};
      note.tip = (note.tip + '\n' + qs(remark.text)).trimmed();
    }
  view_->setNotes(notes);
}

} // namespace espalier::ui
