#include "ui/code/source_pane.h"

#include "ui/code/code_view.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"
#include "ui/runtime/share_margin.h"

#include <QFileInfo>
#include <QKeyEvent>
#include <QStringDecoder>

namespace espalier::ui {

SourcePane::SourcePane(Desk& desk)
    : Pane("source", "Source"), desk_(desk), view_(new CodeView("Source code")),
      showIr_(toolButton("IR", "Show the LLVM IR in place of its source")),
      showFlags_(toolButton("Flags", "Compiler flags for reading the file, such as -I and -D")),
      flags_(lineEdit("Flags for reading", "-I include -DN=100, then Enter")) {
  QWidget* flagsRow = holding(row({flags_}, 5));
  setBody(column({flagsRow, withShares(desk, view_, SharesOf::Source)}));
  flagsRow->hide();
  for (QToolButton* tool : {showIr_, showFlags_}) {
    tool->setCheckable(true);
    addTool(tool);
  }
  typing_.setSingleShot(true);
  typing_.setInterval(600);

  connect(showFlags_, &QToolButton::toggled, flagsRow, &QWidget::setVisible);
  connect(showIr_, &QToolButton::toggled, this, [this] {
    submitText();
    showFile();
  });
  connect(flags_, &QLineEdit::returnPressed, this,
          [this] { desk_.loader.setFlags(parseFlags(flags_->text())); });
  connect(&desk.loader, &Loader::opened, this, [this] {
    view_->setReadOnly(true); // Or else clearing it would count as typing.
    shown_.clear();
    view_->clear();
    flags_->setText(flagsText(desk_.loader.opening().request.flags));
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
  // The editor would claim the palette's Ctrl+K, and delete the rest of the line with it.
  watchEvents(view_, [](QEvent* event) {
    return event->type() == QEvent::ShortcutOverride &&
           static_cast<QKeyEvent*>(event)->keyCombination() == (Qt::CTRL | Qt::Key_K);
  });
  connect(&typing_, &QTimer::timeout, this, &SourcePane::submitText);
  connect(view_->document(), &QTextDocument::contentsChanged, this, [this] {
    if (view_->document()->isModified() && !view_->isReadOnly())
      typing_.start();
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
    shown_ = *text;
    QStringDecoder decode(QStringDecoder::Utf8);
    view_->setCode(QString(decode(QByteArrayView(*text))).replace("\r\n", "\n"), language);
  }
  view_->document()->setModified(false);
  const bool bitcode = qs(input->path).endsWith(".bc", Qt::CaseInsensitive);
  view_->setReadOnly(text != &desk_.loader.text() || bitcode);
  showNotes();
  showSelection();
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
  QString text = view_->toPlainText();
  if (desk_.loader.text().find("\r\n") != std::string::npos)
    text.replace("\n", "\r\n");
  shown_ = text.toStdString();
  desk_.loader.setText(shown_);
}

} // namespace espalier::ui
