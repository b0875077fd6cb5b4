#include "ui/code/source_pane.h"

#include "core/publish/source_file.h"
#include "ui/code/code_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"

#include <QFileInfo>
#include <QKeyEvent>

namespace espalier::ui {

SourcePane::SourcePane(Desk& desk)
    : Pane("source", "Source"), desk_(desk), view_(new CodeView("Source code")),
      showIr_(toolButton("IR", "Show the LLVM IR in place of its source")),
      showFlags_(toolButton("Flags", "Compiler flags for reading the file, such as -I and -D")),
      save_(toolButton("Save", "Write your edits to the file (Ctrl+S in this pane)")),
      flags_(lineEdit("Flags for reading", "-I include -DN=100, then Enter")) {
  QWidget* flagsRow = holding(row({flags_}, 5));
  setBody(column({flagsRow, withShares(desk, view_, SharesOf::Source)}));
  flagsRow->hide();
  addTool(save_);
  save_->hide();
  for (QToolButton* tool : {showIr_, showFlags_}) {
    tool->setCheckable(true);
    addTool(tool);
  }
  addTool(view_->menuButton());
  typing_.setSingleShot(true);
  typing_.setInterval(600);

  connect(showFlags_, &QToolButton::toggled, flagsRow, &QWidget::setVisible);
  connect(showFlags_, &QToolButton::clicked, this, [this](bool shown) {
    if (shown)
      editFlags();
  });
  connect(showIr_, &QToolButton::toggled, this, [this] {
    submitText();
    showFile();
  });
  connect(flags_, &QLineEdit::returnPressed, this, [this] {
    flags_->setModified(false);
    desk_.loader.setFlags(parseFlags(flags_->text()));
  });
  connect(save_, &QToolButton::clicked, this, [this] { desk_.loader.saveSource(); });
  connect(&desk.loader, &Loader::sourceSaved, this, &SourcePane::showSaving);
  connect(&desk.loader, &Loader::opened, this, [this] {
    view_->setReadOnly(true); // Or else clearing it would count as typing.
    shown_.clear();
    given_.clear();
    view_->clear();
    flags_->setModified(false);
  });
  connect(&desk.loader, &Loader::textWanted, this, &SourcePane::submitText);
  connect(&desk.loader, &Loader::attempted, this, &SourcePane::showFile);
  connect(&desk.selection, &Selection::changed, this, &SourcePane::showSelection);
  connect(&desk.stepper, &Stepper::refusalChanged, this, &SourcePane::showNotes);
  connect(&desk.document, &Document::stateChanged, this, &SourcePane::showNotes);
  connect(&desk.selection, &Selection::lineWanted, this, [this](int line) {
    bringForward();
    view_->scrollTo(line);
    view_->setMarkedLines({line});
  });
  watchEvents(view_, [this](QEvent* event) {
    if (event->type() != QEvent::ShortcutOverride && event->type() != QEvent::KeyPress)
      return false;
    const auto* key = static_cast<QKeyEvent*>(event);
    // While the file lacks edits, Ctrl+S here saves those, and not the workspace.
    if (key->matches(QKeySequence::Save) && !save_->isHidden()) {
      if (event->type() == QEvent::KeyPress)
        desk_.loader.saveSource();
      event->accept();
      return true;
    }
    // The editor would claim the palette's Ctrl+K, and delete the rest of the line with it.
    return event->type() == QEvent::ShortcutOverride &&
           key->keyCombination() == (Qt::CTRL | Qt::Key_K);
  });
  connect(&typing_, &QTimer::timeout, this, &SourcePane::submitText);
  connect(view_->document(), &QTextDocument::contentsChanged, this, [this] {
    if (view_->document()->isModified() && !view_->isReadOnly()) {
      typing_.start();
      showSaving();
    }
  });
  // An edit makes the tree anew, and the selection then goes to where the user is typing.
  connect(&desk.snapshots, &Snapshots::treeChanged, this, [this, wasEmpty = false]() mutable {
    if (std::exchange(wasEmpty, desk_.snapshots.tree()->loops.empty()) && view_->hasFocus() &&
        linesMatch())
      desk_.selection.selectSourceLine(view_->textCursor().blockNumber());
  });
  connect(view_, &CodeView::linePicked, this, [this](int line) {
    if (linesMatch())
      desk_.selection.selectSourceLine(line);
  });
}

void SourcePane::editFlags() {
  bringForward();
  showFlags_->setChecked(true);
  flags_->setFocus();
}

bool SourcePane::linesMatch() const {
  return !desk_.loader.outOfStep() && !typing_.isActive() && !showIr_->isChecked();
}

void SourcePane::showFile() {
  const Input* input = desk_.document.input();
  if (!input || typing_.isActive())
    return;
  const bool c = desk_.loader.canUseIr();
  const bool twoTexts = input->frontEnd().hasModule && (c || input->origin);
  showIr_->setVisible(twoTexts);
  showFlags_->setVisible(c);
  if (!twoTexts)
    showIr_->setChecked(false);
  if (!c)
    showFlags_->setChecked(false);
  if (!flags_->isModified())
    flags_->setText(flagsText(desk_.loader.opening().request.flags));
  flags_->setToolTip(plainTip("In force, with those of compile_commands.json: " +
                              (input->flags.empty() ? "none" : flagsText(input->flags))));

  const std::string* text = &desk_.loader.text();
  Language language = c ? Language::C : input->frontEnd().hasModule ? Language::Ir : Language::Isl;
  if (showIr_->isChecked()) {
    text = c ? &input->module : text;
    language = Language::Ir;
  } else if (input->origin && !c) {
    text = &input->origin->text;
    language = Language::C;
  }
  view_->setReadOnly(true);
  if (*text != shown_) {
    shown_ = given_ = *text;
    view_->setCode(editableText(*text), language);
  }
  view_->document()->setModified(false);
  const bool bitcode = qs(input->path).endsWith(".bc", Qt::CaseInsensitive);
  view_->setReadOnly(text != &desk_.loader.text() || bitcode);
  showNotes();
  showSelection();
  showSaving();
}

void SourcePane::showSaving() {
  save_->setVisible(desk_.loader.sourceEdited() ||
                    (typing_.isActive() && desk_.loader.hasOwnFile()));
}

void SourcePane::showNotes() {
  std::map<int, CodeView::Note> notes;
  if (desk_.document.input() && !showIr_->isChecked()) {
    if (const Witness* witness = linesMatch() ? desk_.stepper.witness() : nullptr) {
      const QString order =
          qs(witness->source.toString() + " must run before " + witness->sink.toString());
      for (const Instance* instance : {&witness->source, &witness->sink})
        notes[instance->line - 1] = {Tone::Bad, {}, order};
    }
    for (const RejectedLoop& loop : desk_.loader.findings().rejected)
      notes[loop.line - 1] = {Tone::Caution, qs(loop.reason), qs(loop.reason + '\n' + loop.advice)};
    const QString name = QFileInfo(qs(desk_.document.input()->path)).fileName();
    std::map<int, CodeView::Note> messages;
    for (const Diagnostic& found : desk_.loader.findings().diagnostics) {
      if (!found.file.empty() && QFileInfo(qs(found.file)).fileName() != name)
        continue;
      CodeView::Note& note = messages[found.line - 1];
      if (note.tone != Tone::Bad)
        note = {found.error ? Tone::Bad : Tone::Caution, qs(found.message), note.tip};
      note.tip = (note.tip + '\n' + qs(found.message)).trimmed();
    }
    messages.merge(notes);
    notes = messages;
  }
  view_->setNotes(notes);
}

void SourcePane::showSelection() {
  view_->setMarkedLines(linesMatch() ? desk_.selection.sourceLines() : std::set<int>());
}

void SourcePane::submitText() {
  typing_.stop();
  if (view_->isReadOnly() || !view_->document()->isModified())
    return;
  view_->document()->setModified(false);
  // The plain text would have ordinary spaces for those that do not break.
  shown_ =
      withEdits(given_, view_->document()->toRawText().replace(QChar::ParagraphSeparator, '\n'));
  desk_.loader.setText(shown_);
}

} // namespace espalier::ui
