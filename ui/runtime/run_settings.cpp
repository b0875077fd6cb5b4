#include "ui/runtime/run_settings.h"

#include "core/engine/running.h"
#include "ui/common/text.h"
#include "ui/common/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QRegularExpressionValidator>
#include <QSettings>
#include <QSpinBox>

namespace espalier::ui {

SizeFields::SizeFields(Desk& desk)
    : desk_(desk), job_(desk.lanes.searches), grid_(new QGridLayout(this)) {
  grid_->setContentsMargins({});
  grid_->setSpacing(4);
  connect(&desk.document, &Document::subjectChanged, this, &SizeFields::rebuild);
  connect(&desk.document, &Document::settingsChanged, this, &SizeFields::propose);
  connect(&desk.document, &Document::historyChanged, this, [this] {
    if (const Measurement* measurement = desk_.runner.measurement()) {
      job_.cancel();
      showChosen(measurement->sizes);
    }
  });
}

void SizeFields::rebuild() {
  clear(grid_);
  fields_.clear();
  const RegionDescription* region = desk_.document.region();
  if (!region)
    return;
  constexpr int perRow = 3;
  const Sizes& sizes = desk_.document.workspace().settings.sizes;
  std::vector<std::string> names;
  for (const Parameter& parameter : region->parameters)
    names.push_back(parameter.name);
  for (const auto& [name, value] : sizes) // The command line can set other variables too.
    if (std::ranges::count(names, name) == 0)
      names.push_back(name);
  for (const std::string& name : names) {
    QLineEdit* field = lineEdit("Size " + qs(name), "auto");
    field->setToolTip(
        plainTip("The value of " + qs(name) + " for timing. Leave it empty to have one chosen."));
    field->setValidator(
        new QRegularExpressionValidator(QRegularExpression(R"(-?\d{0,15})"), field));
    field->setMaximumWidth(fontMetrics().horizontalAdvance("000000000000"));
    if (const auto given = sizes.find(name); given != sizes.end())
      field->setText(QString::number(given->second));
    connect(field, &QLineEdit::textEdited, this, [this, name](const QString& text) {
      RunSettings settings = desk_.document.workspace().settings;
      bool given = false;
      settings.sizes[name] = text.toLong(&given);
      if (!given)
        settings.sizes.erase(name);
      desk_.document.setSettings(settings);
    });
    connect(field, &QLineEdit::returnPressed, &desk_.runner, &Runner::run);

    const int place = static_cast<int>(fields_.size());
    QLabel* label = plainLabel(qs(name), true);
    label->setWordWrap(false);
    grid_->addWidget(holding(row({label, field}, 0, 4)), place / perRow, place % perRow);
    fields_[name] = field;
  }
}

void SizeFields::propose() {
  job_.ask(
      [settings = desk_.document.workspace().settings](Engine& engine, const Cancel& cancel) {
        return proposeSizes(engine, settings, cancel);
      },
      [this](const Sizes& sizes) { showChosen(sizes); });
}

void SizeFields::showChosen(const Sizes& sizes) {
  for (const auto& [name, value] : sizes)
    if (fields_.contains(name))
      fields_[name]->setPlaceholderText(QString::number(value));
}

RunSettingsForm::RunSettingsForm(Desk& desk)
    : document_(desk.document), form_(new QFormLayout(this)), compiler_(new QComboBox),
      flags_(lineEdit("Flags for timing", {})), threads_(new QSpinBox), seconds_(new QSpinBox) {
  auto* automatic = new QCheckBox("Measure after each step");
  automatic->setObjectName("measureEachStep");
  compiler_->addItems({"clang", "gcc"});
  threads_->setRange(0, 1024);
  threads_->setSpecialValueText("one for each core");
  seconds_->setRange(1, 600);
  seconds_->setSuffix(" s");
  form_->setContentsMargins({});
  form_->setVerticalSpacing(4);
  form_->addRow(automatic);
  form_->addRow("Compiler", compiler_);
  form_->addRow("Flags", flags_);
  form_->addRow("Threads", threads_);
  form_->addRow("Time for about", seconds_);
  form_->addRow(plainLabel("Contents, as C expressions of the subscripts i, j, k:", true));
  fixedRows_ = form_->rowCount();

  connect(automatic, &QCheckBox::toggled, this, [&desk](bool on) {
    desk.runner.setAutomatic(on);
    QSettings().setValue("measureEachStep", on);
  });
  automatic->setChecked(QSettings().value("measureEachStep").toBool());
  connect(compiler_, &QComboBox::activated, this, [this](int index) {
    change([&](RunSettings& settings) { settings.compiler = static_cast<Compiler>(index); });
  });
  connect(flags_, &QLineEdit::textEdited, this, [this](const QString& text) {
    change([&](RunSettings& settings) { settings.flags = parseFlags(text); });
  });
  connect(threads_, &QSpinBox::valueChanged, this, [this](int threads) {
    change([&](RunSettings& settings) { settings.threads = threads; });
  });
  connect(seconds_, &QSpinBox::valueChanged, this, [this](int seconds) {
    change([&](RunSettings& settings) { settings.seconds = seconds; });
  });
  connect(&document_, &Document::subjectChanged, this, &RunSettingsForm::showSettings);
}

void RunSettingsForm::showSettings() {
  const RunSettings& settings = document_.workspace().settings;
  const QSignalBlocker quietThreads(threads_), quietSeconds(seconds_);
  compiler_->setCurrentIndex(static_cast<int>(settings.compiler));
  flags_->setText(flagsText(settings.flags));
  threads_->setValue(settings.threads);
  seconds_->setValue(static_cast<int>(settings.seconds));

  while (form_->rowCount() > fixedRows_)
    form_->removeRow(fixedRows_);
  if (!document_.region())
    return;
  for (const ArrayDescription& array : document_.region()->arrays) {
    if (array.variable.empty())
      continue;
    QWidget* fields = contentsField(array);
    if (std::ranges::any_of(array.extents, &std::string::empty))
      fields = holding(row({fields, extentField(array)}, 0, 4));
    form_->addRow(plainLabel(qs(array.label)), fields);
  }
}

QLineEdit* RunSettingsForm::contentsField(const ArrayDescription& array) {
  QLineEdit* field = lineEdit("Contents of " + qs(array.label), "seeded random data");
  const RunSettings& settings = document_.workspace().settings;
  if (const auto given = settings.contents.find(array.label); given != settings.contents.end())
    field->setText(qs(given->second));
  connect(field, &QLineEdit::textEdited, this, [this, label = array.label](const QString& text) {
    change([&](RunSettings& changed) {
      changed.contents[label] = text.toStdString();
      if (text.trimmed().isEmpty())
        changed.contents.erase(label);
    });
  });
  return field;
}

QLineEdit* RunSettingsForm::extentField(const ArrayDescription& array) {
  QLineEdit* field = lineEdit("Extent of " + qs(array.label), "extent");
  field->setToolTip(plainTip("The length of " + qs(array.label) +
                             ", which its declaration leaves open. Leave it empty to have the "
                             "array hold all that the loops reach."));
  field->setValidator(
      new QRegularExpressionValidator(QRegularExpression(R"(([1-9]\d{0,14})?)"), field));
  field->setMaximumWidth(fontMetrics().horizontalAdvance("000000000000"));
  for (const auto& [name, length] : document_.workspace().settings.extents)
    if (name == array.label || name == array.name)
      field->setText(QString::number(length));
  connect(field, &QLineEdit::textEdited, this,
          [this, label = array.label, name = array.name](const QString& text) {
            change([&](RunSettings& changed) {
              changed.extents.erase(name);
              changed.extents.erase(label);
              if (!text.isEmpty())
                changed.extents[label] = text.toLong();
            });
          });
  return field;
}

void RunSettingsForm::change(const std::function<void(RunSettings&)>& edit) {
  RunSettings settings = document_.workspace().settings;
  edit(settings);
  document_.setSettings(settings);
}

} // namespace espalier::ui
